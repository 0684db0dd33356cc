"""Validation of the matrices that the metrics take."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sonomap.errors import InputError, Parameter
from sonomap.neighbors.spaces import check_finite, to_dense


def validate_matrix(data: ArrayLike, parameter_name: str) -> NDArray[Any]:
    """Return ``data`` as a dense, finite, nonempty 2-D array, or raise ``InputError``."""
    matrix = np.asarray(to_dense(data))
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.size:
        raise InputError(
            t"{Parameter(parameter_name)} must be a matrix of numbers with one row per item, "
            t"got shape {matrix.shape} and dtype {matrix.dtype}."
        )
    check_finite(matrix)
    return matrix
