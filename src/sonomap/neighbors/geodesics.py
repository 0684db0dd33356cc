"""Shortest-path lengths from many sources, by a vectorized Bellman-Ford algorithm.

Each SIMD lane holds one source, and sweeps relax the edges until no length decreases. With the
nodes in a breadth-first order a few sweeps suffice, which is faster than Dijkstra's algorithm.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import reverse_cuthill_mckee

from sonomap.dataset import Floats, Indices
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import allocate_aligned, load, store
from sonomap.kernels.simd import ALL_LANES_MASK, SIMD_WIDTH, mask_less_equal, minimum
from sonomap.runtime.threads import map_row_blocks


def compute_geodesics(graph: Any, sources: NDArray[np.intp]) -> Floats:
    """Return the (sources, nodes) path lengths in ``graph``, a symmetric float32 CSR matrix."""
    order = reverse_cuthill_mckee(graph, symmetric_mode=True)
    node_count = len(order)
    inverse_order = np.argsort(order)
    reordered = graph[order][:, order]
    edges = (reordered.indptr.astype(np.int64), reordered.indices.astype(np.uint32), reordered.data)
    result = np.empty((len(sources), node_count), np.float32)
    source_order = np.argsort(inverse_order[sources])  # nearby sources converge in the same sweeps

    def process_batches(start: int, stop: int) -> None:
        lengths = allocate_aligned((node_count, SIMD_WIDTH))
        is_pending = np.zeros(node_count, np.bool_)
        for batch in range(start, stop):
            rows = source_order[batch * SIMD_WIDTH : (batch + 1) * SIMD_WIDTH]
            lengths.fill(np.inf)
            _relax_edges(*edges, inverse_order[sources[rows]], lengths, is_pending)
            result[rows] = lengths.take(inverse_order, axis=0).T[: len(rows)]

    batch_count = -(-len(sources) // SIMD_WIDTH)
    map_row_blocks(process_batches, batch_count, min_size=1)
    return result


@kernel
def _relax_edges(
    edge_starts: NDArray[np.int64],
    targets: NDArray[np.uint32],
    weights: Floats,
    sources: Indices,
    lengths: Floats,
    is_pending: NDArray[np.bool_],
) -> None:
    """Fill ``lengths``, (nodes, SIMD_WIDTH) and initially infinite, with one lane per source.

    ``edge_starts``, ``targets`` and ``weights`` are the graph's CSR arrays. ``is_pending`` marks
    the nodes with a changed neighbor, and is all false before and after the call.
    """
    unsigned = np.uint64  # Numba omits the wraparound check for an unsigned index
    node_count = len(is_pending)
    for lane in range(len(sources)):
        lengths[sources[lane], lane] = 0
        for edge in range(edge_starts[sources[lane]], edge_starts[sources[lane] + 1]):
            is_pending[targets[edge]] = True
    has_changed = True
    is_reversed = False
    while has_changed:
        has_changed = False
        is_reversed = not is_reversed
        for step in range(node_count):
            node = node_count - 1 - step if is_reversed else step
            if not is_pending[unsigned(node)]:
                continue
            is_pending[unsigned(node)] = False
            shortest = previous = load(lengths, node * SIMD_WIDTH)
            for edge in range(edge_starts[node], edge_starts[node + 1]):
                neighbor_lengths = load(lengths, targets[unsigned(edge)] * SIMD_WIDTH)
                shortest = minimum(shortest, neighbor_lengths + weights[unsigned(edge)])
            if mask_less_equal(previous, shortest) != ALL_LANES_MASK:
                store(lengths, node * SIMD_WIDTH, shortest)
                has_changed = True
                for edge in range(edge_starts[node], edge_starts[node + 1]):
                    is_pending[targets[unsigned(edge)]] = True
