"""The search: rank candidates in float16 on tensor cores, then rerank the best in float32.

As on the CPU, the number of blocks to probe comes from the exact neighbors of a sample.
"""

from typing import NamedTuple, Self

import torch
import triton
from torch import Tensor

from sonomap.dataset import Floats
from sonomap.neighbors import Neighbors
from sonomap.neighbors.gpu import kernels
from sonomap.neighbors.gpu.index import BLOCK_SIZE, COLUMN_CHUNK, MAX_BATCH_ELEMENTS, BlockIndex

_SAMPLE_BLOCK_COUNT = 4
_SPARE_CANDIDATES = 8  # reranked beyond k, because rounding swaps near ties
_BINS_PER_NEIGHBOR = 64  # two neighbors in one bin hide each other, which loses under 1 in 128
_MAX_RELATIVE_ERROR = 0.02  # of a float16 squared distance, relative to the row's largest
_RERANK_TILE_SIZE = 32


class DeviceNeighbors(NamedTuple):
    """``Neighbors`` as tensors."""

    indices: Tensor
    distances: Tensor
    order: Tensor

    @classmethod
    def from_host(cls, neighbors: Neighbors, device: str) -> Self:
        order = range(len(neighbors.indices)) if neighbors.order is None else neighbors.order
        return cls(
            torch.tensor(neighbors.indices, dtype=torch.int32, device=device),
            torch.tensor(neighbors.distances, dtype=torch.float32, device=device),
            torch.tensor(order, dtype=torch.int64, device=device),
        )

    def to_host(self, k: int | None = None) -> Neighbors:
        """Copy the first ``k`` neighbors of each row, or all of them."""
        return Neighbors(
            self.indices[:, :k].contiguous().cpu().numpy(),
            self.distances[:, :k].contiguous().cpu().numpy(),
            self.order.int().cpu().numpy(),
        )


class _BatchResult(NamedTuple):
    slots: Tensor
    squared_distances: Tensor
    is_reliable: Tensor
    """False for a query with fewer than k candidates, or whose ranking lost precision."""


def find_neighbors(matrix: Floats, k: int, recall: float, device: str) -> DeviceNeighbors:
    """Find each row's nearest other rows by Euclidean distance.

    Parameters
    ----------
    matrix : (rows, columns) float32 array
        Centered, with typical values near 1, as ``Scaling.uniform`` leaves it. Other scales give
        the same result more slowly.
    k : int
        The number of neighbors, less than the number of rows.
    recall : float
        The fraction of the true neighbors to find.
    device : str
        A PyTorch device.
    """
    data = torch.from_numpy(matrix).to(device)
    with torch.cuda.device_of(data):
        index = BlockIndex.build(data)
        del data
        slots, squared_distances = _search_all_slots(index, k, recall)
    is_filled = index.slot_rows >= 0
    order = index.slot_rows[is_filled]
    row_slots = is_filled.nonzero()[:, 0][order.argsort()]
    indices = index.slot_rows.int()[slots[row_slots]]
    return DeviceNeighbors(indices, squared_distances[row_slots].sqrt_(), order)


def _search_all_slots(index: BlockIndex, k: int, recall: float) -> tuple[Tensor, Tensor]:
    """Return the (slots, k) neighbor slots and squared distances."""
    probe_count = _choose_probe_count(index, k, recall)
    slots = index.slot_rows.new_empty((len(index.points), k), dtype=torch.int32)
    squared_distances = index.points.new_empty(slots.shape)
    needs_retry = index.slot_rows >= 0
    lanes = torch.arange(BLOCK_SIZE, device=slots.device)
    row_width = max(_get_bin_block_count(k) * BLOCK_SIZE, index.block_count // BLOCK_SIZE)
    batch_block_count = max(1, MAX_BATCH_ELEMENTS // (row_width * BLOCK_SIZE))

    # Each pass repeats only the blocks in which the pass before was not reliable.
    for exact, pass_probe_count in (
        (False, probe_count),
        (True, probe_count),
        (True, index.block_count),
    ):
        pending_blocks = needs_retry.view(-1, BLOCK_SIZE).any(1).nonzero()[:, 0]
        if not len(pending_blocks):
            break
        for blocks in pending_blocks.split(batch_block_count):
            block_distances = index.compute_block_distances(blocks).float()
            probes = block_distances.topk(pass_probe_count, largest=False).indices
            query_slots = (blocks[:, None] * BLOCK_SIZE + lanes).flatten()
            result = _search_batch(index, query_slots, probes, k, exact=exact)
            slots[query_slots] = result.slots.int()
            squared_distances[query_slots] = result.squared_distances
            needs_retry[query_slots] &= ~result.is_reliable
    return slots, squared_distances


def _choose_probe_count(index: BlockIndex, k: int, recall: float) -> int:
    """Return how many of the nearest blocks hold enough of a sample's exact neighbors."""
    if index.block_count <= _get_bin_block_count(k):
        return index.block_count
    filled_slots = (index.slot_rows >= 0).nonzero()[:, 0]
    sample_size = _SAMPLE_BLOCK_COUNT * BLOCK_SIZE
    sample_indices = torch.arange(sample_size, device=filled_slots.device)
    sample_slots = filled_slots[sample_indices * len(filled_slots) // sample_size]
    all_blocks = torch.arange(index.block_count, device=filled_slots.device)
    probes = all_blocks.repeat(_SAMPLE_BLOCK_COUNT, 1)
    neighbor_slots = _search_batch(index, sample_slots, probes, k, exact=True).slots

    block_ranks = index.compute_block_distances(sample_slots // BLOCK_SIZE).argsort(1).argsort(1)
    neighbor_ranks = block_ranks.gather(1, neighbor_slots // BLOCK_SIZE)
    # Half of the allowed misses are left to bin collisions.
    required_rank = int(neighbor_ranks.float().quantile(1 - (1 - recall) / 2))
    return min(max(required_rank + 2, _get_bin_block_count(k)), index.block_count)


def _get_bin_block_count(k: int) -> int:
    return triton.cdiv(_BINS_PER_NEIGHBOR * (k + _SPARE_CANDIDATES), BLOCK_SIZE)


def _search_batch(
    index: BlockIndex, query_slots: Tensor, probes: Tensor, k: int, *, exact: bool
) -> _BatchResult:
    """Search whole blocks of queries. Block q looks in the blocks ``probes[q]``."""
    candidates, estimates = _select_candidates(index, query_slots, probes, k, exact=exact)
    candidate_count = candidates.shape[1]
    squared_distances = torch.empty_like(estimates)
    grid = (len(query_slots), triton.cdiv(candidate_count, _RERANK_TILE_SIZE))
    kernels.compute_squared_distances[grid](
        index.points,
        query_slots,
        candidates,
        squared_distances,
        candidate_count,
        COLUMN_COUNT=index.points.shape[1],
        COLUMN_CHUNK=COLUMN_CHUNK,
        TILE_SIZE=_RERANK_TILE_SIZE,
    )
    is_empty = index.slot_rows[candidates] < 0
    max_error = (estimates - squared_distances).abs_().masked_fill_(is_empty, 0).amax(1)
    squared_distances.masked_fill_(is_empty | (candidates == query_slots[:, None]), torch.inf)
    squared_distances, ranks = squared_distances.sort(dim=1, stable=True)

    radius = squared_distances[:, k - 1]
    is_reliable = radius.isfinite()
    if not exact:
        is_reliable &= max_error <= _MAX_RELATIVE_ERROR * radius
    return _BatchResult(candidates.gather(1, ranks[:, :k]), squared_distances[:, :k], is_reliable)


def _select_candidates(
    index: BlockIndex, query_slots: Tensor, probes: Tensor, k: int, *, exact: bool
) -> tuple[Tensor, Tensor]:
    """Return each query's best candidate slots, with their estimated squared distances."""
    query_block_count, probe_count = probes.shape
    bin_block_count = min(_get_bin_block_count(k), probe_count)
    step_mask = triton.next_power_of_2(triton.cdiv(probe_count, bin_block_count) + 2) - 1
    minima = probes.new_empty((len(query_slots), bin_block_count * BLOCK_SIZE), dtype=torch.int32)
    half_norms = index.half_norms
    if exact:
        half_norms = torch.where(half_norms.isinf(), half_norms, 0)
    kernels.find_bin_minima[(bin_block_count, query_block_count)](
        index.points if exact else index.half_points,
        half_norms,
        query_slots,
        probes,
        minima,
        probe_count,
        step_mask,
        COLUMN_COUNT=index.points.shape[1],
        COLUMN_CHUNK=COLUMN_CHUNK,
        BLOCK_SIZE=BLOCK_SIZE,
        EXACT=exact,
        num_warps=8,
        num_stages=2,
    )
    candidate_count = min(k + 1 + _SPARE_CANDIDATES, minima.shape[1])
    packed, bins = minima.topk(candidate_count, largest=False, sorted=False)
    probe_indices = (packed & step_mask) * bin_block_count + bins // BLOCK_SIZE
    blocks = probes.gather(1, probe_indices.view(query_block_count, -1)).view_as(bins)
    estimates = 2 * (packed & ~step_mask).view(torch.float32)
    return blocks * BLOCK_SIZE + bins % BLOCK_SIZE, estimates
