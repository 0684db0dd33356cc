"""Gradient descent with all of its state on the device."""

import torch
import triton
from torch import Tensor

from sonomap.dataset import Floats
from sonomap.embed.tsne.gpu import kernels
from sonomap.embed.tsne.gpu.affinities import DeviceAffinities
from sonomap.embed.tsne.gpu.mesh import Mesh
from sonomap.embed.tsne.schedule import Step

_MESH_UPDATE_INTERVAL = 5  # steps between synchronizations with the host
_EDGE_BLOCK_SIZE = 8
_EDGE_LANE_COUNT = 32
_UPDATE_BLOCK_SIZE = 1024


class GpuOptimizer:
    """The ``Optimizer`` for (rows, 2) maps. A fixed input gives the same map on every run."""

    def __init__(self, affinities: DeviceAffinities, initial_positions: Floats) -> None:
        device = affinities.probabilities.device
        self._affinities = affinities
        self._positions = torch.tensor(initial_positions, dtype=torch.float32, device=device)
        self._positions = self._positions.contiguous()
        self._velocities = torch.zeros_like(self._positions)
        self._gains = torch.ones_like(self._positions)
        self._gradients = torch.zeros_like(self._positions)
        self._repulsion = torch.empty_like(self._positions)
        self._mesh = Mesh(device)
        self._step_count = 0

    def apply_step(self, step: Step) -> None:
        value_count = self._positions.numel()
        with torch.cuda.device_of(self._positions):
            if self._step_count % _MESH_UPDATE_INTERVAL == 0:
                self._mesh.cover(*self._measure_extent())
            self._step_count += 1
            self._sum_edge_terms(self._gradients, divergence=False)
            normalizer = self._mesh.compute_repulsion(self._positions, self._repulsion)
            kernels.update_positions[(triton.cdiv(value_count, _UPDATE_BLOCK_SIZE),)](
                self._positions,
                self._velocities,
                self._gains,
                self._gradients,
                self._repulsion,
                normalizer,
                value_count,
                *step,
                BLOCK_SIZE=_UPDATE_BLOCK_SIZE,
            )

    def get_positions(self) -> Floats:
        return self._positions.cpu().numpy()

    def compute_gradient_norm(self) -> float:
        return 4 * float(self._gradients.norm())

    def compute_divergence(self) -> float:
        terms = torch.empty_like(self._positions)
        with torch.cuda.device_of(self._positions):
            self._sum_edge_terms(terms, divergence=True)
            # A mesh of its own, so that a callback does not change the map.
            mesh = Mesh(self._positions.device)
            mesh.cover(*self._measure_extent())
            normalizer = mesh.compute_repulsion(self._positions, self._repulsion)
        return float(terms.sum() + normalizer.clamp(min=1e-12).log())

    def _measure_extent(self) -> tuple[tuple[float, float], float]:
        """Return the center and width of a square that holds the map until the next update."""
        lookahead = 1.5 * _MESH_UPDATE_INTERVAL
        predicted = torch.add(self._positions, self._velocities, alpha=lookahead)
        coordinates = torch.cat([self._positions, predicted]).T.contiguous()
        (min_x, min_y), (max_x, max_y) = torch.stack(coordinates.aminmax(dim=1)).tolist()
        center = ((min_x + max_x) / 2, (min_y + max_y) / 2)
        return center, 1.05 * max(max_x - min_x, max_y - min_y) + 6

    def _sum_edge_terms(self, output: Tensor, *, divergence: bool) -> None:
        row_count = len(self._positions)
        kernels.sum_edge_terms[(triton.cdiv(row_count, _EDGE_BLOCK_SIZE),)](
            self._positions,
            *self._affinities,
            output,
            row_count,
            DIVERGENCE=divergence,
            BLOCK_SIZE=_EDGE_BLOCK_SIZE,
            LANE_COUNT=_EDGE_LANE_COUNT,
        )
