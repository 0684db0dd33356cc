"""Distances from a few points to every row, in one pass over memory and with nothing to compile."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats

type RowIndices = NDArray[np.intp]

RELATIVE_TOLERANCE = 1e-3
"""The largest relative error of a value from ``QueryIndex.estimate_squared_distances``."""
_BLOCK_ELEMENTS = 1 << 16  # temporaries of this size stay in the CPU cache
_CENTER_SAMPLE_SIZE = 256
_DISTANCE_SAMPLE_SIZE = 1000
_THRESHOLD_SAMPLE_STRIDE = 16
_MIN_VALUES_PER_RESULT_TO_SAMPLE = 50


class QueryIndex:
    """Euclidean queries on a float32 (rows, columns) matrix, which is never copied."""

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        sample = matrix[:: max(1, len(matrix) // _CENTER_SAMPLE_SIZE)]
        self.center = sample.mean(axis=0, dtype=float).astype(np.float32)
        self._center64 = self.center.astype(float)
        self._center_norm = float(np.linalg.norm(self._center64))
        # The rounding error of a sum grows with the square root of its length.
        self._precision = (4 + np.sqrt(matrix.shape[1])) * np.finfo(np.float32).eps
        self._block_size = max(1, _BLOCK_ELEMENTS // max(1, matrix.shape[1]))

    @cached_property
    def _squared_radii(self) -> Floats:
        """The squared distance from each row to ``center``."""
        radii = np.empty(len(self.matrix), np.float32)
        for block in self._iterate_blocks(len(self.matrix)):
            differences = self.matrix[block] - self.center
            radii[block] = np.vecdot(differences, differences)
        return radii

    @cached_property
    def typical_distance(self) -> float:
        """A robust estimate of the distance between two random rows."""
        sample = self.matrix[:: max(1, len(self.matrix) // _DISTANCE_SAMPLE_SIZE)] - self.center
        return float(np.sqrt(2 * np.median(np.vecdot(sample, sample))))

    def estimate_squared_distances(self, points: Floats) -> Floats:
        """Return (points, rows) squared distances, each within ``RELATIVE_TOLERANCE``.

        With c the center and q = p − c, ‖x − p‖² = ‖x − c‖² − 2q·x + 2q·c + ‖q‖², which is one
        matrix product. Values that cancellation may have corrupted are recomputed by subtraction.
        """
        queries = np.asarray(points - self.center, np.float32)
        radii = np.linalg.norm(queries.astype(float), axis=1)
        result = (-2 * queries) @ self.matrix.T
        result += (2 * queries @ self._center64 + radii**2).astype(np.float32)[:, np.newaxis]
        result += self._squared_radii

        errors = self._precision * radii * (4 * radii + 2 * self._center_norm)
        for point, values, error in zip(points, result, errors, strict=True):
            inexact_rows = np.flatnonzero(values < float(error) / RELATIVE_TOLERANCE)
            for block in self._iterate_blocks(len(inexact_rows)):
                differences = self.matrix[inexact_rows[block]] - point
                values[inexact_rows[block]] = np.vecdot(differences, differences)
        return result

    def compute_distances(self, points: Floats, rows: RowIndices) -> NDArray[np.float64]:
        """Return (points, rows) distances, computed by subtraction in float64."""
        result = np.empty((len(points), len(rows)))
        for block in self._iterate_blocks(len(rows)):
            vectors = self.matrix[rows[block]].astype(float)
            for point, values in zip(points, result, strict=True):
                differences = vectors - point
                values[block] = np.vecdot(differences, differences)
        return np.sqrt(result, out=result)

    def find_within(self, point: Floats, radius: float) -> RowIndices:
        """Return the rows whose exact distance from ``point`` is less than ``radius``."""
        points = point[np.newaxis]
        estimates = self.estimate_squared_distances(points)[0]
        rows = np.flatnonzero(estimates <= radius**2 * (1 + RELATIVE_TOLERANCE))
        return rows[self.compute_distances(points, rows)[0] < radius]

    def _iterate_blocks(self, row_count: int) -> Iterator[slice]:
        for start in range(0, row_count, self._block_size):
            yield slice(start, start + self._block_size)


def select_candidates(estimates: Floats, count: int) -> RowIndices:
    """Return, in ascending order, the indices that may hold the ``count`` smallest exact values.

    ``estimates`` are within ``RELATIVE_TOLERANCE`` of the exact values, or infinite to exclude.
    """
    indices = _preselect_smallest(estimates, count)
    if not len(indices):
        return indices
    rank = min(count, len(indices)) - 1
    threshold = np.partition(estimates[indices], rank)[rank]
    return np.flatnonzero(estimates <= threshold * (1 + 3 * RELATIVE_TOLERANCE))


def find_smallest(values: Floats, count: int) -> RowIndices:
    """Return the indices of the ``count`` smallest finite values, sorted by value."""
    indices = _preselect_smallest(values, count)
    return indices[np.argsort(values[indices], kind="stable")[:count]]


def _preselect_smallest(values: Floats, count: int) -> RowIndices:
    """Return indices of finite values that include the ``count`` smallest."""
    if len(values) > _MIN_VALUES_PER_RESULT_TO_SAMPLE * count:
        # A threshold from a sample leaves few values to sort.
        threshold = np.partition(values[::_THRESHOLD_SAMPLE_STRIDE], count)[count]
        indices = np.flatnonzero(values <= threshold)
    else:
        indices = np.arange(len(values))
    return indices[np.isfinite(values[indices])]
