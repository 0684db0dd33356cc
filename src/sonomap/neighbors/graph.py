"""The undirected nearest-neighbor graph, and the edges that connect its components."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sonomap.dataset import Indices
from sonomap.runtime.progress import log_message

_MIN_EDGE_LENGTH = 1e-30  # a sparse matrix treats 0 as no edge
_MAX_EXACT_PAIRS = 4e9  # above this, only a sample of each component's rows is searched from


def build_neighbor_graph(indices: Indices, distances: NDArray[Any]) -> sparse.csr_array:
    """Return the symmetric matrix of edge lengths for neighbor arrays of shape (rows, k)."""
    sources = np.repeat(np.arange(len(indices), dtype=np.int32), indices.shape[1])
    return _build_undirected_graph(sources, indices.ravel(), distances.ravel(), len(indices))


def connect_components(
    graph: sparse.csr_array, find_nearest_outside: Callable[[NDArray[np.intp], Indices], Any]
) -> sparse.csr_array:
    """Add the shortest edges that make ``graph`` connected, by Borůvka's algorithm.

    ``find_nearest_outside`` has the signature of ``Space.find_nearest_outside``.
    """
    node_count = graph.shape[0]
    component_count, components = connected_components(graph, directed=False)
    if component_count > 1:
        log_message(
            f"The neighbour graph had {component_count:,} connected components, which were joined "
            "by their shortest edges."
        )
    while component_count > 1:
        largest_component = np.bincount(components).argmax()
        rows = np.flatnonzero(components != largest_component)
        stride = int(len(rows) * node_count // _MAX_EXACT_PAIRS) + 1
        rows = np.union1d(rows[::stride], rows[_find_first_occurrences(components[rows])])
        nearest = find_nearest_outside(rows, components)
        order = np.argsort(nearest.distances[:, 0], kind="stable")
        shortest = order[_find_first_occurrences(components[rows[order]])]
        new_edges = _build_undirected_graph(
            rows[shortest], nearest.indices[shortest, 0], nearest.distances[shortest, 0], node_count
        )
        graph = graph.maximum(new_edges).tocsr()
        component_count, components = connected_components(graph, directed=False)
    return graph


def _build_undirected_graph(
    sources: NDArray[Any], targets: NDArray[Any], lengths: NDArray[Any], node_count: int
) -> sparse.csr_array:
    """Symmetrize a list of edges, in which none may occur twice in one direction."""
    lengths = np.maximum(lengths, _MIN_EDGE_LENGTH, dtype=np.float32)
    graph = sparse.csr_array((lengths, (sources, targets)), shape=(node_count, node_count))
    return graph.maximum(graph.T).tocsr()


def _find_first_occurrences(values: Indices) -> NDArray[np.intp]:
    return np.unique(values, return_index=True)[1]
