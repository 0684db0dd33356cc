"""The choice between the CPU and a GPU."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
lazy from subprocess import CalledProcessError

from sonomap.runtime.execution import get_execution_config
from sonomap.runtime.extras import import_optional
from sonomap.runtime.progress import log_message

_MIN_COMPUTE_CAPABILITY = (8, 0)


def select_training_device() -> str:
    """Return the PyTorch device for networks: by default, a GPU if there is one."""
    device = get_execution_config().device
    if device == "auto":
        return "cuda" if import_optional("torch").cuda.is_available() else "cpu"
    return device


def run_on_gpu[T](row_count: int, function: Callable[[str], T]) -> T | None:
    """Return ``function(device)``, or None if this job of ``row_count`` rows must use the CPU."""
    device = _select_gpu()
    if device is None:
        return None
    torch = import_optional("torch")
    try:
        return function(device)
    except torch.OutOfMemoryError:
        log_message(f"The GPU has too little free memory for {row_count:,} rows: using the CPU.")
        return None


def _select_gpu() -> str | None:
    # "auto" stays on the CPU until the Triton kernels have been measured on a GPU.
    device = get_execution_config().device
    return device if device.startswith("cuda") and _check_triton(device) else None


@cache
def _check_triton(device: str) -> bool:
    """Return whether Triton kernels can run on ``device``. If not, report the cause once."""
    if find_spec("triton") is None:
        cause = "Triton is not installed"
    elif import_optional("torch").cuda.get_device_capability(device) < _MIN_COMPUTE_CAPABILITY:
        cause = "Triton needs a GPU of compute capability {}.{}".format(*_MIN_COMPUTE_CAPABILITY)
    else:
        try:
            import_optional("triton").runtime.driver.active.get_current_target()
            return True
        except (RuntimeError, CalledProcessError) as error:  # it compiles a C launcher
            cause = f"Triton cannot start ({error})"
    log_message(f"{cause}, so neighbours, t-SNE and scores run on the CPU.")
    return False
