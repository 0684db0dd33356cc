"""An inverted-file index: rows grouped by k-means cell, in blocks that never span two cells."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

BLOCK_SIZE = 128
COLUMN_CHUNK = 64
MAX_BATCH_ELEMENTS = 1 << 27

_CELL_SIZE = 512
_MAX_CELL_COUNT = 8192  # bounds the cost of k-means, which is rows × cells
_KMEANS_ROUNDS = 4
_FLOAT16_LIMIT = 6e4


@dataclass(frozen=True)
class BlockIndex:
    """The rows of a matrix in slots. Each cell is padded with empty slots to whole blocks."""

    slot_rows: Tensor
    """(slots,) int64: the row in each slot, or -1."""
    points: Tensor
    """(slots, padded columns) float32."""
    half_points: Tensor
    """``points`` as float16."""
    half_norms: Tensor
    """(slots,) float32: ‖x‖²/2 of ``half_points``, or infinity for an empty slot."""
    block_centroids: Tensor
    """(blocks, padded columns) float64."""

    @classmethod
    def build(cls, matrix: Tensor) -> Self:
        """Index a float32 (rows, columns) matrix whose typical values are centered and near 1."""
        row_count, column_count = matrix.shape
        order, cell_sizes = _partition_rows(matrix)
        padded_sizes = (cell_sizes + BLOCK_SIZE - 1) // BLOCK_SIZE * BLOCK_SIZE
        padding = padded_sizes - cell_sizes
        shifts = (padding.cumsum(0) - padding).repeat_interleave(cell_sizes)
        slots = torch.arange(row_count, device=matrix.device) + shifts

        slot_count = int(padded_sizes.sum())
        slot_rows = order.new_full((slot_count,), -1)
        slot_rows[slots] = order
        points = matrix.new_zeros((slot_count, column_count + -column_count % COLUMN_CHUNK))
        points[slots, :column_count] = matrix[order]

        half_points = points.clamp(-_FLOAT16_LIMIT, _FLOAT16_LIMIT).half()
        norms = torch.linalg.vector_norm(half_points, dim=1, dtype=torch.float32)
        half_norms = torch.where(slot_rows >= 0, norms.square() / 2, torch.inf)

        block_sums = points.view(-1, BLOCK_SIZE, points.shape[1]).sum(1, dtype=torch.float64)
        block_sizes = (slot_rows >= 0).view(-1, BLOCK_SIZE).sum(1, keepdim=True)
        return cls(slot_rows, points, half_points, half_norms, block_sums / block_sizes)

    @property
    def block_count(self) -> int:
        return len(self.block_centroids)

    def compute_block_distances(self, blocks: Tensor) -> Tensor:
        """Return the (len(blocks), block_count) distances between block centroids."""
        return torch.cdist(self.block_centroids[blocks], self.block_centroids)


def _partition_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Return the rows sorted by k-means cell, and the size of each cell that is not empty."""
    cell_count = min(max(1, len(matrix) // _CELL_SIZE), _MAX_CELL_COUNT)
    generator = torch.Generator(matrix.device).manual_seed(0)
    shuffled_rows = torch.randperm(len(matrix), generator=generator, device=matrix.device)
    centroids = matrix[shuffled_rows[:cell_count]]
    for _ in range(_KMEANS_ROUNDS):
        half_norms = centroids.square().sum(1) / 2
        batches = matrix.split(MAX_BATCH_ELEMENTS // cell_count)
        cells = torch.cat(
            [torch.addmm(half_norms, batch, centroids.T, alpha=-1).argmin(1) for batch in batches]
        )
        sorted_cells, order = cells.sort(stable=True)
        cell_sizes = sorted_cells.unique_consecutive(return_counts=True)[1]
        # Unlike atomic additions, a segmented mean is the same on every run.
        centroids = torch.segment_reduce(matrix[order], "mean", lengths=cell_sizes)
    return order, cell_sizes
