"""Training a multilayer perceptron to regress the positions of a map."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sonomap.dataset import Floats
from sonomap.network.stack import Layer
from sonomap.network.training import configure_training, export_linear_layer, torch
from sonomap.runtime.progress import track_progress

_BATCH_SIZE = 256
_INFERENCE_BATCH_SIZE = 8192
_DEFAULT_EPOCH_COUNT = 150
_MIN_DEFAULT_STEP_COUNT = 1_500
_MAX_DEFAULT_STEP_COUNT = 36_000
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.02
_DECAY_SLOPE = 1.3  # the learning rate falls linearly to 0 over the last 1 / 1.3 of the steps
_CAUCHY_SCALE = 10  # map units

# Fractions of the step count.
_WARMUP_FRACTION = 0.03
_CAUCHY_START_FRACTION = 0.3
_REFINEMENT_FRACTIONS = (0.5, 0.75)


def choose_step_count(row_count: int) -> int:
    step_count = _DEFAULT_EPOCH_COUNT * row_count // _BATCH_SIZE
    return int(np.clip(step_count, _MIN_DEFAULT_STEP_COUNT, _MAX_DEFAULT_STEP_COUNT))


def train_regressor(
    inputs: Floats,
    targets: Floats,
    *,
    noise_scales: Floats,
    refine_targets: Callable[[Floats, Floats], Floats],
    hidden_sizes: Sequence[int],
    step_count: int,
    seed: int,
) -> list[Layer]:
    """Train with AdamW, and return the hidden layers followed by the linear output layer.

    Parameters
    ----------
    inputs : (rows, columns) array
    targets : (rows, dimensions) array
        The initial targets, in map units.
    noise_scales : (rows,) array
        The standard deviation of the Gaussian noise added to each row of ``inputs``.
    refine_targets : callable
        Receives the network's outputs and the current targets, and returns new targets. It is
        called at each of ``_REFINEMENT_FRACTIONS``.
    hidden_sizes : sequence of int
        The number of units in each hidden layer.
    step_count : int
        The number of mini-batches.
    seed : int
        The seed of the weights, the batches and the noise.
    """
    output_scale = float(targets.std()) or 1.0
    layer_sizes = [inputs.shape[1], *hidden_sizes, targets.shape[1]]
    refinement_steps = {int(fraction * step_count) for fraction in _REFINEMENT_FRACTIONS}
    with (
        configure_training(seed) as device,
        track_progress("Training", step_count, "steps") as advance,
    ):
        linear_layers = [torch.nn.Linear(*sizes) for sizes in pairwise(layer_sizes)]
        model = torch.nn.Sequential(linear_layers[0])
        for linear_layer in linear_layers[1:]:
            model.extend([torch.nn.ReLU(), linear_layer])
        model.to(device)
        input_tensor = torch.from_numpy(inputs).to(device)
        target_tensor = torch.from_numpy(targets).to(device)
        noise_tensor = torch.from_numpy(noise_scales)[:, None].to(device)
        optimizer = torch.optim.AdamW(
            model.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True
        )
        for step in range(step_count):
            optimizer.param_groups[0]["lr"] = _compute_learning_rate(step, step_count)
            if step in refinement_steps:
                with torch.no_grad():
                    batches = input_tensor.split(_INFERENCE_BATCH_SIZE)
                    outputs = output_scale * torch.cat([model(batch) for batch in batches])
                targets = refine_targets(outputs.cpu().numpy(), targets)
                target_tensor = torch.from_numpy(targets).to(device)
            rows = torch.randint(len(inputs), (_BATCH_SIZE,), device=device)
            batch = input_tensor[rows]
            noisy_batch = batch + noise_tensor[rows] * torch.randn_like(batch)
            residuals = output_scale * model(noisy_batch) - target_tensor[rows]
            loss = _compute_loss(residuals, use_cauchy=step >= _CAUCHY_START_FRACTION * step_count)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            advance(1)
        *hidden_layers, (weights, biases) = map(export_linear_layer, linear_layers)
    return [*hidden_layers, (weights * np.float32(output_scale), biases * np.float32(output_scale))]


def _compute_learning_rate(step: int, step_count: int) -> float:
    warmup_factor = (step + 1) / (_WARMUP_FRACTION * step_count)
    decay_factor = _DECAY_SLOPE * (1 - step / step_count)
    return _LEARNING_RATE * min(1, warmup_factor, decay_factor)


def _compute_loss(residuals: Any, *, use_cauchy: bool) -> Any:
    """Return the mean pseudo-Huber or Cauchy loss of (rows, dimensions) ``residuals``.

    Both grow at most linearly, so an ambiguous row maps to its most likely cluster. Squared error
    would map it between two clusters.
    """
    squared_errors = residuals.square().sum(dim=1)
    if use_cauchy:
        return (_CAUCHY_SCALE * (squared_errors / _CAUCHY_SCALE**2).log1p()).mean()
    return (squared_errors + 1).sqrt().mean()
