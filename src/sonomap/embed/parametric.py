"""Parametric t-SNE (van der Maaten, 2009): a network f trained to minimize KL(P‖Q(f(X))).

The loss couples all points, so mini-batches estimate it poorly. It is instead minimized by the
method of auxiliary coordinates (Carreira-Perpiñán and Vladymyrov, 2015): the t-SNE optimizer
improves the network's outputs using all pairs, and the network is trained to regress the result.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sonomap.dataset import Floats, Indices
from sonomap.embed.linear import fit_pca_projection
from sonomap.embed.tsne.affinities import get_max_perplexity
from sonomap.embed.tsne.fit import TsneConfig, fit_tsne
from sonomap.embed.tsne.graph import build_affinities
from sonomap.embed.tsne.optimizer import CpuOptimizer
from sonomap.embed.tsne.schedule import Schedule
from sonomap.neighbors.spaces import DenseSpace, Space
from sonomap.neighbors.supervised import SupervisedSpace
from sonomap.network import stack
from sonomap.runtime.extras import import_optional
from sonomap.scaling import Scaling
lazy from sonomap.network.regressor import choose_step_count, train_regressor

DEFAULT_HIDDEN_SIZES = (256,) * 6  # depth sharpens the boundaries between clusters

# Input with over twice this many columns is reduced by PCA, which removes noise and most cost.
_PCA_COMPONENT_COUNT = 50
_PCA_SAMPLE_SIZE = 20_000
_NOISE_NEIGHBOR_COUNT = 10
_NOISE_FRACTION = 0.6  # the norm of a row's input noise, over its mean distance to its neighbors
_REFINEMENT_SCHEDULE = Schedule(step_count=25, exaggeration=1.0)
_MAX_RECOVERABLE_ERROR = 5  # map units


@dataclass(frozen=True)
class ParametricResult:
    network: stack.Weights
    positions: Floats
    """(rows, dimensions): the network's output for each input row."""
    divergence: float
    """The KL divergence of ``positions``, in nats."""
    step_count: int


def fit_parametric(
    matrix: Any,
    *,
    dimension_count: int = 2,
    perplexity: float = 30.0,
    hidden_sizes: tuple[int, ...] = DEFAULT_HIDDEN_SIZES,
    step_count: int | None = None,
    classes: Indices | None = None,
    seed: int = 0,
) -> ParametricResult:
    """Train a network on the (rows, columns) ``matrix``.

    ``step_count`` is the number of mini-batches, by default chosen from the row count. ``classes``
    has a code for each row, or -1 for no label, and makes the embedding supervised.
    """
    import_optional("torch")  # reports a missing dependency before the t-SNE fit
    scaling = Scaling.fit_uniform(matrix)
    scaled = scaling.apply(matrix)
    input_weights, input_biases = _fit_input_layer(scaled)
    feature_space = DenseSpace(scaled @ input_weights + input_biases)
    space: Space = feature_space if classes is None else SupervisedSpace(feature_space, classes)
    inputs = scaled[space.unique_indices] @ input_weights + input_biases
    config = TsneConfig(dimension_count, [perplexity])
    targets = fit_tsne(space, config, np.random.default_rng(seed)).positions
    objective = _TsneObjective(space, perplexity)

    step_count = step_count or choose_step_count(len(space))
    layers = train_regressor(
        inputs,
        targets,
        noise_scales=_compute_noise_scales(feature_space, inputs.shape[1]),
        refine_targets=objective.refine_targets,
        hidden_sizes=hidden_sizes,
        step_count=step_count,
        seed=seed,
    )
    network = stack.pack_weights(scaling, [(input_weights, input_biases), *layers])
    network[stack.LINEAR_START_KEY] = np.ones(1)
    positions = stack.run_forward(network, matrix)
    divergence = objective.compute_divergence(positions[space.unique_indices])
    return ParametricResult(network, positions, divergence, step_count)


def _fit_input_layer(matrix: Floats) -> stack.Layer:
    """Return a linear layer whose outputs have mean 0 and a mean variance of 1."""
    sample = matrix[:: max(1, len(matrix) // _PCA_SAMPLE_SIZE)]
    if matrix.shape[1] > 2 * _PCA_COMPONENT_COUNT:
        mean, axes = fit_pca_projection(sample, _PCA_COMPONENT_COUNT)
    else:
        mean = sample.mean(axis=0)
        axes = np.eye(matrix.shape[1])
    scale = np.sqrt(((sample - mean) @ axes).var(axis=0).mean()) or 1
    weights = (axes / scale).astype(np.float32)
    return weights, -(mean @ weights).astype(np.float32)


def _compute_noise_scales(space: DenseSpace, column_count: int) -> Floats:
    """Return, for each distinct row, the standard deviation of the noise added to each column."""
    if len(space) == 1:
        return np.zeros(1, np.float32)
    mean_distances = space.get_knn_graph().distances[:, :_NOISE_NEIGHBOR_COUNT].mean(axis=1)
    return mean_distances * np.float32(_NOISE_FRACTION / np.sqrt(column_count))


class _TsneObjective:
    """The t-SNE loss and its optimizer, for (distinct rows, dimensions) outputs of a network."""

    def __init__(self, space: Space, perplexity: float) -> None:
        self._row_count = len(space)
        if self._row_count > 2:
            perplexity = min(perplexity, get_max_perplexity(self._row_count - 1))
            self._affinities, self._order = build_affinities(space, [perplexity])

    def refine_targets(self, outputs: Floats, targets: Floats) -> Floats:
        """Return new targets, by a short gradient descent from ``outputs``."""
        if self._row_count <= 2:
            return targets
        # An output far from its target would converge to another local minimum.
        errors = np.linalg.norm(outputs - targets, axis=1, keepdims=True)
        positions = np.where(errors > _MAX_RECOVERABLE_ERROR, targets, outputs)
        optimizer = self._create_optimizer(positions)
        for step in _REFINEMENT_SCHEDULE.build_steps(self._row_count):
            optimizer.apply_step(step)
        return optimizer.get_positions()[np.argsort(self._order)]

    def compute_divergence(self, positions: Floats) -> float:
        if self._row_count <= 2:
            return 0.0
        return self._create_optimizer(positions).compute_divergence()

    def _create_optimizer(self, positions: Floats) -> CpuOptimizer:
        return CpuOptimizer(self._affinities, positions[self._order], TsneConfig.angle)
