"""Gradient descent with momentum and an adaptive gain for each coordinate (Jacobs, 1988)."""

from typing import Protocol

import numpy as np

from sonomap.dataset import Floats
from sonomap.embed.tsne.affinities import Affinities
from sonomap.embed.tsne.forces import ForceEvaluator
from sonomap.embed.tsne.schedule import (
    GAIN_DECAY,
    GRADIENT_FACTOR,
    MAX_DISPLACEMENT,
    MIN_GAIN,
    Step,
)
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import create_shape, load, store, zeros
from sonomap.kernels.simd import SIMD_WIDTH, less, maximum, minimum, reduce_add

_ONE_ROW = create_shape(1)


class Optimizer(Protocol):
    """The state of a gradient descent, on the CPU or on a GPU."""

    def apply_step(self, step: Step) -> None:
        """Update every position once."""

    def get_positions(self) -> Floats:
        """Return the (rows, dimensions) map. The next step may overwrite it."""

    def compute_gradient_norm(self) -> float:
        """Return the Euclidean norm of the last step's gradient."""

    def compute_divergence(self) -> float:
        """Return KL(P‖Q) at the current positions, in nats."""


class CpuOptimizer:
    """The ``Optimizer`` for any number of dimensions. See ``ForceEvaluator`` for ``angle``."""

    def __init__(self, affinities: Affinities, initial_positions: Floats, angle: float) -> None:
        self._row_count, dimension_count = initial_positions.shape
        self._forces = ForceEvaluator(affinities, dimension_count, angle)
        self._positions = np.zeros_like(self._forces.attraction)
        self._positions[: self._row_count] = initial_positions
        self._velocities = np.zeros_like(self._positions)
        self._gains = np.ones_like(self._positions)
        self._gradient_norm = 0.0
        self._forces.update(self._positions)

    def apply_step(self, step: Step) -> None:
        self._gradient_norm = _update_positions(
            self._positions,
            self._velocities,
            self._gains,
            self._forces.attraction,
            self._forces.repulsion,
            self._forces.compute_normalizer(),
            *step,
        )
        self._forces.update(self._positions)

    def get_positions(self) -> Floats:
        return self._positions[: self._row_count]

    def compute_gradient_norm(self) -> float:
        return self._gradient_norm

    def compute_divergence(self) -> float:
        return self._forces.compute_divergence(self._positions)


@kernel
def _update_positions(
    positions: Floats,
    velocities: Floats,
    gains: Floats,
    attraction: Floats,
    repulsion: Floats,
    normalizer: float,
    exaggeration: float,
    compression: float,
    learning_rate: float,
    momentum: float,
    gain_increment: float,
) -> float:
    """Apply one ``Step`` in place, and return the Euclidean norm of the gradient.

    All arrays are (padded rows, dimensions). ``normalizer`` is Z.
    """
    squared_sums = zeros(_ONE_ROW)
    for offset in range(0, positions.size, SIMD_WIDTH):
        position = load(positions, offset)
        velocity = load(velocities, offset)
        gain = load(gains, offset)
        attractive_term = load(attraction, offset) * exaggeration + position * compression
        gradient = attractive_term - load(repulsion, offset) * (1 / normalizer)
        descent_mask = less(gradient * velocity, 0.0)  # 1 or 0 in each lane
        gain = descent_mask * (gain + gain_increment) + (1.0 - descent_mask) * (
            gain * GAIN_DECAY + MIN_GAIN
        )
        velocity = velocity * momentum - gain * gradient * learning_rate
        velocity = maximum(minimum(velocity, MAX_DISPLACEMENT), -MAX_DISPLACEMENT)
        store(positions, offset, position + velocity)
        store(velocities, offset, velocity)
        store(gains, offset, gain)
        squared_sums += gradient * gradient
    return GRADIENT_FACTOR * reduce_add(squared_sums) ** 0.5
