"""The interface that local worker processes and a Dask cluster share."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol

from sonomap.runtime.execution import ExecutionConfig
lazy from sonomap.runtime.dask_executor import DaskExecutor
lazy from sonomap.runtime.local_executor import LocalExecutor


class TaskExecutor(Protocol):
    """Runs each task in a worker process, so that a crash or a hang fails only that task."""

    @property
    def slot_count(self) -> int:
        """The number of tasks that can run at once. On a cluster it can change, or be 0."""

    def submit[*Args, R](self, function: Callable[[*Args], R], /, *args: *Args) -> Future[R]:
        """Schedule ``function(*args)``. The function, arguments and result must be picklable."""

    def get_result[R](self, future: Future[R]) -> R:
        """Return the task's result, or raise its exception.

        Raise ``WorkerDiedError`` if its process crashed or hung, and ``UnavailableError`` if the
        executor itself has failed.
        """

    def check_health(self) -> None:
        """Raise ``UnavailableError`` if pending tasks cannot finish. Call this while waiting."""

    def close(self) -> None:
        """Cancel all unfinished tasks."""


def create_executor(config: ExecutionConfig) -> TaskExecutor:
    """Connect to ``config.scheduler``, or else use ``config.job_count`` local processes."""
    if config.scheduler:
        return DaskExecutor(config)
    return LocalExecutor(config)
