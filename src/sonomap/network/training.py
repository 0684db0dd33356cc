"""The PyTorch import, and the helpers that all training loops use."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sonomap.network.stack import Layer
from sonomap.runtime.device import select_training_device
from sonomap.runtime.execution import get_job_count
from sonomap.runtime.extras import import_optional

torch = import_optional("torch")


@contextmanager
def configure_training(seed: int) -> Iterator[str]:
    """Seed PyTorch, enable gradients, apply the thread limit, and yield the training device.

    The caller's random state and settings are restored on exit.
    """
    device = select_training_device()
    original_thread_count = torch.get_num_threads()
    with torch.random.fork_rng([] if device == "cpu" else [device]), torch.enable_grad():
        torch.manual_seed(seed)
        torch.set_num_threads(min(get_job_count(), original_thread_count))
        try:
            yield device
        finally:
            torch.set_num_threads(original_thread_count)


def export_linear_layer(linear: Any) -> Layer:
    """Convert a ``torch.nn.Linear`` to NumPy arrays."""
    weights = linear.weight.detach().T.contiguous().cpu().numpy()
    return weights, linear.bias.detach().cpu().numpy()
