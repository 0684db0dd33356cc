"""Pooling a batch of tensors to one vector for each item."""

from collections.abc import Mapping
from typing import Any

from sonomap.dataset import Floats
from sonomap.network.training import torch

_MAX_INPUT_SIZE = 4096  # values for each item
_POOLED_IMAGE_SIZE = 16  # pixels on each side


def pool_input(batch: Any) -> Floats:
    """Flatten ``batch`` to (items, values), average-pooling items above ``_MAX_INPUT_SIZE``."""
    if batch[0].numel() > _MAX_INPUT_SIZE and batch.ndim == 4:
        batch = torch.nn.functional.adaptive_avg_pool2d(batch, _POOLED_IMAGE_SIZE)
    flattened = batch.reshape(len(batch), 1, -1).float()
    output_size = min(flattened.shape[2], _MAX_INPUT_SIZE)
    pooled = torch.nn.functional.adaptive_avg_pool1d(flattened, output_size)
    return pooled[:, 0].cpu().numpy().copy()


def pool_output(
    output: Any, layer: Any, *, item_count: int, attention_mask: Any, is_channels_first: bool
) -> Floats:
    """Average images over space and sequences over time, and return (item_count, channels).

    ``output`` is the result of ``layer``: a tensor, or a container whose first tensor is used.
    ``attention_mask`` is None or (items, time), with 0 at padding, which is excluded.
    ``is_channels_first`` means that a tensor with three axes is (items, channels, time).
    """
    while not torch.is_tensor(output):
        output = next(iter(output.values() if isinstance(output, Mapping) else output))
    if output.ndim == 3 and output.shape[1] == item_count:
        is_time_first = len(output) != item_count or getattr(layer, "batch_first", True) is False
        if is_time_first:
            output = output.transpose(0, 1)
    output = output.float()
    if output.ndim > 3 or (output.ndim == 3 and is_channels_first):
        output = output.flatten(2).mean(2)
    elif output.ndim == 3:
        if attention_mask is not None and attention_mask.shape == output.shape[:2]:
            weights = attention_mask
        else:
            weights = output.new_ones(output.shape[:2])
        output = (output * weights[..., None]).sum(1) / weights.sum(1, keepdim=True).clamp(min=1)
    return output.reshape(item_count, -1).cpu().numpy().copy()
