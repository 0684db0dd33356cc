"""The playlist graph: a symmetric, connected k-nearest-neighbor graph of tracks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import dijkstra

from sonomap.dataset import Floats, Indices
from sonomap.neighbors import Neighbors
from sonomap.neighbors.hubs import compute_local_scales, correct_hubness
from sonomap.neighbors.query import QueryIndex
lazy from sonomap.neighbors.graph import build_neighbor_graph, connect_components
lazy from sonomap.neighbors.search import query_nearest

type Nodes = NDArray[np.intp]
type NodeSequence = Nodes | Sequence[int]

NEIGHBOR_COUNT = 10
_DISALLOWED_COST_FACTOR = 8.0


@dataclass(frozen=True)
class TrackGraph:
    """A weighted graph in compressed sparse row form, with one node for each track."""

    index: QueryIndex
    scales: Floats
    """(nodes,): each node's local distance scale, or 1 without hubness correction."""
    edge_offsets: Indices
    """(nodes + 1,): the offset of each node's edges in ``targets`` and ``lengths``."""
    targets: Indices
    lengths: Floats
    """(edges,): the distance, divided by the geometric mean of the endpoints' ``scales``."""

    @classmethod
    def build(cls, features: Floats, neighbors: Neighbors, *, correct_hubs: bool = True) -> Self:
        """Link each row of ``features`` to its nearest ``neighbors``, and join the components."""
        if correct_hubs and len(features) > 1:
            scales = compute_local_scales(neighbors)
        else:
            scales = np.ones(len(features), np.float32)

        def find_nearest_in_other_component(rows: Nodes, components: Indices) -> Neighbors:
            nearest = query_nearest(features[rows], features, 1, (components[rows], components))
            pair_scales = np.sqrt(scales[rows, np.newaxis] * scales[nearest.indices])
            distances = nearest.distances / pair_scales
            return Neighbors(nearest.indices, distances.astype(np.float32, copy=False))

        corrected = correct_hubness(neighbors, scales, NEIGHBOR_COUNT)
        adjacency = build_neighbor_graph(corrected.indices, corrected.distances)
        adjacency = connect_components(adjacency, find_nearest_in_other_component)
        return cls(
            QueryIndex(features),
            scales,
            adjacency.indptr.astype(np.int32),
            adjacency.indices.astype(np.int32),
            adjacency.data,
        )

    def __len__(self) -> int:
        return len(self.scales)

    def get_edges(self, node: int) -> tuple[Indices, Floats]:
        """Return the targets and lengths of the edges of ``node``."""
        edges = slice(self.edge_offsets[node], self.edge_offsets[node + 1])
        return self.targets[edges], self.lengths[edges]

    @cached_property
    def mean_edge_length(self) -> float:
        return float(self.lengths.mean()) if len(self.lengths) else 1.0

    @cached_property
    def _float64_lengths(self) -> NDArray[np.float64]:
        return self.lengths.astype(float)

    def find_shortest_path(
        self, start: int, end: int, allowed: NDArray[np.bool_], exponent: int = 1
    ) -> Nodes:
        """Return the nodes from ``start`` to ``end``, by Dijkstra's algorithm.

        An edge costs its length raised to ``exponent``, so 2 gives more and shorter steps. A node
        that is not ``allowed`` is traversed at a higher cost and omitted from the result, so a
        path exists under any filter.
        """
        costs = self._float64_lengths if exponent == 1 else self._float64_lengths**exponent
        is_excluded = ~allowed
        is_excluded[[start, end]] = False
        if is_excluded.any():
            cost_factors = np.where(is_excluded, _DISALLOWED_COST_FACTOR, 1.0)
            costs = costs * cost_factors[self.targets]
        adjacency = csr_array((costs, self.targets, self.edge_offsets), (len(self), len(self)))
        _, predecessors = dijkstra(adjacency, indices=start, return_predecessors=True)
        path = [end]
        while path[-1] != start:
            path.append(int(predecessors[path[-1]]))
        return np.array([node for node in reversed(path) if not is_excluded[node]])
