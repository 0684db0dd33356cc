"""Approximate neighbors with an inverted file (IVF): k-means cells, of which few are probed.

The probe count is calibrated on the exact neighbors of a sample, so data without clusters is
searched widely, up to every cell.
"""

import numpy as np

from sonomap.dataset import Floats, Indices
from sonomap.kernels.jit import kernel
from sonomap.neighbors.brute_force import Cells, create_self_exclusion, scan_all_rows, scan_cells
from sonomap.neighbors.distances import compute_squared_distances

_TARGET_CELL_SIZE = 128
_MAX_CELL_SIZE = 3 * _TARGET_CELL_SIZE
_MAX_BRANCH_COUNT = 768  # above this, partitioning is recursive, which keeps the cost at N log N
_CELLS_PER_BRANCH = 16
_MAX_BRANCH_FRACTION = 0.95
_KMEANS_ITERATIONS = 3
_CALIBRATION_SAMPLE_SIZE = 384


def search_ivf(matrix: Floats, k: int, recall: float) -> tuple[Floats, Indices, Indices]:
    """Find about the fraction ``recall`` of each row's ``k`` nearest other rows.

    Return their squared distances and indices, both (rows, k), and the rows in cell order.
    """
    row_count = len(matrix)
    rng = np.random.default_rng(0)
    cell_members = _partition_rows(matrix, np.arange(row_count, dtype=np.int32), rng)
    order = np.concatenate(cell_members)
    cell_sizes = list(map(len, cell_members))
    assignments = np.empty(row_count, np.int32)
    assignments[order] = np.repeat(np.arange(len(cell_members)), cell_sizes)
    centroids = _compute_centroids(matrix, assignments, len(cell_members))
    cells = Cells(order, np.cumsum([0, *cell_sizes]), centroids)

    probe_count, pruning_ratio = _calibrate_search(matrix, centroids, assignments, k, recall, rng)
    _, probes = scan_all_rows(centroids, centroids, probe_count)
    squared_distances, indices = scan_cells(
        matrix, cells, matrix, cells, probes, k, create_self_exclusion(row_count), pruning_ratio
    )
    # If its probed cells are tiny, a row may have had fewer than k candidates.
    for row in np.flatnonzero(indices[:, -1] >= row_count):
        exact_squared = np.square(matrix - matrix[row]).sum(axis=1)
        exact_squared[row] = np.inf
        indices[row] = np.argsort(exact_squared, kind="stable")[:k]
        squared_distances[row] = exact_squared[indices[row]]
    return squared_distances, indices, order


def _calibrate_search(
    matrix: Floats,
    centroids: Floats,
    assignments: Indices,
    k: int,
    recall: float,
    rng: np.random.Generator,
) -> tuple[int, float]:
    """Return the probe count and the ``pruning_ratio`` that achieve ``recall`` on a sample.

    Of the permitted misses, a quarter are in unprobed cells and the rest in pruned cells.
    """
    sample = rng.choice(len(matrix), _CALIBRATION_SAMPLE_SIZE, replace=False)
    squared_distances, exact_indices = scan_all_rows(matrix[sample], matrix, k + 1)
    neighbor_cells = assignments[exact_indices[:, 1:]]

    cell_distances = compute_squared_distances(centroids[assignments[sample]], centroids)
    cell_ranks = cell_distances.argsort(axis=1).argsort(axis=1)
    required_ranks = np.take_along_axis(cell_ranks, neighbor_cells, axis=1)
    probe_count = min(len(centroids), int(np.quantile(required_ranks, 1 - (1 - recall) / 4)) + 2)

    centroid_distances = compute_squared_distances(matrix[sample], centroids)
    required_distances = np.take_along_axis(centroid_distances, neighbor_cells, axis=1)
    ratios = required_distances / np.maximum(squared_distances[:, -1:], 1e-20)
    return probe_count, float(np.quantile(ratios, 1 - 3 * (1 - recall) / 4))


def _partition_rows(matrix: Floats, rows: Indices, rng: np.random.Generator) -> list[Indices]:
    """Split ``rows`` into cells of about ``_TARGET_CELL_SIZE``, by hierarchical k-means."""
    points = matrix if len(rows) == len(matrix) else matrix[rows]
    branch_count = len(rows) // _TARGET_CELL_SIZE
    if branch_count > _MAX_BRANCH_COUNT:
        branch_count = min(branch_count // _CELLS_PER_BRANCH, _MAX_BRANCH_COUNT)
    centroids = points[rng.choice(len(rows), branch_count, replace=False)]
    for _ in range(_KMEANS_ITERATIONS):
        assignments = scan_all_rows(points, centroids, 1)[1][:, 0]
        centroids = _compute_centroids(points, assignments, branch_count)
    sizes = np.bincount(assignments)
    sorted_rows = rows[np.argsort(assignments, kind="stable")]
    branches = np.split(sorted_rows, np.cumsum(sizes[sizes > 0])[:-1])
    if sizes.max() > _MAX_BRANCH_FRACTION * len(rows):  # k-means cannot separate duplicate rows
        return np.array_split(rows, len(rows) // _TARGET_CELL_SIZE)
    cells = []
    for branch in branches:
        cells += _partition_rows(matrix, branch, rng) if len(branch) > _MAX_CELL_SIZE else [branch]
    return cells


def _compute_centroids(matrix: Floats, assignments: Indices, cell_count: int) -> Floats:
    """Return the mean row of each cell that is not empty."""
    sums = np.zeros((cell_count, matrix.shape[1]))
    _accumulate_cell_sums(matrix, assignments, sums)
    sizes = np.bincount(assignments, minlength=cell_count)
    return (sums[sizes > 0] / sizes[sizes > 0, np.newaxis]).astype(np.float32)


@kernel
def _accumulate_cell_sums(matrix: Floats, assignments: Indices, sums: Floats) -> None:
    for row in range(len(matrix)):
        cell = assignments[row]
        for column in range(matrix.shape[1]):
            sums[cell, column] += matrix[row, column]
