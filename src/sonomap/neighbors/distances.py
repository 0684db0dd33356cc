"""Squared Euclidean distances, computed for one tile of queries and one block of rows at a time.

Each distance is a sum of squared differences in column order. Unlike the matrix-product form it
has no cancellation, is exactly symmetric, and is bitwise independent of batch composition.
"""

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats, Indices
from sonomap.kernels.jit import kernel, kernel_helper
from sonomap.kernels.memory import (
    allocate_aligned,
    create_shape,
    load,
    splat_indexed,
    store_rows,
    zeros,
)
from sonomap.kernels.simd import SIMD_WIDTH, round_up
from sonomap.runtime.threads import map_row_blocks

TILE_SIZE = 4
"""Queries per tile."""
BLOCK_SIZE = 2 * SIMD_WIDTH
"""Matrix rows per block."""
_TILE_SHAPE = create_shape(TILE_SIZE)
_L1_CACHE_ELEMENTS = 4096


def compute_squared_distances(queries: Floats, matrix: Floats) -> Floats:
    """Return the (queries, rows) squared distances between two float32 matrices."""
    # The last query is repeated to fill its tile.
    padded_indices = np.minimum(np.arange(round_up(len(queries), TILE_SIZE)), len(queries) - 1)
    tiles = queries[padded_indices]
    blocks = pack_blocks(matrix)
    output = allocate_aligned((len(tiles), len(blocks) * BLOCK_SIZE))
    tile_count = len(tiles) // TILE_SIZE
    map_row_blocks(_compute_tiles, tile_count, tiles, blocks, output, min_size=32, max_size=64)
    return output[: len(queries), : len(matrix)]


def pack_blocks(matrix: Floats, slot_rows: Indices | None = None) -> Floats:
    """Return ``matrix[slot_rows]`` in the layout (blocks, columns, BLOCK_SIZE).

    A slot whose row is -1 is padding. It holds NaN, which fails every distance comparison.
    """
    if slot_rows is None:
        slot_rows = np.full(round_up(len(matrix), BLOCK_SIZE), -1, np.int32)
        slot_rows[: len(matrix)] = np.arange(len(matrix))
    blocks = allocate_aligned((len(slot_rows) // BLOCK_SIZE, matrix.shape[1], BLOCK_SIZE))
    map_row_blocks(_fill_blocks, len(blocks), matrix, slot_rows, blocks, min_size=64)
    return blocks


@kernel
def _fill_blocks(start: int, stop: int, matrix: Floats, slot_rows: Indices, blocks: Floats) -> None:
    for block in range(start, stop):
        for lane in range(BLOCK_SIZE):
            row = slot_rows[block * BLOCK_SIZE + lane]
            for column in range(matrix.shape[1]):
                blocks[block, column, lane] = matrix[row, column] if row >= 0 else np.nan


@kernel_helper
def compute_tile_distances(
    queries: Floats,
    query_offsets: NDArray[np.int64],
    blocks: Floats,
    block_start: int,
    block_stop: int,
    output: Floats,
    output_offset: int,
) -> None:
    """Compute the squared distances from one tile of queries to ``blocks[block_start:block_stop]``.

    ``query_offsets`` has ``TILE_SIZE`` flat offsets into ``queries``. The results go to
    consecutive rows of the 2-D ``output``, from the flat offset ``output_offset``.
    """
    column_count = blocks.shape[1]
    output_stride = output.shape[1]
    for block in range(block_start, block_stop):
        lower_sums = upper_sums = zeros(_TILE_SHAPE)
        for column in range(column_count):
            coordinates = splat_indexed(queries, column, query_offsets, 0, _TILE_SHAPE)
            offset = (block * column_count + column) * BLOCK_SIZE
            lower_differences = coordinates - load(blocks, offset)
            upper_differences = coordinates - load(blocks, offset + SIMD_WIDTH)
            lower_sums += lower_differences * lower_differences
            upper_sums += upper_differences * upper_differences
        block_offset = output_offset + (block - block_start) * BLOCK_SIZE
        store_rows(output, block_offset, output_stride, lower_sums)
        store_rows(output, block_offset + SIMD_WIDTH, output_stride, upper_sums)


@kernel
def _compute_tiles(start: int, stop: int, queries: Floats, blocks: Floats, output: Floats) -> None:
    """Compute the squared distances from tiles ``start:stop`` of ``queries`` to every block."""
    blocks_per_pass = max(1, _L1_CACHE_ELEMENTS // blocks.shape[1] // BLOCK_SIZE)
    query_offsets = np.empty(TILE_SIZE, np.int64)
    for block_start in range(0, len(blocks), blocks_per_pass):
        block_stop = min(block_start + blocks_per_pass, len(blocks))
        for tile in range(start, stop):
            output_offset = tile * TILE_SIZE * output.shape[1] + block_start * BLOCK_SIZE
            for tile_row in range(TILE_SIZE):
                query_offsets[tile_row] = (tile * TILE_SIZE + tile_row) * blocks.shape[1]
            compute_tile_distances(
                queries, query_offsets, blocks, block_start, block_stop, output, output_offset
            )
