"""Repulsion in two dimensions from one convolution.

With φ(y) = Σ_j 1 / (1 + ‖y − y_j‖²), the normalizer Z is Σ_i φ(y_i) − N and the repulsion is −½∇φ.
Points are spread on a mesh with cubic B-splines, the mesh is convolved with the kernel, and φ and
its gradient are read back with the same splines (smooth particle-mesh Ewald: Essmann, 1995).
"""

import torch
import triton
from torch import Tensor

from sonomap.embed.tsne.gpu import kernels

_MARGIN_NODES = 4
# (nodes a side, spacing), narrowest first. There are few sizes, because cuFFT plans each anew. A
# collapsed map lies within the kernel's peak, whose curvature needs the finer spacings.
_GEOMETRIES = (
    (128, 1 / 16),
    (256, 1 / 8),
    *((node_count, 1 / 3) for node_count in (256, 512, 768, 1024, 1536, 2048, 3072)),
)
_REPLICATED_NODES = 1 << 20
_BLOCK_SIZE = 32


def _choose_geometry(width: float) -> tuple[int, float]:
    for node_count, spacing in _GEOMETRIES:
        if spacing * (node_count - 2 * _MARGIN_NODES) >= width:
            return node_count, spacing
    while spacing * (node_count - 2 * _MARGIN_NODES) < width:
        spacing *= 1.25
    return node_count, spacing


class Mesh:
    """A square mesh that follows the extent of a map on ``device``."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._center = (0.0, 0.0)
        self._node_count = 0
        self._spacing = 0.0

    def cover(self, center: tuple[float, float], width: float) -> None:
        """Cover a square. Points outside it count as lying on its edge."""
        self._center = center
        node_count, spacing = _choose_geometry(width)
        if (node_count, spacing) == (self._node_count, self._spacing):
            return
        self._node_count = node_count
        self._spacing = spacing
        replica_count = max(1, _REPLICATED_NODES // node_count**2)
        self._charges = torch.empty(
            (replica_count, node_count, node_count), dtype=torch.int64, device=self._device
        )
        # Twice as wide, so that the circular convolution does not wrap around.
        self._padded = torch.zeros((2 * node_count, 2 * node_count), device=self._device)
        self._interior = self._padded[:node_count, :node_count]
        self._spectrum = self._compute_kernel_spectrum()

    def compute_repulsion(self, positions: Tensor, repulsion: Tensor) -> Tensor:
        """Write Σ_j w_ij² (y_i − y_j) to the (rows, 2) ``repulsion``, and return Z."""
        row_count = len(positions)
        grid = (triton.cdiv(row_count, _BLOCK_SIZE),)
        geometry = (row_count, *self._center, self._spacing, self._node_count)
        replica_count = len(self._charges)
        self._charges.zero_()
        kernels.spread_charges[grid](
            positions, self._charges, *geometry, replica_count, BLOCK_SIZE=_BLOCK_SIZE
        )
        self._interior.copy_(self._charges.sum(0) if replica_count > 1 else self._charges[0])
        spectrum = torch.fft.rfft2(self._padded).mul_(self._spectrum)
        field = torch.fft.irfft2(spectrum, self._padded.shape, norm="forward").contiguous()
        potentials = positions.new_empty(row_count)
        kernels.interpolate_field[grid](
            positions, field, repulsion, potentials, *geometry, BLOCK_SIZE=_BLOCK_SIZE
        )
        return potentials.sum()

    def _compute_kernel_spectrum(self) -> Tensor:
        """Transform the kernel, and divide by the splines' response and by every scale factor."""
        size = 2 * self._node_count
        frequencies = torch.fft.fftfreq(size, device=self._device)
        squared_offsets = (frequencies * size * self._spacing).square()
        spectrum = torch.fft.rfft2(1 / (1 + squared_offsets[:, None] + squared_offsets)).real
        response = ((2 + torch.cos(2 * torch.pi * frequencies)) / 3).square()
        scale = kernels.CHARGE_SCALE.value * size**2
        return spectrum / (response[:, None] * response[: self._node_count + 1] * scale)
