"""Fitting t-SNE (van der Maaten and Hinton, 2008), which minimizes

KL(P‖Q) = Σ p_ij log(p_ij / q_ij),   q_ij ∝ 1 / (1 + ‖y_i − y_j‖²).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.embed.initialization import draw_jitter, initialize_randomly, initialize_with_pca
from sonomap.embed.result import OptimizationResult
from sonomap.embed.tsne.graph import build_affinities, build_device_affinities
from sonomap.embed.tsne.optimizer import CpuOptimizer, Optimizer
from sonomap.embed.tsne.schedule import Schedule, Step
from sonomap.neighbors.spaces import Space
from sonomap.runtime.device import run_on_gpu
from sonomap.runtime.progress import get_reporter, track_progress
lazy from sonomap.embed.tsne.gpu.optimizer import GpuOptimizer

type Callback = Callable[[int, float, Floats], object]
"""Receives the step number, the KL divergence and the positions. A true result stops the fit."""

_INITIAL_STANDARD_DEVIATION = 1e-4
_CHECK_INTERVAL = 25  # steps between previews, callbacks and convergence checks
_WARM_START_EXAGGERATION = 1.5
_TWO_POINT_DISTANCE = 10  # map units


@dataclass(frozen=True)
class TsneConfig:
    """The parameters of a fit. ``TSNE`` documents their meaning."""

    dimension_count: int = 2
    perplexities: Sequence[float] = (30.0,)
    schedule: Schedule = field(default_factory=Schedule)
    init: Literal["pca", "random"] | Floats = "pca"
    angle: float = 0.5
    exact: bool = False
    max_steps_without_progress: int = 300
    min_gradient_norm: float = 1e-7
    callback: Callback | None = None


def fit_tsne(space: Space, config: TsneConfig, rng: np.random.Generator) -> OptimizationResult:
    """Embed the distinct rows of ``space``. The result is centered on the origin."""
    row_count = len(space)
    if row_count <= 2:
        positions = _TWO_POINT_DISTANCE * np.eye(row_count, config.dimension_count, -1, np.float32)
        return OptimizationResult(positions, divergence=0.0, step_count=0)
    optimizer, order = _create_optimizer(space, config, _initialize_positions(space, config, rng))
    inverse_order = np.empty_like(order)
    inverse_order[order] = np.arange(len(order))

    def get_input_positions() -> Floats:
        return optimizer.get_positions()[inverse_order[space.inverse_indices]]

    steps = config.schedule.build_steps(row_count)
    monitor = _ConvergenceMonitor(optimizer, config, len(steps))
    with track_progress("Laying out", len(steps), "steps") as advance:
        for step_number, step in enumerate(steps, 1):
            optimizer.apply_step(step)
            advance(1)
            if step_number % _CHECK_INTERVAL != 0:
                continue
            get_reporter().show_preview(get_input_positions)
            if config.callback is not None:
                divergence = optimizer.compute_divergence()
                if config.callback(step_number, divergence, get_input_positions()):
                    break
            if monitor.check_convergence(step_number, step):
                break
    positions = optimizer.get_positions()[inverse_order]
    centroid = positions.mean(axis=0, dtype=float).astype(np.float32)
    return OptimizationResult(positions - centroid, optimizer.compute_divergence(), step_number)


def configure_warm_start(
    config: TsneConfig, previous_positions: Floats, rng: np.random.Generator
) -> TsneConfig:
    """Return ``config`` initialized from a previous (rows, dimensions) map.

    The map is scaled to unit standard deviation, so that points can reach new neighbors. The
    exaggeration is reduced: the default would collapse the map and lose its cluster arrangement.
    """
    scale = previous_positions.std(axis=0).max() or 1
    standardized = (previous_positions - previous_positions.mean(axis=0)) / scale
    row_count, dimension_count = standardized.shape
    initial_positions = standardized + draw_jitter(row_count, dimension_count, rng)
    schedule = replace(config.schedule, exaggeration=_WARM_START_EXAGGERATION)
    return replace(config, init=initial_positions, schedule=schedule)


class _ConvergenceMonitor:
    """The early stopping criteria, which apply once exaggeration has ended."""

    def __init__(self, optimizer: Optimizer, config: TsneConfig, step_count: int) -> None:
        self._optimizer = optimizer
        self._config = config
        self._step_count = step_count
        self._best_divergence = np.inf
        self._best_step_number = 0

    def check_convergence(self, step_number: int, step: Step) -> bool:
        """Record the progress after ``step``, and return whether to stop."""
        if step.exaggeration != 1:
            self._best_step_number = step_number
            return False
        if self._optimizer.compute_gradient_norm() < self._config.min_gradient_norm:
            return True
        step_limit = self._config.max_steps_without_progress
        if self._step_count - self._best_step_number <= step_limit:
            return False  # the schedule ends first, so the divergence is not needed
        divergence = self._optimizer.compute_divergence()
        if divergence < self._best_divergence:
            self._best_divergence = divergence
            self._best_step_number = step_number
        return step_number - self._best_step_number > step_limit


def _initialize_positions(space: Space, config: TsneConfig, rng: np.random.Generator) -> Floats:
    if not isinstance(config.init, str):
        return config.init[space.unique_indices]
    if config.init == "pca" and space.matrix is not None:
        positions = initialize_with_pca(space.matrix, config.dimension_count, rng)
    else:
        positions = initialize_randomly(len(space), config.dimension_count, rng)
    return _INITIAL_STANDARD_DEVIATION * positions


def _create_optimizer(
    space: Space, config: TsneConfig, initial_positions: Floats
) -> tuple[Optimizer, NDArray[Any]]:
    """Return an optimizer, and the row of ``space`` that each of its points represents."""
    angle = 0.0 if config.exact else config.angle
    if config.dimension_count == 2 and angle > 0:  # the mesh is two-dimensional and approximate
        result = run_on_gpu(
            len(space), partial(_create_gpu_optimizer, space, config, initial_positions)
        )
        if result is not None:
            return result
    affinities, order = build_affinities(space, config.perplexities, exact=config.exact)
    return CpuOptimizer(affinities, initial_positions[order], angle), order


def _create_gpu_optimizer(
    space: Space, config: TsneConfig, initial_positions: Floats, device: str
) -> tuple[Optimizer, NDArray[Any]]:
    affinities, order = build_device_affinities(space, config.perplexities, device)
    return GpuOptimizer(affinities, initial_positions[order]), order
