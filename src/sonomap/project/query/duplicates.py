"""Finding the items that are copies or near-copies of one another."""

import numpy as np
from numpy.typing import NDArray

from sonomap.errors import InvalidParameterError
from sonomap.neighbors import KnnGraph
from sonomap.project.query import graph_cache
from sonomap.project.snapshot import MapSnapshot
from sonomap.storage.store import Store

_MAX_LOG_DURATION_RATIO = 0.2


def compute_duplicate_distance(snapshot: MapSnapshot, fraction: float | None = None) -> float:
    """Return the distance below which two items are duplicates.

    ``fraction`` is relative to the typical distance between two items. Its default depends on the
    kind of source.
    """
    if fraction is None:
        fraction = snapshot.items.source.duplicate_fraction
    if not 0 <= fraction < np.inf:
        raise InvalidParameterError("within", fraction, "a finite number of at least 0")
    plan = snapshot.dataset.plan
    if not plan.standardize or not plan.groups:
        return fraction * snapshot.index.typical_distance
    # In a library of copies few columns vary, so the measured distance would be too small.
    return fraction * plan.compute_typical_distance(snapshot.config.weights)


def find_duplicates(
    store: Store, snapshot: MapSnapshot, allowed: NDArray[np.bool_], within: float | None = None
) -> list[NDArray[np.intp]]:
    """Return the ``allowed`` rows of each group of duplicates, largest group first."""
    max_distance = compute_duplicate_distance(snapshot, within)
    graph = graph_cache.get_knn_graph(store, snapshot)
    group_ids = _assign_leaders(snapshot, graph, max_distance)[graph.inverse_indices]
    group_sizes = np.bincount(group_ids, allowed)
    rows = np.flatnonzero(allowed & (group_sizes[group_ids] > 1))
    if not len(rows):
        return []
    rows = rows[np.argsort(group_ids[rows], kind="stable")]
    groups = np.split(rows, np.flatnonzero(np.diff(group_ids[rows])) + 1)
    return sorted(groups, key=len, reverse=True)


def _assign_leaders(
    snapshot: MapSnapshot, graph: KnnGraph, max_distance: float
) -> NDArray[np.intp]:
    """Assign each node to the first node that is within ``max_distance`` of it.

    This is leader clustering. Single linkage would chain a whole scale of notes into one group.
    """
    durations = np.nan_to_num(snapshot.items.get_descriptor("seconds")[graph.unique_indices], nan=1)
    log_ratios = np.log(durations[graph.indices] / durations[:, np.newaxis])
    is_close = (graph.distances < max_distance) & (np.abs(log_ratios) < _MAX_LOG_DURATION_RATIO)
    leaders = np.arange(len(graph.unique_indices))
    is_unassigned = np.ones(len(leaders), bool)
    for node in np.flatnonzero(is_close.any(axis=1)):
        if not is_unassigned[node]:
            continue
        members = graph.indices[node, is_close[node]]
        if is_close[node].all():  # there may be more duplicates than the graph has neighbors
            vector = snapshot.features[graph.unique_indices[node]]
            member_rows = snapshot.index.find_within(vector, max_distance)
            members = np.unique(graph.inverse_indices[member_rows])
        leaders[members[is_unassigned[members]]] = node
        is_unassigned[members] = False
        is_unassigned[node] = False
    return leaders
