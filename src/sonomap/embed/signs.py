"""The sign convention for eigenvectors, whose signs are otherwise arbitrary."""

import numpy as np
from numpy.typing import NDArray


def compute_axis_signs(axes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return, for each column of ``axes``, the sign of its entry of largest magnitude."""
    return np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
