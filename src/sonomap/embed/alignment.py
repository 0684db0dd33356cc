"""Rigid alignment of one map to another: the orthogonal Procrustes problem (Schönemann, 1966)."""

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats


def fit_alignment(source: Floats, target: Floats) -> NDArray[np.float64]:
    """Return the rigid transform that maps ``source`` to ``target`` with least squared error.

    Both are (rows, dimensions). The result is (dimensions + 1, dimensions): a rotation or
    reflection, then the translation. It does not scale, because distances on a t-SNE map are
    relative to the width of its kernel.
    """
    source_mean = source.mean(axis=0, dtype=float)
    target_mean = target.mean(axis=0, dtype=float)
    left, _, right = np.linalg.svd((source - source_mean).T @ (target - target_mean))
    return np.vstack([left @ right, target_mean - source_mean @ left @ right])


def apply_alignment(positions: Floats, alignment: NDArray[np.float64]) -> Floats:
    """Apply a result of ``fit_alignment`` to (rows, dimensions) ``positions``."""
    rotated = (positions[:, :, np.newaxis] * alignment[:-1]).sum(axis=1)
    return (rotated + alignment[-1]).astype(np.float32)
