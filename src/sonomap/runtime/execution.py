"""The settings under which a job runs: its threads, device, cluster and reporter.

An interface creates one ``ExecutionConfig`` and hands it to the job, to each thread and to each
worker process. There it is activated, so that a numerical routine needs no argument for it.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Self

from sonomap.errors import InvalidParameterError, Parameter, UnavailableError
from sonomap.runtime.extras import import_optional
from sonomap.runtime.reporter import Reporter


def get_core_count() -> int:
    """Return the number of cores that this process may use."""
    return os.process_cpu_count() or 1


@dataclass(frozen=True)
class ExecutionConfig:
    job_count: int | None = None
    """Threads or worker processes. None is one for each core."""
    device: str = "auto"
    """"auto", "cpu", or a CUDA device such as "cuda" or "cuda:1"."""
    scheduler: str | None = None
    """The address of a Dask scheduler, on whose workers files are analyzed."""
    reporter: Reporter = field(default_factory=Reporter)

    def override(
        self,
        *,
        jobs: int | None = None,
        device: str | None = None,
        scheduler: str | None = None,
        reporter: Reporter | None = None,
    ) -> Self:
        """Return a copy with each setting that is not None. ``jobs=-1`` is every core."""
        if jobs is not None and jobs < 0:
            jobs = max(1, get_core_count() + 1 + jobs)
        if device is not None:
            _check_device(device)
        return replace(
            self,
            job_count=jobs or self.job_count,
            device=device or self.device,
            scheduler=scheduler or self.scheduler,
            reporter=reporter or self.reporter,
        )

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Apply these settings to the calling thread, inside the block."""
        with _active_config.set(self):
            yield


def _check_device(device: str) -> None:
    if not str(device).startswith("cuda"):
        if device not in ("auto", "cpu"):
            raise InvalidParameterError("device", device, "auto, cpu or cuda")
    elif not import_optional("torch").cuda.is_available():
        raise UnavailableError(t"PyTorch finds no CUDA GPU here: use {Parameter('device', 'cpu')}.")


_DEFAULT_CONFIG = ExecutionConfig()
_active_config = ContextVar("execution_config", default=_DEFAULT_CONFIG)


def get_execution_config() -> ExecutionConfig:
    return _active_config.get()


def override_execution(
    *,
    jobs: int | None = None,
    device: str | None = None,
    scheduler: str | None = None,
    reporter: Reporter | None = None,
) -> AbstractContextManager[None]:
    """Activate the current settings, with each argument that is not None in place of its own."""
    config = get_execution_config()
    return config.override(
        jobs=jobs, device=device, scheduler=scheduler, reporter=reporter
    ).activate()


def get_job_count() -> int:
    """Return the number of threads or worker processes to use now."""
    return get_execution_config().job_count or get_core_count()
