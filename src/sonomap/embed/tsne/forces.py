"""The attractive and repulsive terms of the t-SNE gradient.

With w_ij = 1 / (1 + ‖y_i − y_j‖²) and Z = Σ w_ij, a quarter of the gradient at point i is

    Σ_j p_ij w_ij (y_i − y_j)  −  Σ_j w_ij² (y_i − y_j) / Z

(van der Maaten, 2014). In the kernels, ``shape`` is ``make_shape(dimension_count)``, which makes
the number of dimensions a compile-time constant.
"""

from typing import Any

import numpy as np

from sonomap.dataset import Floats
from sonomap.embed.tsne.affinities import Affinities
from sonomap.embed.tsne.tree import Int64s, KdTree, Offsets, Shape, append_interaction_list
from sonomap.kernels.jit import kernel, kernel_helper
from sonomap.kernels.memory import (
    create_shape,
    extract_row,
    gather,
    load,
    splat,
    store,
    store_row_sums,
    store_rows,
    zeros,
)
from sonomap.kernels.simd import (
    SIMD_WIDTH,
    add_squared_norm,
    log,
    maximum,
    minimum,
    reduce_add,
    round_up,
)
from sonomap.runtime.threads import map_threads, split_range

_ONE_ROW = create_shape(1)
_TWO_ROWS = create_shape(2)

_MAX_SERIAL_POINT_COUNT = 1500  # below this, waking a thread takes longer than the computation
_MAX_TREE_AGE = 40  # steps between rebuilds of the tree
_MAX_UNCACHED_TREE_AGE = 5  # the same, when each step builds its own interaction lists
_MAX_STALENESS = 1.5  # mean squared angle, over its limit, that triggers an earlier rebuild

# In more dimensions, or at a smaller angle, each interaction list approaches the point count in
# length. Such lists are built for a few groups at a time, and then discarded.
_MAX_CACHED_DIMENSION_COUNT = 3
_MIN_CACHED_ANGLE = 0.1
_MAX_UNCACHED_GROUP_COUNT = 32

_INITIAL_LIST_CAPACITY = 400  # nodes for each group
_ANGLE_SCALE = 1.15
_MAX_DEVIATION_ANGLE = 0.42
_MAX_SERIES_SQUARED_ANGLE = 0.2
_MIN_NORMALIZER = 1e-12


class ForceEvaluator:
    """Computes the forces at every point, reusing its tree while the points move little.

    ``angle`` is the Barnes-Hut threshold: the maximum ratio of a node's width to its distance at
    which the node replaces its points. At 0 the sums are exact.

    ``update`` fills ``attraction`` and ``repulsion``. Both are (padded rows, dimensions), so that
    the optimizer can process whole SIMD vectors. ``repulsion`` is not yet divided by Z.
    """

    def __init__(self, affinities: Affinities, dimension_count: int, angle: float) -> None:
        point_count = len(affinities)
        group_count = round_up(point_count) // SIMD_WIDTH
        self._shape = create_shape(dimension_count)
        self._angle = compute_deviation_angle(angle, dimension_count)
        position_offsets = affinities.columns * np.uint32(dimension_count)
        self._edges = (affinities.row_offsets, position_offsets, affinities.probabilities)
        self._tree = KdTree(point_count, self._shape)
        self.attraction = np.zeros((round_up(point_count), dimension_count), np.float32)
        self.repulsion = np.zeros_like(self.attraction)
        self._potentials = np.zeros(point_count, np.float32)
        self._squared_angles = np.zeros(group_count, np.float32)
        self._caches_lists = point_count <= _MAX_SERIAL_POINT_COUNT or (
            dimension_count <= _MAX_CACHED_DIMENSION_COUNT and self._angle > _MIN_CACHED_ANGLE
        )
        self._group_blocks = split_range(
            group_count,
            min_size=_MAX_SERIAL_POINT_COUNT // 2 // SIMD_WIDTH,
            max_size=None if self._caches_lists else _MAX_UNCACHED_GROUP_COUNT,
        )
        self._lists_by_block: dict[tuple[int, int], tuple[Offsets, Int64s]] = {}
        self._tree_age = _MAX_TREE_AGE

    def update(self, positions: Floats) -> None:
        """Compute the forces at ``positions``, which is (rows or padded rows, dimensions)."""
        tree = self._tree
        shape = self._shape
        if self._is_tree_stale():
            tree.sort_points(positions)
            self._lists_by_block.clear()
            self._tree_age = 0
        self._tree_age += 1
        tree.update_nodes(positions)
        outputs = (self.repulsion, self._potentials, self._squared_angles)

        def update_block(block: tuple[int, int]) -> None:
            start = block[0] * SIMD_WIDTH
            stop = min(block[1] * SIMD_WIDTH, tree.point_count)
            _compute_attraction(start, stop, positions, shape, *self._edges, self.attraction)
            lists = self._lists_by_block.get(block) or _build_interaction_lists(
                *block, tree.nodes, shape, tree.level_offsets, self._angle
            )
            if self._caches_lists:
                self._lists_by_block[block] = lists
            _compute_repulsion(*block, tree.nodes, shape, tree.order, *lists, *outputs)

        map_threads(update_block, self._group_blocks)

    def compute_normalizer(self) -> float:
        """Return Z at the positions of the last update."""
        return max(float(self._potentials.sum(dtype=np.float64)), _MIN_NORMALIZER)

    def compute_divergence(self, positions: Floats) -> float:
        """Return KL(P‖Q) = Σ p log(p / w) + log Z. ``positions`` are those of the last update."""
        edge_sum = _sum_divergence_terms(positions, self._shape, *self._edges)
        return float(edge_sum + np.log(self.compute_normalizer()))

    def _is_tree_stale(self) -> bool:
        max_age = _MAX_TREE_AGE if self._caches_lists else _MAX_UNCACHED_TREE_AGE
        max_angle_sum = _MAX_STALENESS * self._angle**2 * len(self._squared_angles)
        angle_sum = self._squared_angles.sum(dtype=np.float64)
        return self._tree_age >= max_age or bool(angle_sum > max_angle_sum)


def compute_deviation_angle(angle: float, dimension_count: int) -> float:
    """Convert a threshold on a node's width to one on its standard deviation.

    The standard deviation of a uniform cube is its width times √(dimension_count / 12).
    """
    return min(_ANGLE_SCALE * angle * (dimension_count / 12) ** 0.5, _MAX_DEVIATION_ANGLE)


@kernel
def _compute_attraction(
    start: int,
    stop: int,
    positions: Floats,
    shape: Shape,
    row_offsets: Int64s,
    position_offsets: Offsets,
    probabilities: Floats,
    attraction: Floats,
) -> None:
    """Write Σ_j p_ij w_ij (y_i − y_j) to ``attraction[start:stop]``.

    ``position_offsets`` is the column of each edge of P, as a flat offset into ``positions``.
    """
    for point in range(start, stop):
        position = splat(positions, point * len(shape), 1, shape)
        force = zeros(shape)
        for edge in range(row_offsets[point], row_offsets[point + 1], SIMD_WIDTH):
            delta = position - gather(positions, 0, position_offsets, edge, shape)
            force += delta * (load(probabilities, edge) / add_squared_norm(1.0, delta))
        store_row_sums(attraction, point * len(shape), force)


@kernel
def _sum_divergence_terms(
    positions: Floats,
    shape: Shape,
    row_offsets: Int64s,
    position_offsets: Offsets,
    probabilities: Floats,
) -> float:
    """Return Σ p_ij log(p_ij / w_ij) over the edges of P."""
    total = 0.0
    for point in range(len(row_offsets) - 1):
        position = splat(positions, point * len(shape), 1, shape)
        terms = zeros(_ONE_ROW)
        for edge in range(row_offsets[point], row_offsets[point + 1], SIMD_WIDTH):
            delta = position - gather(positions, 0, position_offsets, edge, shape)
            p = load(probabilities, edge)
            terms += p * log(p * add_squared_norm(1.0, delta) + 1e-30)  # padding has p = 0
        total += reduce_add(terms)
    return total


@kernel
def _build_interaction_lists(
    start: int, stop: int, nodes: Floats, shape: Shape, level_offsets: Int64s, angle: float
) -> tuple[Offsets, Int64s]:
    """Return the concatenated interaction lists of the groups ``start:stop``, and their bounds.

    The list of group ``start + g`` has internal nodes from ``bounds[2g]``, then leaves from
    ``bounds[2g + 1]`` to ``bounds[2g + 2]``. Its entries are flat offsets into ``nodes``.
    """
    leaf_count = level_offsets[1]
    frontier = np.empty(2 * leaf_count + 8, np.uint32)
    sources = np.empty((stop - start) * _INITIAL_LIST_CAPACITY + leaf_count + 1, np.uint32)
    bounds = np.empty(2 * (stop - start) + 1, np.int64)
    box = np.empty((2, len(shape)), np.float32)
    end = bounds[0] = 0
    for group in range(start, stop):
        for axis in range(len(shape)):
            box[0, axis] = np.inf
            box[1, axis] = -np.inf
            for leaf in range(group * SIMD_WIDTH, (group + 1) * SIMD_WIDTH):
                box[0, axis] = min(box[0, axis], nodes[leaf, axis])
                box[1, axis] = max(box[1, axis], nodes[leaf, axis])
        if end + leaf_count >= len(sources):
            old_sources = sources
            sources = np.empty(2 * len(sources), np.uint32)
            for index in range(end):
                sources[index] = old_sources[index]
        leaves_start, end = append_interaction_list(
            nodes, shape, level_offsets, box, angle, frontier, sources, end
        )
        bounds[2 * (group - start) + 1] = leaves_start
        bounds[2 * (group - start) + 2] = end
    return sources, bounds


@kernel_helper
def compute_node_field(delta: Any, moments: Any, dimension_count: int) -> tuple[Any, Any, Any]:
    """Return Σ w² (y − y_j) and Σ w over a node's points, and the node's squared angle.

    ``delta`` is y minus the node's centroid, and the two rows of ``moments`` are its point count
    and variance. The sums are second-order Taylor expansions about the centroid. The angle is
    capped in that series, which diverges for a wide node.
    """
    w = 1.0 / add_squared_norm(1.0, delta)
    weight = extract_row(moments, 0) * w
    squared_angle = extract_row(moments, 1) * w
    capped_angle = minimum(squared_angle, _MAX_SERIES_SQUARED_ANGLE)
    force_term = w * (-12 / dimension_count) + (8 / dimension_count - 2)
    force_scale = (1.0 + capped_angle * force_term) * (weight * w)
    force = delta * force_scale
    potential_term = w * (-4 / dimension_count) + (4 / dimension_count - 1)
    return force, weight * (1.0 + capped_angle * potential_term), squared_angle


@kernel
def _compute_repulsion(
    start: int,
    stop: int,
    nodes: Floats,
    shape: Shape,
    order: Int64s,
    sources: Offsets,
    bounds: Int64s,
    repulsion: Floats,
    potentials: Floats,
    squared_angles: Floats,
) -> None:
    """Evaluate the interaction lists of the groups ``start:stop``, with one point in each lane.

    The outputs are Σ_j w_ij² (y_i − y_j) in ``repulsion`` (rows, dimensions), Σ_j w_ij in
    ``potentials`` (rows,), and in ``squared_angles`` (groups,) the mean over a group's points of
    the largest squared angle of any node in its list.
    """
    dimension_count = len(shape)
    results = np.empty((dimension_count + 1, SIMD_WIDTH), np.float32)
    lane_offsets = np.empty(SIMD_WIDTH, np.uint32)
    for lane in range(SIMD_WIDTH):
        lane_offsets[lane] = lane * (dimension_count + 2)
    for group in range(start, stop):
        position = gather(nodes, group * SIMD_WIDTH * (dimension_count + 2), lane_offsets, 0, shape)
        force = zeros(shape)
        bounds_index = 2 * (group - start)
        potential = max_squared_angle = zeros(_ONE_ROW)
        for index in range(bounds[bounds_index], bounds[bounds_index + 1]):
            source = np.int64(sources[np.uint64(index)])
            delta = position - splat(nodes, source, 1, shape)
            moments = splat(nodes, source + dimension_count, 1, _TWO_ROWS)
            node_force, weight, squared_angle = compute_node_field(delta, moments, dimension_count)
            force = force + node_force
            potential = potential + weight
            max_squared_angle = maximum(max_squared_angle, squared_angle)
        squared_angles[group] = reduce_add(max_squared_angle) / SIMD_WIDTH
        for index in range(bounds[bounds_index + 1], bounds[bounds_index + 2]):
            source = np.int64(sources[np.uint64(index)])
            delta = position - splat(nodes, source, 1, shape)
            w = 1.0 / add_squared_norm(1.0, delta)
            weight = w * splat(nodes, source + dimension_count, 1, _ONE_ROW)
            force = force + delta * (weight * w)
            potential = potential + weight
        store_rows(results, 0, SIMD_WIDTH, force)
        store(results, dimension_count * SIMD_WIDTH, potential - 1.0)  # excludes w_ii
        for lane in range(min(SIMD_WIDTH, len(order) - group * SIMD_WIDTH)):
            point = np.uint64(order[group * SIMD_WIDTH + lane])
            potentials[point] = results[dimension_count, lane]
            for axis in range(dimension_count):
                repulsion[point, axis] = results[axis, lane]
