"""Exhaustive k-nearest-neighbor search, over all rows or over selected cells of rows."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats, Indices
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import load
from sonomap.kernels.select import pack_key, partition_keys, unpack_keys, unpack_value
from sonomap.kernels.simd import SIMD_WIDTH, mask_less_equal, trailing_zeros
from sonomap.neighbors.distances import BLOCK_SIZE, TILE_SIZE, compute_tile_distances, pack_blocks
from sonomap.runtime.threads import map_row_blocks

_CONSECUTIVE_CELL_SIZE = 128
_BLOCKS_PER_BATCH = 8  # whose distances are computed before any is filtered
_MIN_TASK_COST = 50_000  # cheaper work does not pay for a thread
_NO_NEIGHBOR_KEY = 0x7F800000_7FFFFFFF  # an infinite distance and the largest index

type ExclusionTags = tuple[Indices, Indices]
"""An integer for each query and for each row. A query skips the rows whose tag equals its own."""


def create_self_exclusion(row_count: int) -> ExclusionTags:
    """Return the tags with which query i skips only row i."""
    rows = np.arange(row_count, dtype=np.int32)
    return rows, rows


@dataclass(frozen=True)
class Cells:
    """A partition of rows, in which cell c contains ``order[starts[c]:starts[c + 1]]``."""

    order: Indices
    starts: NDArray[np.int64]
    centroids: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """Shape (cells, columns). Only pruning needs them."""

    @classmethod
    def from_consecutive_rows(cls, row_count: int) -> Self:
        starts = np.append(np.arange(0, row_count, _CONSECUTIVE_CELL_SIZE), row_count)
        return cls(np.arange(row_count, dtype=np.int32), starts)

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def __len__(self) -> int:
        return len(self.starts) - 1


def scan_all_rows(
    queries: Floats, matrix: Floats, k: int, tags: ExclusionTags | None = None
) -> tuple[Floats, Indices]:
    """Return the result of ``scan_cells`` when every cell is probed."""
    query_groups = Cells.from_consecutive_rows(len(queries))
    cells = Cells.from_consecutive_rows(len(matrix))
    # In sorted data, an unshuffled order would replace the best k at every step.
    probes = np.random.default_rng(0).permutation(len(cells)).astype(np.int32)[np.newaxis]
    return scan_cells(queries, query_groups, matrix, cells, probes, k, tags)


def scan_cells(
    queries: Floats,
    query_groups: Cells,
    matrix: Floats,
    cells: Cells,
    probes: Indices,
    k: int,
    tags: ExclusionTags | None = None,
    pruning_ratio: float = np.inf,
) -> tuple[Floats, Indices]:
    """Return the (queries, k) squared distances and indices of the nearest rows, nearest first.

    The queries of group g search the cells ``probes[g]``. A single row of ``probes`` applies to
    every group. A query skips a cell if its squared distance to the centroid exceeds
    ``pruning_ratio`` times its current kth squared distance. With a finite ratio, ``queries`` and
    ``query_groups`` must be ``matrix`` and ``cells``.
    """
    if tags is None:
        tags = (np.full(len(queries), -1, np.int32), np.zeros(len(matrix), np.int32))
    query_tags, row_tags = tags

    # Each cell is padded to whole blocks.
    block_counts = -(-cells.sizes // BLOCK_SIZE)
    block_starts = np.append(0, np.cumsum(block_counts))
    slot_rows = np.full(block_starts[-1] * BLOCK_SIZE, -1, np.int32)
    padding_before = np.repeat(block_starts[:-1] * BLOCK_SIZE - cells.starts[:-1], cells.sizes)
    slot_rows[np.arange(len(matrix)) + padding_before] = cells.order

    keys = np.empty((len(queries), k), np.int64)
    group_cost = _CONSECUTIVE_CELL_SIZE * probes.shape[1] * (matrix.shape[1] + k)
    map_row_blocks(
        _scan_groups,
        len(query_groups),
        queries,
        query_groups.order,
        query_groups.starts,
        pack_blocks(matrix, slot_rows),
        block_starts,
        slot_rows,
        row_tags[slot_rows],
        cells.centroids,
        float(pruning_ratio),
        probes,
        query_tags,
        keys,
        min_size=max(1, _MIN_TASK_COST // group_cost),
        max_size=16,
    )
    map_row_blocks(lambda start, stop: keys[start:stop].sort(axis=1), len(keys), min_size=4096)
    return unpack_keys(keys)


@kernel
def _scan_groups(
    start: int,
    stop: int,
    queries: Floats,
    query_order: Indices,
    group_starts: NDArray[np.int64],
    blocks: Floats,
    block_starts: NDArray[np.int64],
    slot_rows: Indices,
    slot_tags: Indices,
    centroids: Floats,
    pruning_ratio: float,
    probes: Indices,
    query_tags: Indices,
    nearest_keys: NDArray[np.int64],
) -> None:
    """Fill the unsorted (queries, k) ``nearest_keys`` for the query groups ``start:stop``.

    Cell c occupies ``blocks[block_starts[c]:block_starts[c + 1]]``. A slot is one lane of a block,
    and has an entry in ``slot_rows`` and ``slot_tags``. Each query appends the rows within its
    threshold to a buffer. Above 2k entries, the best k are kept and the threshold is lowered.
    """
    k = nearest_keys.shape[1]
    column_count = queries.shape[1]
    probe_count = probes.shape[1]
    capacity = 2 * k + SIMD_WIDTH
    distances = np.empty((TILE_SIZE, _BLOCKS_PER_BATCH * BLOCK_SIZE), np.float32)
    offsets = np.empty(TILE_SIZE, np.int64)
    zero = np.int64(0)  # a literal 0 would compile the helper for another signature
    for group in range(start, stop):
        group_start = group_starts[group]
        group_size = group_starts[group + 1] - group_start
        active_queries = np.empty(group_size, np.int64)
        # From the centroids of the next TILE_SIZE probes to each query.
        centroid_distances = np.zeros((TILE_SIZE, group_size + BLOCK_SIZE), np.float32)
        candidates = np.empty(group_size * capacity, np.int64)
        counts = np.empty(group_size, np.int64)
        thresholds = np.empty(group_size, np.float32)
        for query in range(group_size):
            counts[query] = 0
            thresholds[query] = np.inf

        for probe in range(probe_count):
            cell = probes[group % len(probes), probe]
            if pruning_ratio < np.inf and probe % TILE_SIZE == 0:
                for tile_row in range(TILE_SIZE):
                    next_cell = probes[group, min(probe + tile_row, probe_count - 1)]
                    offsets[tile_row] = next_cell * column_count
                block_start = block_starts[group]
                block_stop = block_starts[group + 1]
                compute_tile_distances(
                    centroids, offsets, blocks, block_start, block_stop, centroid_distances, zero
                )
            active_count = 0
            for query in range(group_size):  # branchless compaction
                active_queries[active_count] = query
                centroid_distance = centroid_distances[probe % TILE_SIZE, query]
                active_count += not centroid_distance > pruning_ratio * thresholds[query]

            for block_start in range(block_starts[cell], block_starts[cell + 1], _BLOCKS_PER_BATCH):
                block_stop = min(block_start + _BLOCKS_PER_BATCH, block_starts[cell + 1])
                for active_index in range(active_count):
                    if active_index % TILE_SIZE == 0:
                        for tile_row in range(TILE_SIZE):
                            query = active_queries[min(active_index + tile_row, active_count - 1)]
                            offsets[tile_row] = query_order[group_start + query] * column_count
                        compute_tile_distances(
                            queries, offsets, blocks, block_start, block_stop, distances, zero
                        )
                    query = active_queries[active_index]
                    query_tag = query_tags[query_order[group_start + query]]
                    count = counts[query]
                    threshold = thresholds[query]
                    tile_row = active_index % TILE_SIZE
                    row_offset = tile_row * _BLOCKS_PER_BATCH * BLOCK_SIZE
                    base = query * capacity
                    for offset in range(0, (block_stop - block_start) * BLOCK_SIZE, SIMD_WIDTH):
                        mask = mask_less_equal(load(distances, row_offset + offset), threshold)
                        while mask:
                            lane = offset + trailing_zeros(mask)
                            mask &= mask - 1
                            slot = np.uint64(block_start * BLOCK_SIZE + lane)
                            key = pack_key(distances[tile_row, np.uint64(lane)], slot_rows[slot])
                            candidates[np.uint64(base + count)] = key
                            count += slot_tags[slot] != query_tag  # branchless exclusion
                        if count > 2 * k:
                            partition_keys(candidates, base, base + count, base + k - 1)
                            count = k
                            threshold = unpack_value(candidates[base + k - 1])
                    counts[query] = count
                    thresholds[query] = threshold

        for query in range(group_size):
            count = counts[query]
            base = query * capacity
            if count > k:
                partition_keys(candidates, base, base + count, base + k - 1)
            for rank in range(k):
                key = candidates[base + rank] if rank < count else _NO_NEIGHBOR_KEY
                nearest_keys[query_order[group_start + query], rank] = key
