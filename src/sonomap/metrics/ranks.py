"""Exact neighbors and ranks in float64, without an N × N array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.kernels.jit import kernel, reduction_kernel
from sonomap.neighbors.query import RowIndices
from sonomap.neighbors.search import query_nearest
from sonomap.runtime.blas import limit_blas_threads
from sonomap.runtime.device import run_on_gpu
from sonomap.runtime.extras import import_optional
from sonomap.runtime.threads import map_row_blocks
from sonomap.scaling import Scaling

type Doubles = NDArray[np.float64]

_SPARE_CANDIDATES = 6  # reranked beyond k, because float32 swaps near ties
_MAX_COUNTED_TARGETS = 96  # up to this many targets per row, counting is faster than sorting
_TILE_HEIGHT = 48
_COUNTING_TILE_WIDTH = 1024
_SORTING_TILE_WIDTH = 32_768
# With few columns a tile is cheap, so it must be wider to amortize the call.
_LOW_DIMENSION_LIMIT = 16
_LOW_DIMENSION_TILE_WIDTH = 4 * _COUNTING_TILE_WIDTH
_GPU_BATCH_ELEMENTS = 2**26
_RELATIVE_ROUNDING_ERROR = 1e-13


class RankIndex:
    """Neighbor and rank queries among the rows of a (rows, columns) matrix."""

    def __init__(self, matrix: NDArray[Any]) -> None:
        scaling = Scaling.fit_uniform(matrix)
        self._float32_points = scaling.apply(matrix)
        # With each row's squared norm as a last column, one product gives ‖y‖² − 2x·y.
        self._augmented = np.empty((len(matrix), matrix.shape[1] + 1))
        points = np.subtract(matrix, scaling.center, out=self._augmented[:, :-1])
        points *= scaling.factor
        self._augmented[:, -1] = np.vecdot(points, points)

    def find_neighbors(self, rows: RowIndices, k: int) -> RowIndices:
        """Return the (rows, k) nearest other rows, nearest first. A tie goes to the lower index."""
        points = self._float32_points
        tags = (rows.astype(np.int32), np.arange(len(points), dtype=np.int32))
        candidate_count = min(k + _SPARE_CANDIDATES, len(points) - 1)
        neighbors = query_nearest(points[rows], points, candidate_count, tags)
        candidates = neighbors.indices.astype(np.intp)
        order = self._compute_squared_distances(rows, candidates).argsort(axis=1, kind="stable")
        return np.take_along_axis(candidates, order[:, :k], axis=1)

    def compute_ranks(self, rows: RowIndices, targets: RowIndices) -> NDArray[np.int64]:
        """Return 1 + the count of other rows strictly nearer to ``rows[i]`` than ``targets[i, j]``.

        The result has the shape of ``targets``.
        """
        squared_distances = self._compute_squared_distances(rows, targets)
        squared_norms = self._augmented[rows, -1:]
        # The margin covers the product's rounding error, so that equal distances tie.
        margins = _RELATIVE_ROUNDING_ERROR * (squared_distances + 4 * squared_norms)
        thresholds = squared_distances - squared_norms - margins - 1e-300
        queries = self._augmented[rows] * -2
        queries[:, -1] = 1
        counts = run_on_gpu(
            len(rows), lambda device: _count_on_gpu(queries, self._augmented, thresholds, device)
        )
        if counts is None:
            counts = _count_on_cpu(queries, self._augmented, thresholds)
        return np.maximum(counts, 1)  # the row counts itself, unless the target is a duplicate

    def _compute_squared_distances(self, rows: RowIndices, targets: RowIndices) -> Doubles:
        output = np.empty(targets.shape)
        targets = np.ascontiguousarray(targets)
        map_row_blocks(_compute_pair_distances, len(rows), self._augmented, rows, targets, output)
        return output


def _count_on_cpu(queries: Doubles, points: Doubles, thresholds: Doubles) -> NDArray[np.int64]:
    """Count the entries in row i of ``queries @ points.T`` that are below ``thresholds[i, j]``."""
    counts = np.zeros(thresholds.shape, np.int64)
    use_sorting = thresholds.shape[1] > _MAX_COUNTED_TARGETS
    if use_sorting:
        tile_width = _SORTING_TILE_WIDTH
    elif queries.shape[1] < _LOW_DIMENSION_LIMIT:
        tile_width = _LOW_DIMENSION_TILE_WIDTH
    else:
        tile_width = _COUNTING_TILE_WIDTH

    def count_block(start: int, stop: int) -> None:
        for tile_start in range(0, len(points), tile_width):
            products = queries[start:stop] @ points[tile_start : tile_start + tile_width].T
            if use_sorting:
                products.sort()
                for row, values in enumerate(products, start):
                    counts[row] += values.searchsorted(thresholds[row])
            else:
                _count_below(products, thresholds[start:stop], counts[start:stop])

    with limit_blas_threads():
        map_row_blocks(count_block, len(queries), min_size=_TILE_HEIGHT, max_size=_TILE_HEIGHT)
    return counts


def _count_on_gpu(
    queries: Doubles, points: Doubles, thresholds: Doubles, device: str
) -> NDArray[np.int64]:
    """Compute the result of ``_count_on_cpu`` with PyTorch."""
    torch = import_optional("torch")
    transposed_points = torch.tensor(points.T, device=device)
    batch_size = max(1, _GPU_BATCH_ELEMENTS // len(points))
    query_batches = torch.tensor(queries, device=device).split(batch_size)
    threshold_batches = torch.tensor(thresholds, device=device).split(batch_size)
    counts = []
    for query_batch, threshold_batch in zip(query_batches, threshold_batches, strict=True):
        products = query_batch @ transposed_points
        if threshold_batch.shape[1] > _MAX_COUNTED_TARGETS:
            counts.append(torch.searchsorted(products.sort().values, threshold_batch.contiguous()))
        else:
            columns = [(products < column[:, None]).sum(dim=1) for column in threshold_batch.T]
            counts.append(torch.stack(columns, dim=1))
    return torch.cat(counts).cpu().numpy()


@reduction_kernel
def _compute_pair_distances(
    start: int, stop: int, points: Doubles, rows: RowIndices, targets: RowIndices, output: Doubles
) -> None:
    """Set ``output[i, j]`` to the squared distance between ``rows[i]`` and ``targets[i, j]``.

    The last column of ``points`` holds norms, and is skipped.
    """
    for index in range(start, stop):
        for rank in range(targets.shape[1]):
            row = np.uint64(rows[index])
            target = np.uint64(targets[index, rank])
            total = 0.0
            for column in range(points.shape[1] - 1):
                total += (points[row, column] - points[target, column]) ** 2
            output[index, rank] = total


@kernel
def _count_below(values: Doubles, thresholds: Doubles, counts: NDArray[np.int64]) -> None:
    """Add the number of ``values[i]`` that are below ``thresholds[i, j]`` to ``counts[i, j]``."""
    for row in range(len(values)):
        for rank in range(thresholds.shape[1]):
            threshold = thresholds[row, rank]
            count = 0
            for column in range(values.shape[1]):
                count += values[row, column] < threshold
            counts[row, rank] += count
