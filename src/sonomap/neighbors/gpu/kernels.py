"""Triton kernels of the neighbor search.

Points are stored in slots, and slots in blocks of ``BLOCK_SIZE``. Rows of ``points`` are padded
with zeros to ``COLUMN_COUNT``, which is a multiple of ``COLUMN_CHUNK``.
"""

import triton
import triton.language as tl


@triton.jit(do_not_specialize=["probe_count"])
def find_bin_minima(
    points: tl.tensor,
    half_norms: tl.tensor,
    query_slots: tl.tensor,
    probes: tl.tensor,
    minima: tl.tensor,
    probe_count: int,
    step_mask: int,
    COLUMN_COUNT: tl.constexpr,
    COLUMN_CHUNK: tl.constexpr,
    BLOCK_SIZE: tl.constexpr,
    EXACT: tl.constexpr,
) -> None:
    """Find each query's nearest candidate in each bin, without storing a distance matrix.

    Program (b, q) compares query block q with the blocks ``probes[q, b::bin_block_count]``. Each
    lane of those blocks is one bin. A minimum is the bit pattern of half the squared distance, with
    the loop step in the bits of ``step_mask``, so the loop needs no reduction across lanes.

    With ``EXACT``, points are float32 and distances are sums of squared differences. Otherwise they
    are float16, and distances come from a matrix product on tensor cores. ``half_norms`` is ‖x‖²/2
    for the product, 0 with ``EXACT``, and infinity for an empty slot.
    """
    bin_block = tl.program_id(0)
    bin_block_count = tl.num_programs(0)
    query_block = tl.program_id(1)
    lanes = tl.arange(0, BLOCK_SIZE)
    chunk_columns = tl.arange(0, COLUMN_CHUNK)
    query_indices = query_block * BLOCK_SIZE + lanes
    queries = tl.load(query_slots + query_indices)
    query_norms = tl.load(half_norms + queries)
    query_rows = points + queries * COLUMN_COUNT

    best = tl.full((BLOCK_SIZE, BLOCK_SIZE), 0x7FFFFFFF, tl.int32)
    for step in range(tl.cdiv(probe_count - bin_block, bin_block_count)):
        probe_index = query_block * probe_count + step * bin_block_count + bin_block
        candidates = tl.load(probes + probe_index) * BLOCK_SIZE + lanes
        candidate_rows = points + candidates * COLUMN_COUNT
        products = tl.zeros((BLOCK_SIZE, BLOCK_SIZE), tl.float32)
        if EXACT:
            for column in range(COLUMN_COUNT):
                query_values = tl.load(query_rows + column)
                differences = query_values[:, None] - tl.load(candidate_rows + column)[None, :]
                products += differences * differences
            products *= -0.5
        else:
            for offset in range(0, COLUMN_COUNT, COLUMN_CHUNK):
                query_tile = tl.load(query_rows[:, None] + offset + chunk_columns[None, :])
                candidate_tile = tl.load(candidate_rows[None, :] + offset + chunk_columns[:, None])
                products = tl.dot(query_tile, candidate_tile, products)
        halves = query_norms[:, None] + tl.load(half_norms + candidates)[None, :] - products
        best = tl.minimum(best, (halves.to(tl.int32, bitcast=True) & ~step_mask) | step)

    row_offsets = query_indices.to(tl.int64) * bin_block_count * BLOCK_SIZE
    tl.store(minima + row_offsets[:, None] + bin_block * BLOCK_SIZE + lanes[None, :], best)


@triton.jit
def compute_squared_distances(
    points: tl.tensor,
    query_slots: tl.tensor,
    candidate_slots: tl.tensor,
    squared_distances: tl.tensor,
    candidate_count: int,
    COLUMN_COUNT: tl.constexpr,
    COLUMN_CHUNK: tl.constexpr,
    TILE_SIZE: tl.constexpr,
) -> None:
    """Sum squared float32 differences between each query and its own ``candidate_count`` slots."""
    query_index = tl.program_id(0)
    ranks = tl.program_id(1) * TILE_SIZE + tl.arange(0, TILE_SIZE)
    in_range = ranks < candidate_count
    offsets = query_index.to(tl.int64) * candidate_count + ranks
    query_row = points + tl.load(query_slots + query_index) * COLUMN_COUNT
    candidate_rows = points + tl.load(candidate_slots + offsets, in_range, 0) * COLUMN_COUNT

    squares = tl.zeros((TILE_SIZE, COLUMN_CHUNK), tl.float32)
    for offset in range(0, COLUMN_COUNT, COLUMN_CHUNK):
        columns = offset + tl.arange(0, COLUMN_CHUNK)
        candidate_tile = tl.load(candidate_rows[:, None] + columns[None, :])
        differences = candidate_tile - tl.load(query_row + columns)[None, :]
        squares += differences * differences
    tl.store(squared_distances + offsets, tl.sum(squares, 1), in_range)
