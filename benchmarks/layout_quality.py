"""The scores of every library's layouts and neighbors. They use none of sonomap's code."""

import faiss
import numba
import numpy as np
from openTSNE.affinity import joint_probabilities_nn
from scipy.spatial import KDTree

_PERPLEXITY = 30
_AFFINITY_NEIGHBOR_COUNT = 90
_RECALL_NEIGHBOR_COUNT = 10


def find_exact_neighbors(queries, matrix, k):
    """Return the (queries, k) squared distances and row indices of each query's neighbors.

    Each query must be a row of ``matrix``: its nearest row is taken to be itself, and is left out.
    """
    center = matrix.mean(axis=0)
    squared_distances, indices = faiss.knn(queries - center, matrix - center, k + 1)
    return np.maximum(squared_distances[:, 1:], 0), indices[:, 1:]


def compute_recall(actual_indices, expected_indices):
    """Return the fraction of ``expected_indices`` that are in that row of ``actual_indices``."""
    recalls_by_rank = [
        (actual_indices == column[:, np.newaxis]).any(axis=1).mean()
        for column in expected_indices.T
    ]
    return float(sum(recalls_by_rank) / len(recalls_by_rank))


class EmbeddingScorer:
    """Scores layouts of ``matrix`` against its exact nearest neighbors."""

    def __init__(self, matrix):
        squared_distances, indices = find_exact_neighbors(matrix, matrix, _AFFINITY_NEIGHBOR_COUNT)
        self._neighbor_indices = indices
        self._affinities = joint_probabilities_nn(
            indices, np.sqrt(squared_distances), [_PERPLEXITY], n_jobs=-1
        ).tocoo()

    def compute_kl_divergence(self, layout, degrees_of_freedom=1):
        """Return the sum of p log(p Z / w) over all pairs, with the exact normalizer Z = sum(w).

        The Student's t kernel is w = (1 + d² / n) ** (-(n + 1) / 2), for ``degrees_of_freedom`` n
        of 1 or 2. scikit-learn uses 2 in three dimensions. ``layout`` is (rows, 2) or (rows, 3).
        """
        layout = np.asarray(layout, np.float32)
        p = self._affinities.data
        differences = layout[self._affinities.row] - layout[self._affinities.col]
        squared_distances = np.square(differences).sum(axis=1)
        log_w = -(degrees_of_freedom + 1) / 2 * np.log1p(squared_distances / degrees_of_freedom)
        coordinates = np.zeros((3, len(layout)), np.float32)
        coordinates[: layout.shape[1]] = layout.T / np.sqrt(degrees_of_freedom)
        normalizer = _sum_kernel(*coordinates, degrees_of_freedom == 2) - len(layout)
        return float(p @ (np.log(np.maximum(p, 1e-300)) - log_w) + np.log(normalizer))

    def compute_recall(self, layout):
        """Return the fraction of each row's ten nearest neighbors that ``layout`` preserves."""
        _, indices = KDTree(layout).query(layout, _RECALL_NEIGHBOR_COUNT + 1, workers=-1)
        return compute_recall(indices[:, 1:], self._neighbor_indices[:, :_RECALL_NEIGHBOR_COUNT])


@numba.njit(parallel=True, fastmath=True, error_model="numpy")
def _sum_kernel(x, y, z, has_two_degrees):
    """Return the sum of w over all ordered pairs, including w = 1 for each point with itself."""
    total = 0.0
    for i in numba.prange(len(x)):
        row_sum = np.float32(0)
        for j in range(len(x)):
            w = np.float32(1) / (
                np.float32(1) + (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2 + (z[i] - z[j]) ** 2
            )
            row_sum += w * np.sqrt(w) if has_two_degrees else w
        total += row_sum
    return total
