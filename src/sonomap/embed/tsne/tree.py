"""A balanced k-d tree over the map, to approximate distant points (Barnes and Hut, 1986).

The tree is implicit. ``order`` is a permutation of the points, and node i of level l covers
``order[i·2^l : (i + 1)·2^l]``. Level 0, the leaves, is the points themselves. A node is one row of
``nodes``: its centroid, its point count, and its variance (the mean squared distance from the
centroid).

``SIMD_WIDTH`` consecutive leaves form a group. A group shares one interaction list: the nodes
whose forces act on it. A list stays accurate while the points move little, so it can be reused.

The kernels cast indices to unsigned types, which removes Numba's check for negative indices.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel, kernel_helper
from sonomap.kernels.select import INDEX_MASK, pack_key, partition_keys
from sonomap.kernels.simd import round_up
from sonomap.runtime.threads import map_threads

type Shape = tuple[int, ...]
type Int64s = NDArray[np.int64]
type Offsets = NDArray[np.uint32]

_MIN_SPLIT_SIZE = 4  # partitioning smaller nodes costs more time than it saves
_MAX_SUBTREE_SIZE = 4096  # one task partitions a subtree of this many points completely
_EXTENT_SAMPLE_SIZE = 64  # points sampled to choose a node's widest axis
_BLOCK_LEVEL_COUNT = 15  # a subtree this deep fits in the cache of the thread that updates it


class KdTree:
    """``nodes[level_offsets[l] : level_offsets[l + 1]]`` is level l.

    The leaves are padded to whole groups with nodes of count 0. One more such node follows the
    root, for padding interaction lists.
    """

    def __init__(self, point_count: int, shape: Shape) -> None:
        level_sizes = [point_count]
        while level_sizes[-1] > 1:
            level_sizes.append((level_sizes[-1] + 1) // 2)
        level_sizes[0] = round_up(point_count)
        self.point_count = point_count
        self.shape = shape
        self.level_offsets = np.cumsum([0, *level_sizes])
        self.nodes = np.zeros((self.level_offsets[-1] + 1, len(shape) + 2), np.float32)
        self.order = np.arange(point_count)

    def sort_points(self, positions: Floats) -> None:
        """Recompute ``order`` for ``positions``, by recursive median splits."""

        def split_nodes(node_size: int, min_size: int) -> None:
            split = partial(_split_node, positions, self.shape, self.order, node_size, min_size)
            map_threads(split, range(0, self.point_count, node_size))

        node_size = 1 << (len(self.level_offsets) - 2)
        # The top levels are split one at a time, so that threads can share the nodes of each.
        while node_size > _MAX_SUBTREE_SIZE:
            split_nodes(node_size, min_size=node_size)
            node_size //= 2
        split_nodes(node_size, min_size=_MIN_SPLIT_SIZE)

    def update_nodes(self, positions: Floats) -> None:
        """Recompute the centroid, count and variance of every node, keeping ``order``."""
        update = partial(
            _update_nodes, positions, self.shape, self.order, self.level_offsets, self.nodes
        )
        serial_level = 0
        if self.point_count > 2 << _BLOCK_LEVEL_COUNT:
            block_size = 1 << _BLOCK_LEVEL_COUNT
            serial_level = _BLOCK_LEVEL_COUNT + 1
            map_threads(
                lambda start: update(start, start + block_size, 0, serial_level),
                range(0, self.point_count, block_size),
            )
        update(0, int(self.level_offsets[1]), serial_level, len(self.level_offsets) - 1)


@kernel
def _split_node(
    positions: Floats, shape: Shape, keys: Int64s, size: int, min_size: int, start: int
) -> None:
    """Partition ``keys[start : start + size]`` at the median of its widest axis.

    Repeat for the halves, down to nodes of ``min_size`` points. ``keys`` holds point indices on
    entry and on exit. In between, the high bits of each key hold a coordinate.
    """
    stop = min(start + size, len(keys))
    while size >= min_size:
        for low in range(start, stop - size // 2, size):
            high = min(low + size, stop)
            split_axis = 0
            max_extent = np.float32(-1)
            for axis in range(len(shape)):
                min_value = np.float32(np.inf)
                max_value = np.float32(-np.inf)
                for index in range(low, high, 1 + size // _EXTENT_SAMPLE_SIZE):
                    value = positions[np.uint32(keys[np.uint64(index)]), axis]
                    min_value = min(min_value, value)
                    max_value = max(max_value, value)
                if max_value - min_value > max_extent:
                    split_axis = axis
                    max_extent = max_value - min_value
            for index in range(low, high):
                point = np.uint32(keys[np.uint64(index)])
                keys[np.uint64(index)] = pack_key(positions[point, np.uint64(split_axis)], point)
            partition_keys(keys, low, high, low + size // 2)
        size //= 2
    for index in range(start, stop):
        keys[index] &= INDEX_MASK


@kernel
def _update_nodes(
    positions: Floats,
    shape: Shape,
    order: Int64s,
    level_offsets: Int64s,
    nodes: Floats,
    start: int,
    stop: int,
    start_level: int,
    stop_level: int,
) -> None:
    """Recompute the nodes above the leaves ``start:stop``, in levels ``start_level:stop_level``."""
    dimension_count = len(shape)
    count_column = dimension_count
    variance_column = dimension_count + 1
    for leaf in range(start, min(stop, level_offsets[1]) if start_level == 0 else 0):
        point = np.uint64(order[np.uint64(min(leaf, len(order) - 1))])
        for axis in range(dimension_count):
            nodes[np.uint64(leaf), axis] = positions[point, axis]
        nodes[np.uint64(leaf), count_column] = leaf < len(order)
    for level in range(max(1, start_level), stop_level):
        child_offset = level_offsets[level - 1]
        level_offset = level_offsets[level]
        level_size = level_offsets[level + 1] - level_offset
        for index in range(start >> level, min(-(-stop >> level), level_size)):
            first_child = child_offset + 2 * index
            node = np.uint64(level_offset + index)
            left = np.uint64(first_child)
            right = np.uint64(min(first_child + 1, level_offset - 1))
            right_mask = np.float32(first_child + 1 < level_offset)  # 0 if there is one child
            count = nodes[left, count_column] + right_mask * nodes[right, count_column]
            right_fraction = right_mask * nodes[right, count_column] / count
            squared_distance = np.float32(0)
            for axis in range(dimension_count):
                delta = nodes[right, axis] - nodes[left, axis]
                nodes[node, axis] = nodes[left, axis] + right_fraction * delta
                squared_distance += delta * delta
            left_fraction = np.float32(1) - right_fraction
            nodes[node, count_column] = count
            nodes[node, variance_column] = (
                left_fraction * (nodes[left, variance_column] + right_fraction * squared_distance)
                + right_fraction * nodes[right, variance_column]
            )


@kernel_helper
def append_interaction_list(
    nodes: Floats,
    shape: Shape,
    level_offsets: Int64s,
    box: Floats,
    angle: float,
    frontier: Offsets,
    sources: Offsets,
    end: int,
) -> tuple[int, int]:
    """Append to ``sources[:end]`` the flat offsets of nodes that cover every point exactly once.

    ``box`` is (2, dimensions): the lower and upper corners around the target points. A node is
    accepted if its standard deviation is below ``angle`` times its distance from the box. That
    distance is √(1 + d²), because the Student-t kernel is nearly constant for d < 1.

    ``sources`` needs free capacity for every point, and the scratch array ``frontier`` for twice
    as many. Internal nodes precede leaves. Return the index of the first leaf, and the new end.
    """
    dimension_count = len(shape)
    node_stride = dimension_count + 2
    max_squared_angle = np.float32(angle * angle)
    # A breadth-first traversal, in which the two halves of the frontier alternate.
    read_offset = 0
    write_offset = len(frontier) // 2
    pending_count = 1
    frontier[0] = 0
    for level in range(len(level_offsets) - 2, 0, -1):
        level_offset = level_offsets[level]
        child_count = level_offsets[level] - level_offsets[level - 1]
        next_count = 0
        for pending_index in range(pending_count):
            index = np.int64(frontier[np.uint64(read_offset + pending_index)])
            node = np.uint64(level_offset + index)
            squared_distance = np.float32(1)
            for axis in range(dimension_count):
                centroid = nodes[node, axis]
                delta = max(max(box[0, axis] - centroid, centroid - box[1, axis]), np.float32(0))
                squared_distance += delta * delta
            is_accepted = nodes[node, dimension_count + 1] < max_squared_angle * squared_distance
            # Branch-free: write the node and its children, then advance past those that apply.
            sources[np.uint64(end)] = (level_offset + index) * node_stride
            end += is_accepted
            frontier[np.uint64(write_offset + next_count)] = 2 * index
            frontier[np.uint64(write_offset + next_count + 1)] = 2 * index + 1
            next_count += (1 - is_accepted) * (1 + (2 * index + 1 < child_count))
        read_offset, write_offset = write_offset, read_offset
        pending_count = next_count
    for pending_index in range(pending_count):
        leaf = frontier[np.uint64(read_offset + pending_index)]
        sources[np.uint64(end + pending_index)] = leaf * node_stride
    return end, end + pending_count
