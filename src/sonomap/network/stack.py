"""A trained multilayer perceptron with ReLU activations, as NumPy arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.runtime.blas import limit_blas_threads
from sonomap.runtime.threads import map_threads
from sonomap.scaling import Scaling

type Layer = tuple[Floats, Floats]
"""The (inputs, outputs) weights and the (outputs,) biases."""

type Weights = Mapping[str, NDArray[Any]]
"""``centre`` and ``factor`` scale the input; ``weights1``, ``biases1`` and so on are the layers.

These keys are stored on disk, and must not change.
"""

LINEAR_START_KEY = "linear_start"
"""Present in ``Weights`` if the first layer has no activation function."""

_BLOCK_SIZE = 256  # fixed, so that results are independent of the thread count
_SCALING_SAMPLE_SIZE = 10_000


def pack_weights(scaling: Scaling, layers: Sequence[Layer]) -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = {"centre": scaling.center, "factor": scaling.factor}
    for layer_number, (weights, biases) in enumerate(layers, 1):
        arrays[f"weights{layer_number}"] = weights
        arrays[f"biases{layer_number}"] = biases
    return arrays


def run_forward(network: Weights, matrix: NDArray[Any], depth: int | None = None) -> Floats:
    """Return the (rows, units) activations of layer ``depth``, for a (rows, columns) ``matrix``.

    Layer 0 is the scaled input. If ``depth`` is None, return the last layer's output, without ReLU.
    """
    if depth is None:
        layer_count = sum(name.startswith("weights") for name in network)
        relu_layers = range(2 if LINEAR_START_KEY in network else 1, layer_count)
    else:
        layer_count = depth
        relu_layers = range(1, layer_count + 1)
    scaling = Scaling(network["centre"], network["factor"])

    def run_block(start: int) -> Floats:
        values = scaling.apply(matrix[start : start + _BLOCK_SIZE])
        for layer_number in range(1, layer_count + 1):
            values = values @ network[f"weights{layer_number}"]
            values += network[f"biases{layer_number}"]
            if layer_number in relu_layers:
                np.maximum(values, 0, out=values)
        return values

    # An empty matrix runs as one empty block, which gives the result its width.
    block_starts = range(0, max(1, len(matrix)), _BLOCK_SIZE)
    with limit_blas_threads():
        return np.concatenate(map_threads(run_block, block_starts))


def fit_unit_scaling(matrix: Floats) -> Scaling:
    """Return a scaling that centers each column, and makes their mean variance 1 by one factor."""
    sample = matrix[:: max(1, len(matrix) // _SCALING_SAMPLE_SIZE)].astype(float)
    scale = np.sqrt(sample.var(axis=0).mean()) or 1.0
    return Scaling(sample.mean(axis=0), np.full(matrix.shape[1], 1 / scale))
