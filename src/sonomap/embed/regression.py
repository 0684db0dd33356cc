"""Embedding new rows by kernel regression, for methods that have no out-of-sample formula."""

from typing import Any

import numpy as np

from sonomap.dataset import Floats
from sonomap.embed.tsne.affinities import compute_conditional_probabilities
from sonomap.neighbors.spaces import Space

_NEIGHBOR_COUNT = 10
_PERPLEXITY_PER_NEIGHBOR = 0.3


def embed_by_regression(space: Space, positions: Floats, queries: Any) -> Floats:
    """Return, for each query, a Gaussian-weighted mean of its nearest rows' positions.

    ``positions`` has one row for each distinct row of ``space``. A query that equals such a row
    gets its position.
    """
    neighbors = space.query_nearest(queries, _NEIGHBOR_COUNT)
    k = neighbors.indices.shape[1]
    perplexity = max(1.0, _PERPLEXITY_PER_NEIGHBOR * k)
    weights = compute_conditional_probabilities(neighbors.distances, [perplexity])
    is_fitted = neighbors.distances[:, 0] == 0
    weights[is_fitted] = np.eye(1, k)
    return (positions[neighbors.indices] * weights[:, :, np.newaxis]).sum(axis=1)
