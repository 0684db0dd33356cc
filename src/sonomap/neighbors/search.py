"""Euclidean nearest neighbors: the choice between exact, approximate and GPU search."""

import numpy as np

from sonomap.dataset import Floats
from sonomap.neighbors import Neighbors
from sonomap.neighbors.brute_force import ExclusionTags, create_self_exclusion, scan_all_rows
from sonomap.neighbors.ivf import search_ivf
from sonomap.runtime.device import run_on_gpu
lazy from sonomap.neighbors.gpu.search import DeviceNeighbors, find_neighbors

DEFAULT_RECALL = 0.985
MAX_EXACT_ROWS = 8_000
"""The largest row count for which the search is exact."""
# With a small k the graph is sparse, and one wrong edge can change many shortest paths.
_MAX_SMALL_K = 16
_MAX_EXACT_ROWS_FOR_SMALL_K = 32_000


def find_nearest_neighbors(matrix: Floats, k: int, *, recall: float = DEFAULT_RECALL) -> Neighbors:
    """Find the ``k`` nearest other rows to each row of a (rows, columns) matrix.

    The search is exact for few rows, or with ``recall=1``. Otherwise it is tuned on a sample to
    find the fraction ``recall`` of the true neighbors.
    """
    matrix = _to_kernel_layout(matrix)
    row_count = len(matrix)
    if not 0 < k < row_count:
        raise ValueError(f"k must be between 1 and {row_count - 1}, got {k}.")
    if is_search_exact(row_count, k, recall):
        squared, indices = scan_all_rows(matrix, matrix, k, create_self_exclusion(row_count))
        return Neighbors(indices, np.sqrt(squared, out=squared))
    neighbors = run_on_gpu(
        row_count, lambda device: find_device_neighbors(matrix, k, recall, device).to_host()
    )
    if neighbors is not None:
        return neighbors
    squared, indices, order = search_ivf(matrix, k, recall)
    return Neighbors(indices, np.sqrt(squared, out=squared), order)


def is_search_exact(row_count: int, k: int, recall: float) -> bool:
    """Return whether ``find_nearest_neighbors`` compares all pairs, which it does on the CPU."""
    max_row_count = MAX_EXACT_ROWS if k > _MAX_SMALL_K else _MAX_EXACT_ROWS_FOR_SMALL_K
    return row_count <= max_row_count or recall >= 1


def find_device_neighbors(matrix: Floats, k: int, recall: float, device: str) -> DeviceNeighbors:
    """Search approximately on a GPU, and leave the result there."""
    return find_neighbors(_to_kernel_layout(matrix), k, recall, device)


def query_nearest(
    queries: Floats, matrix: Floats, k: int, tags: ExclusionTags | None = None
) -> Neighbors:
    """Find the exact ``k`` nearest rows of ``matrix`` to each query, or all if there are fewer.

    A query's result is bitwise independent of the other queries. If ``tags`` leaves a query fewer
    than ``k`` rows, the remainder have an infinite distance and an out-of-range index.
    """
    if queries.shape[1] != matrix.shape[1]:
        raise ValueError(f"queries must have {matrix.shape[1]} columns, got {queries.shape[1]}.")
    squared, indices = scan_all_rows(
        _to_kernel_layout(queries), _to_kernel_layout(matrix), min(k, len(matrix)), tags
    )
    return Neighbors(indices, np.sqrt(squared, out=squared))


def _to_kernel_layout(matrix: Floats) -> Floats:
    # Numba would compile every kernel again for a read-only array.
    return np.require(matrix, np.float32, ["C_CONTIGUOUS", "WRITEABLE", "ENSUREARRAY"])
