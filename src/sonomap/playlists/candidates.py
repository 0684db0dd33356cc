"""Select the tracks near a shortest path, from which a route of a given length is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.neighbors.query import QueryIndex, find_smallest
from sonomap.playlists.graph import Nodes, NodeSequence, TrackGraph
from sonomap.playlists.polyline import project_onto_polyline, sample_polyline
from sonomap.playlists.rules import SequencingRules

_MIN_POOL_SIZE = 240
_CANDIDATES_PER_TRACK = 3
_MAX_POOL_GROWTH = 20
_POOL_TO_NEIGHBOR_RATIO = 4
"""The size of the pool, divided by the number of neighbors taken from each anchor."""
_POOL_TO_PATH_RATIO = 3
"""The nodes of the shortest path are thinned to at most a third of the pool."""
_PATH_ANCHOR_COUNT = 10
_CHORD_ANCHOR_COUNT = 4


@dataclass(frozen=True)
class CandidateSet:
    nodes: Nodes
    """The start, the candidates in order of progress, and the end."""
    progress: NDArray[np.floating]
    """The position of each node along the path, from 0 to 1."""

    @property
    def max_intermediate_count(self) -> int:
        return len(self.nodes) - 2


def select_candidates(
    graph: TrackGraph,
    rules: SequencingRules,
    path: Nodes,
    allowed: NDArray[np.bool_],
    used_nodes: Sequence[int],
    required_count: int,
) -> CandidateSet:
    """Return ``allowed`` tracks near ``path``: at least ``required_count``, if there are enough.

    No candidate is the same recording as another, or as one of ``used_nodes``.
    """
    matrix = graph.index.matrix
    vertices = matrix[path]
    # Anchors lie on the path, and on the straight line between its ends.
    anchors = np.vstack(
        [
            sample_polyline(vertices, _PATH_ANCHOR_COUNT),
            sample_polyline(vertices[[0, -1]], _CHORD_ANCHOR_COUNT),
        ]
    )
    anchor_distances = graph.index.estimate_squared_distances(anchors)
    anchor_distances += np.where(allowed, 0, np.inf).astype(np.float32)

    pool_size = max(_MIN_POOL_SIZE, _CANDIDATES_PER_TRACK * required_count)
    max_pool_size = min(
        _POOL_TO_NEIGHBOR_RATIO * len(graph), _MAX_POOL_GROWTH * max(_MIN_POOL_SIZE, required_count)
    )
    while True:
        pool = _collect_pool(path, anchor_distances, pool_size)
        candidates = _remove_duplicate_recordings(graph, rules, pool[allowed[pool]], used_nodes)
        if len(candidates) >= required_count or pool_size >= max_pool_size:
            break
        pool_size *= 2

    positions = project_onto_polyline(matrix[np.append(candidates, path[[0, -1]])], vertices)
    start_position, end_position = positions[-2:]
    progress = (positions[:-2] - start_position) / max(end_position - start_position, 1e-9)
    progress = progress.clip(0, 1)
    order = np.argsort(progress, kind="stable")
    return CandidateSet(
        nodes=np.concatenate([path[:1], candidates[order], path[-1:]]),
        progress=np.concatenate([[0], progress[order], [1]]),
    )


def estimate_distances(graph: TrackGraph, rows: Nodes, columns: NodeSequence) -> Floats:
    """Return the feature distances between two sets of nodes, with shape (rows, columns)."""
    matrix = graph.index.matrix
    return np.sqrt(QueryIndex(matrix[columns]).estimate_squared_distances(matrix[rows]))


def _collect_pool(path: Nodes, anchor_distances: Floats, pool_size: int) -> Nodes:
    """Return distinct nodes: those of ``path``, then each anchor's neighbors, nearest first."""
    neighbor_count = pool_size // _POOL_TO_NEIGHBOR_RATIO
    neighbors = np.array([find_smallest(row, neighbor_count) for row in anchor_distances])
    path_step = 1 + _POOL_TO_PATH_RATIO * len(path) // pool_size
    ranked_nodes = np.concatenate([path[1:-1:path_step], neighbors.T.ravel()])
    _, first_indices = np.unique(ranked_nodes, return_index=True)
    return ranked_nodes[np.sort(first_indices)][:pool_size]


def _remove_duplicate_recordings(
    graph: TrackGraph, rules: SequencingRules, nodes: Nodes, used_nodes: Sequence[int]
) -> Nodes:
    """Keep the first version of each recording that has no version in ``used_nodes``."""
    all_nodes = np.concatenate([used_nodes, nodes]).astype(np.intp)
    matches = rules.match_recordings(nodes, all_nodes, estimate_distances(graph, nodes, all_nodes))
    matches_used = matches[:, : len(used_nodes)]
    matches_earlier = np.tril(matches[:, len(used_nodes) :], -1)
    is_kept = ~matches_used.any(axis=1) & ~np.isin(nodes, used_nodes)
    for index in np.flatnonzero(matches_earlier.any(axis=1)):
        if (matches_earlier[index] & is_kept).any():
            is_kept[index] = False
    return nodes[is_kept]
