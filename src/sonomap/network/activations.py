"""Capturing the activations of any PyTorch module as a ``Dataset``."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np

from sonomap.dataset import Dataset, Floats
from sonomap.errors import NotFoundError, Parameter, UsageError
from sonomap.network.pooling import pool_input, pool_output
from sonomap.network.training import torch
from sonomap.runtime.progress import track_progress
from sonomap.scaling import FeatureGroup, ScalingPlan

_INPUT_GROUP_NAME = "input"
_CHANNELS_FIRST_TYPES = (
    torch.nn.Conv1d,
    torch.nn.ConvTranspose1d,
    torch.nn.BatchNorm1d,
    torch.nn.InstanceNorm1d,
    torch.nn.GroupNorm,
)


def capture_activations(
    module: Any, inputs: Any, layers: Sequence[str], *, batch_size: int = 256
) -> Dataset:
    """Return a ``Dataset`` with a group of columns for the input and for each of ``layers``.

    Parameters
    ----------
    module : torch.nn.Module
        Runs in evaluation mode, on its own device. Its mode is restored afterwards.
    inputs : tensor, array, mapping or DataLoader
        One row for each item. A mapping of tensors or arrays is passed as keywords. Input that is
        not floating-point, such as token indices, gets no group of columns.
    layers : sequence of str
        Names from ``module.named_modules()``. Each output is pooled to one vector for each item.
    batch_size : int
        Items in each forward pass. A ``DataLoader`` keeps its own batch size.
    """
    submodules = dict(module.named_modules())
    for name in layers:
        if name not in submodules or name == _INPUT_GROUP_NAME:
            choices = ", ".join(filter(None, submodules))
            raise NotFoundError(f"The module has no layer {name!r}: choose from {choices}.")
    device = next((parameter.device for parameter in module.parameters()), "cpu")
    recorder = _ActivationRecorder(module, {name: submodules[name] for name in layers})
    batch_activations = []
    with (
        recorder.register_hooks(),
        _use_evaluation_mode(module),
        torch.inference_mode(),
        track_progress("Running the network", None, "items") as advance,
    ):
        for batch in _split_batches(inputs, batch_size):
            batch_activations.append(recorder.run_batch(_move_to_device(batch, device)))
            advance(recorder.item_count)
    groups = [FeatureGroup(name, block.shape[1]) for name, block in batch_activations[0].items()]
    matrix = np.vstack([np.hstack(list(blocks.values())) for blocks in batch_activations])
    columns = [f"{group.name}_{index}" for group in groups for index in range(group.size)]
    item_ids = [str(index) for index in range(len(matrix))]
    return Dataset(item_ids, matrix, columns, plan=ScalingPlan(False, groups, is_layered=True))


class _ActivationRecorder:
    """Runs ``module``, and pools the outputs of ``layers`` in forward hooks."""

    def __init__(self, module: Any, layers: Mapping[str, Any]) -> None:
        self.item_count = 0  # in the current batch
        self._module = module
        self._layers = layers
        self._attention_mask: Any = None
        self._is_channels_first = False
        self._outputs: dict[str, Floats] = {}

    @contextmanager
    def register_hooks(self) -> Iterator[None]:
        with ExitStack() as hooks:
            for submodule in self._module.modules():
                if list(submodule.parameters(recurse=False)):
                    hooks.enter_context(submodule.register_forward_hook(self._record_axis_order))
            for name, layer in self._layers.items():
                hooks.enter_context(layer.register_forward_hook(partial(self._record_output, name)))
            yield

    def run_batch(self, batch: Any) -> dict[str, Floats]:
        """Return the (items, channels) activations by group name, for a tensor or dict of them."""
        is_keywords = isinstance(batch, dict)
        first_input = next(iter(batch.values())) if is_keywords else batch
        self.item_count = len(first_input)
        self._attention_mask = batch.get("attention_mask") if is_keywords else None
        self._outputs.clear()
        activations = {}
        if first_input.is_floating_point():
            activations[_INPUT_GROUP_NAME] = pool_input(first_input)
        if is_keywords:
            self._module(**batch)
        else:
            self._module(batch)
        for name in self._layers:
            if name not in self._outputs:
                raise UsageError(
                    t"The layer {name!r} is never run: remove it from {Parameter('layers')}."
                )
            activations[name] = self._outputs[name]
        return activations

    def _record_axis_order(self, layer: Any, _inputs: Any, _output: Any) -> None:
        # An activation function has no axis order of its own: the last layer with weights sets it.
        self._is_channels_first = isinstance(layer, _CHANNELS_FIRST_TYPES)

    def _record_output(self, name: str, layer: Any, _inputs: Any, output: Any) -> None:
        self._outputs[name] = pool_output(
            output,
            layer,
            item_count=self.item_count,
            attention_mask=self._attention_mask,
            is_channels_first=self._is_channels_first,
        )


@contextmanager
def _use_evaluation_mode(module: Any) -> Iterator[None]:
    original_modes = {submodule: submodule.training for submodule in module.modules()}
    try:
        module.eval()
        yield
    finally:
        for submodule, is_training in original_modes.items():
            submodule.training = is_training


def _split_batches(inputs: Any, batch_size: int) -> Iterator[Any]:
    if isinstance(inputs, Mapping):
        item_count = len(next(iter(inputs.values())))
        for start in range(0, item_count, batch_size):
            yield {name: values[start : start + batch_size] for name, values in inputs.items()}
    elif hasattr(inputs, "shape"):
        for start in range(0, len(inputs), batch_size):
            yield inputs[start : start + batch_size]
    else:
        yield from inputs


def _move_to_device(batch: Any, device: Any) -> Any:
    """Return a tensor or a dict of tensors. Of an (inputs, targets) pair, keep the inputs."""
    if isinstance(batch, Mapping):
        return {name: _move_to_device(values, device) for name, values in batch.items()}
    tensor = torch.as_tensor(batch[0] if isinstance(batch, list | tuple) else batch)
    if isinstance(batch, np.ndarray) and tensor.is_floating_point():
        tensor = tensor.float()
    return tensor.to(device)
