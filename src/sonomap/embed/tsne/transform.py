"""Embedding new rows in a fixed t-SNE map.

Each new point minimizes its own divergence, Σ_j p_j log(1 + d_j²) + log Σ_l 1/(1 + d_l²), so its
position is independent of the other new points.
"""

from typing import Any

import numpy as np

from sonomap.dataset import Floats, Indices
from sonomap.embed.tsne.affinities import compute_conditional_probabilities, get_max_perplexity
from sonomap.embed.tsne.forces import compute_deviation_angle, compute_node_field
from sonomap.embed.tsne.tree import Int64s, KdTree, Offsets, Shape, append_interaction_list
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import create_shape, gather, load, splat, store_row_sums, zeros
from sonomap.kernels.simd import SIMD_WIDTH, add_squared_norm, reduce_add, round_up
from sonomap.neighbors.spaces import Space
from sonomap.runtime.threads import map_row_blocks

_ONE_ROW = create_shape(1)
_TWO_ROWS = create_shape(2)
_NEIGHBOR_COUNT = 16
_PERPLEXITY = 5.0
_ANGLE = 0.5
_EXAGGERATION = 1.5  # prevents a point from drifting into the gaps between clusters
_ROUND_COUNT = 3  # each round builds one interaction list
_STEPS_PER_ROUND = 16
_BOX_RADIUS = 0.5  # map units around a point for which its interaction list is built
_MIN_BLOCK_SIZE = 64


def embed_with_tsne(space: Space, positions: Floats, queries: Any) -> Floats:
    """Return the (queries, dimensions) positions of ``queries`` on a fixed map.

    ``positions`` has one row for each distinct row of ``space``. A query that equals such a row
    gets its position.
    """
    neighbors = space.query_nearest(queries, _NEIGHBOR_COUNT)
    positions = np.require(positions, np.float32, ["C", "W"])
    query_count, k = neighbors.indices.shape
    dimension_count = positions.shape[1]
    probabilities = np.zeros((query_count, round_up(k)), np.float32)
    probabilities[:, :k] = compute_conditional_probabilities(
        neighbors.distances, [min(_PERPLEXITY, get_max_perplexity(k))]
    )
    position_offsets = np.zeros(probabilities.shape, np.uint32)
    position_offsets[:, :k] = neighbors.indices * dimension_count
    query_positions = _select_initial_positions(positions, neighbors.indices, probabilities[:, :k])

    tree = KdTree(len(positions), create_shape(dimension_count))
    tree.sort_points(positions)
    tree.update_nodes(positions)
    map_row_blocks(
        _optimize_query_positions,
        query_count,
        positions,
        tree.shape,
        tree.nodes,
        tree.level_offsets,
        compute_deviation_angle(_ANGLE, dimension_count),
        position_offsets,
        probabilities,
        query_positions,
        min_size=_MIN_BLOCK_SIZE,
    )
    is_fitted = neighbors.distances[:, 0] == 0
    query_positions[is_fitted] = positions[neighbors.indices[is_fitted, 0]]
    return query_positions


def _select_initial_positions(positions: Floats, indices: Indices, probabilities: Floats) -> Floats:
    """Return, for each query, the neighbor position that minimizes Σ_j p_j log(1 + d_j²).

    A weighted mean could fall between two clusters.
    """
    candidates = positions[indices]
    scores = np.zeros_like(probabilities)
    for rank in range(indices.shape[1]):
        deltas = candidates - candidates[:, [rank]]
        squared_distances = np.einsum("ijk,ijk->ij", deltas, deltas)
        scores -= probabilities[:, [rank]] * np.log1p(squared_distances)
    return candidates[np.arange(len(candidates)), scores.argmax(axis=1)]


@kernel
def _optimize_query_positions(
    start: int,
    stop: int,
    positions: Floats,
    shape: Shape,
    nodes: Floats,
    level_offsets: Int64s,
    angle: float,
    position_offsets: Offsets,
    probabilities: Floats,
    query_positions: Floats,
) -> None:
    """Optimize ``query_positions[start:stop]`` in place.

    ``position_offsets`` and ``probabilities`` are (queries, padded k): each neighbor's flat offset
    into ``positions``, and its p_j.
    """
    dimension_count = len(shape)
    k = probabilities.shape[1]
    frontier = np.empty(2 * level_offsets[1] + 8, np.uint32)
    sources = np.empty(level_offsets[1] + SIMD_WIDTH + 1, np.uint32)
    box = np.empty((2, dimension_count), np.float32)
    displacement = np.empty(dimension_count, np.float32)
    for query in range(start, stop):
        for _ in range(_ROUND_COUNT):
            for axis in range(dimension_count):
                coordinate = query_positions[query, axis]
                box[0, axis] = coordinate - _BOX_RADIUS
                box[1, axis] = coordinate + _BOX_RADIUS
            _, end = append_interaction_list(
                nodes, shape, level_offsets, box, angle, frontier, sources, np.int64(0)
            )
            for index in range(end, end + SIMD_WIDTH):
                sources[index] = level_offsets[-1] * (dimension_count + 2)  # the empty node
            for _ in range(_STEPS_PER_ROUND):
                position = splat(query_positions, query * dimension_count, 1, shape)
                attraction = repulsion = zeros(shape)
                weight_sum = potential = zeros(_ONE_ROW)
                for edge in range(query * k, (query + 1) * k, SIMD_WIDTH):
                    delta = position - gather(positions, 0, position_offsets, edge, shape)
                    weight = (
                        _EXAGGERATION * load(probabilities, edge) / add_squared_norm(1.0, delta)
                    )
                    attraction = attraction + delta * weight
                    weight_sum = weight_sum + weight
                for index in range(0, end, SIMD_WIDTH):
                    delta = position - gather(nodes, 0, sources, index, shape)
                    moments = gather(nodes, dimension_count, sources, index, _TWO_ROWS)
                    force, node_weight, _angle = compute_node_field(delta, moments, dimension_count)
                    repulsion = repulsion + force
                    potential = potential + node_weight
                # This step size is exact for the attractive term with constant weights.
                net_force = repulsion * (1 / reduce_add(potential)) - attraction
                store_row_sums(displacement, 0, net_force * (1 / reduce_add(weight_sum)))
                for axis in range(dimension_count):
                    query_positions[query, axis] += min(max(displacement[axis], -1), 1)
