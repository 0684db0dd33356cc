"""From a ``Space`` to t-SNE's affinity graph: the neighbor search, its limits, and pruning."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.embed.tsne.affinities import (
    NEIGHBORS_PER_PERPLEXITY,
    Affinities,
    compute_conditional_probabilities,
    compute_joint_probabilities,
    get_max_perplexity,
)
from sonomap.embed.tsne.schedule import interpolate_by_size
from sonomap.errors import LimitError, Parameter
from sonomap.neighbors import Neighbors
from sonomap.neighbors.search import DEFAULT_RECALL
from sonomap.neighbors.spaces import Space
from sonomap.runtime.progress import log_message, track_progress
lazy from sonomap.embed.tsne.gpu import affinities as gpu_affinities

MAX_EXACT_ROW_COUNT = 20_000

# By log10 of the row count. In a large set the last few neighbors cost the most to find, and
# their edges are the weakest.
_RECALL_BY_SIZE = frozendict({5.0: DEFAULT_RECALL, 6.0: 0.93})
_PRUNE_FRACTION_BY_SIZE = frozendict({3: 0.002, 3.7: 0.02, 4.7: 0.08})


def build_affinities(
    space: Space, perplexities: Sequence[float], *, exact: bool = False
) -> tuple[Affinities, NDArray[Any]]:
    """Return the joint probabilities, and the row of ``space`` that each of their rows is.

    With ``exact``, every pair of rows has an edge.
    """
    row_count = len(space)
    if exact and row_count > MAX_EXACT_ROW_COUNT:
        raise LimitError(
            t"Exact t-SNE is limited to {MAX_EXACT_ROW_COUNT:,} rows, got {row_count:,}: "
            t"use {Parameter('method', 'barnes_hut')}."
        )
    neighbors, perplexities = find_neighbors(space, perplexities, exact=exact)
    indices = neighbors.indices
    order = neighbors.order
    probabilities = compute_conditional_probabilities(neighbors.distances, perplexities)
    del neighbors  # frees the distances
    if order is not None:
        indices = np.argsort(order).astype(np.int32)[indices[order]]
        probabilities = probabilities[order]
    prune_fraction = 0.0 if exact else interpolate_by_size(row_count, _PRUNE_FRACTION_BY_SIZE)
    affinities = compute_joint_probabilities(indices, probabilities, prune_fraction=prune_fraction)
    return affinities, np.arange(row_count) if order is None else order


def build_device_affinities(
    space: Space, perplexities: Sequence[float], device: str
) -> tuple[gpu_affinities.DeviceAffinities, NDArray[Any]]:
    """Return the result of ``build_affinities``, with the probabilities on the GPU ``device``."""
    k, recall = _choose_search_parameters(len(space), perplexities)
    with track_progress("Finding neighbours"):
        neighbors = space.find_device_neighbors(k, recall, device)
    perplexities = _limit_perplexities(perplexities, neighbors.indices.shape[1])
    prune_fraction = interpolate_by_size(len(space), _PRUNE_FRACTION_BY_SIZE)
    affinities = gpu_affinities.compute_joint_probabilities(neighbors, perplexities, prune_fraction)
    return affinities, neighbors.order.cpu().numpy()


def find_neighbors(
    space: Space, perplexities: Sequence[float], *, exact: bool = False
) -> tuple[Neighbors, list[float]]:
    """Return enough neighbors for ``perplexities``, and those values, lowered if rows are few."""
    k, recall = _choose_search_parameters(len(space), perplexities)
    with track_progress("Finding neighbours"):
        neighbors = space.find_neighbors(len(space) - 1 if exact else k, recall)
    k = neighbors.indices.shape[1]
    if exact and max(perplexities) <= k:
        return neighbors, list(perplexities)
    return neighbors, _limit_perplexities(perplexities, k)


def _choose_search_parameters(row_count: int, perplexities: Sequence[float]) -> tuple[int, float]:
    """Return the number of neighbors to search for, and the recall."""
    k = min(row_count - 1, int(np.ceil(NEIGHBORS_PER_PERPLEXITY * max(perplexities))))
    return k, interpolate_by_size(row_count, _RECALL_BY_SIZE)


def _limit_perplexities(perplexities: Sequence[float], k: int) -> list[float]:
    limit = get_max_perplexity(k)
    if max(perplexities) > limit:
        log_message(
            f"Perplexity {max(perplexities):g} is too high for {k:,} neighbours: using {limit:.3g}."
        )
    return [min(perplexity, limit) for perplexity in perplexities]
