"""Generate a playlist as a self-avoiding random walk that favors near neighbors."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from sonomap.neighbors.query import find_smallest
from sonomap.playlists.graph import Nodes, TrackGraph
from sonomap.playlists.rules import ARTIST_GAP, SequencingRules

_JUMP_CANDIDATE_COUNT = 200


def generate_walk(
    graph: TrackGraph,
    rules: SequencingRules,
    seeds: Sequence[int],
    allowed: NDArray[np.bool_],
    stray: float,
    rng: np.random.Generator,
) -> Iterator[int]:
    """Yield the nodes ``seeds``, then ``allowed`` nodes until none is left.

    With probability ``stray`` a step starts from the last track, and otherwise from a random seed.
    If no neighbor satisfies ``rules``, the walk jumps to the nearest track that does.
    """
    seed_nodes = list(dict.fromkeys(seeds))
    walk = _Walk(graph, rules, allowed, rng)
    for seed_node in seed_nodes:
        walk.append_node(seed_node)
    yield from seed_nodes
    while walk.is_available.any():
        if rng.random() < stray:
            origin = walk.nodes[-1]
        else:
            origin = seed_nodes[rng.integers(len(seed_nodes))]
        node = walk.choose_next_node(origin)
        if node is not None:
            walk.append_node(node)
            yield node


class _Walk:
    def __init__(
        self,
        graph: TrackGraph,
        rules: SequencingRules,
        allowed: NDArray[np.bool_],
        rng: np.random.Generator,
    ) -> None:
        self._graph = graph
        self._rules = rules
        self._rng = rng
        self.nodes: list[int] = []
        self.is_available = allowed.copy()

    def append_node(self, node: int) -> None:
        self.nodes.append(node)
        self.is_available[node] = False

    def choose_next_node(self, origin: int) -> int | None:
        """Return the next node, or None if all those examined repeat a recording.

        The spacing of artists takes priority over adjacency to ``origin``.
        """
        targets, lengths = self._graph.get_edges(origin)
        usable, preferred = self._filter_candidates(targets.astype(np.intp))
        if len(preferred):
            return self._sample_edge(targets[preferred], lengths[preferred])
        jump_nodes = self._find_nearest_available(origin)
        usable_jumps, preferred_jumps = self._filter_candidates(jump_nodes)
        if len(preferred_jumps):
            return int(jump_nodes[preferred_jumps[0]])
        if len(usable):
            return self._sample_edge(targets[usable], lengths[usable])
        if len(usable_jumps):
            return int(jump_nodes[usable_jumps[0]])
        return None

    def _filter_candidates(self, candidates: Nodes) -> tuple[Nodes, Nodes]:
        """Return the indices of the usable ``candidates``, and of those by no recent artist.

        A candidate that repeats a recording becomes unavailable.
        """
        usable = np.flatnonzero(self.is_available[candidates])
        if len(usable):
            index = self._graph.index
            nodes = candidates[usable]
            distances = index.compute_distances(index.matrix[self.nodes], nodes).T
            is_repeat = self._rules.match_recordings(nodes, self.nodes, distances).any(axis=1)
            self.is_available[nodes[is_repeat]] = False
            usable = usable[~is_repeat]
        artist_matches = self._rules.match_artists(candidates[usable], self.nodes[-ARTIST_GAP:])
        return usable, usable[~artist_matches.any(axis=1)]

    def _find_nearest_available(self, origin: int) -> Nodes:
        index = self._graph.index
        squared_distances = index.estimate_squared_distances(index.matrix[[origin]])[0]
        scaled_distances = np.where(
            self.is_available, squared_distances / self._graph.scales, np.inf
        )
        return find_smallest(scaled_distances, _JUMP_CANDIDATE_COUNT)

    def _sample_edge(self, targets: NDArray[np.integer], lengths: NDArray[np.floating]) -> int:
        """Draw a target with probability proportional to exp(−length² / mean edge length²)."""
        exponents = np.square(lengths.astype(float) / self._graph.mean_edge_length)
        weights = np.exp(exponents.min() - exponents)
        return int(self._rng.choice(targets, p=weights / weights.sum()))
