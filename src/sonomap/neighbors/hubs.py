"""Hubness reduction. A hub lies near the centroid, and is a neighbor of very many rows.

Local scaling (Zelnik-Manor and Perona, 2004; Schnitzer et al., 2012) replaces d(i, j) with
d(i, j) / √(s_i · s_j), where s_i is the distance from row i to its tenth neighbor.
"""

import numpy as np

from sonomap.dataset import Floats
from sonomap.neighbors import Neighbors

_SCALE_NEIGHBOR_RANK = 10
_MIN_RELATIVE_SCALE = 0.3


def compute_local_scales(neighbors: Neighbors) -> Floats:
    """Return s_i for each row, with shape (rows,)."""
    scales = neighbors.distances[:, :_SCALE_NEIGHBOR_RANK][:, -1]
    # Near-duplicates have a scale of almost 0, which would make all their other distances huge.
    return np.maximum(scales, _MIN_RELATIVE_SCALE * np.median(scales) + np.float32(1e-20))


def correct_hubness(neighbors: Neighbors, scales: Floats, k: int) -> Neighbors:
    """Rerank ``neighbors`` by their locally scaled distance, and return the nearest ``k``."""
    sqrt_scales = np.sqrt(scales)
    distances = neighbors.distances / (sqrt_scales[:, np.newaxis] * sqrt_scales[neighbors.indices])
    ranks = distances.argsort(axis=1)[:, :k]
    return Neighbors(neighbors.indices, distances).select_ranks(ranks)
