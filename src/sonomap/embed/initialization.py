"""Initial positions for the iterative methods."""

from typing import Any

import numpy as np

from sonomap.dataset import Floats
from sonomap.embed.signs import compute_axis_signs
from sonomap.runtime.blas import limit_blas_threads

_SAMPLE_SIZE = 4000
_OVERSAMPLING = 6  # extra axes, which speed up the convergence of the leading ones
_POWER_ITERATION_COUNT = 5
_OUTLIER_QUANTILE = 0.9
_OUTLIER_FACTOR = 100  # an outlier is this many times farther out than the quantile
_MAX_COORDINATE = 6
_JITTER_STANDARD_DEVIATION = 0.01


def initialize_with_pca(matrix: Any, dimension_count: int, rng: np.random.Generator) -> Floats:
    """Return the (rows, dimension_count) leading principal components of ``matrix``.

    ``matrix`` is dense or sparse. The first component has standard deviation 1. The axes come from
    subspace iteration on a sample, which is accurate enough for an initialization. The sample
    excludes extreme outliers, since one of them would determine an axis.
    """
    row_count, column_count = matrix.shape
    sample = matrix[:: max(1, row_count // _SAMPLE_SIZE)]
    if isinstance(sample, np.ndarray):
        distances = np.abs(sample - sample[len(sample) // 2]).max(axis=1)
        max_distance = _OUTLIER_FACTOR * np.quantile(distances, _OUTLIER_QUANTILE)
        sample = sample[distances <= max_distance].astype(float)
    mean = np.asarray(sample.mean(axis=0)).ravel()
    axes = np.random.default_rng(0).standard_normal((column_count, dimension_count + _OVERSAMPLING))
    with limit_blas_threads():
        for _ in range(_POWER_ITERATION_COUNT):
            axes = np.linalg.qr(sample.T @ (sample @ axes - mean @ axes))[0]
        scores = sample @ axes - mean @ axes
        axes = axes @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :dimension_count]
        axes *= compute_axis_signs(axes)
        scale = (sample @ axes[:, 0]).std() or 1.0
        components = (matrix @ axes.astype(np.float32) - mean @ axes) / scale
    positions = draw_jitter(row_count, dimension_count, rng)
    positions[:, : components.shape[1]] += np.clip(components, -_MAX_COORDINATE, _MAX_COORDINATE)
    return positions


def initialize_randomly(row_count: int, dimension_count: int, rng: np.random.Generator) -> Floats:
    return rng.standard_normal((row_count, dimension_count), np.float32)


def draw_jitter(row_count: int, dimension_count: int, rng: np.random.Generator) -> Floats:
    """Return noise that separates coincident points, and fills dimensions that the data lacks."""
    return _JITTER_STANDARD_DEVIATION * initialize_randomly(row_count, dimension_count, rng)
