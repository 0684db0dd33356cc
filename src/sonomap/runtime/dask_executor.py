"""A ``TaskExecutor`` on a Dask cluster.

Each Dask worker runs its tasks in subprocesses, as ``LocalExecutor`` does, so a crash or a hang
fails only one task there too.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from typing import Any

from sonomap.errors import UnavailableError
from sonomap.runtime.execution import ExecutionConfig
from sonomap.runtime.extras import import_optional
from sonomap.runtime.process_pool import create_worker_config, run_in_worker
from sonomap.version import __version__

_CONNECT_TIMEOUT_SECONDS = 10
_CLOSE_TIMEOUT_SECONDS = 5
_NO_WORKER_TIMEOUT_SECONDS = 30.0
_STARTUP_POLL_SECONDS = 0.1
_HEALTH_CHECK_INTERVAL_SECONDS = 2.0
_CONNECTION_ERRORS = (OSError, CancelledError, asyncio.CancelledError)
_CONNECTION_LOGGERS = (
    "distributed.batched",
    "distributed.client",
    "distributed.comm.tcp",
    "distributed.core",
    "tornado.application",  # logs a result that was being fetched when the client closed
)


class DaskExecutor:
    """Connects to ``config.scheduler``, and waits until the cluster has a worker."""

    def __init__(self, config: ExecutionConfig) -> None:
        self.slot_count = 0
        self._address = str(config.scheduler)
        self._worker_config = create_worker_config(config)
        self._distributed = import_optional("distributed", "cluster")
        self._client: Any = None
        self._is_connection_lost = False
        self._verified_workers: set[str] = set()
        self._next_check_time = 0.0
        with ExitStack() as cleanup:
            for logger in map(logging.getLogger, _CONNECTION_LOGGERS):
                logger.addFilter(self._should_log)
                cleanup.callback(logger.removeFilter, self._should_log)
            self._client = self._connect()
            cleanup.callback(self._client.close, timeout=_CLOSE_TIMEOUT_SECONDS)
            self._executor = self._client.get_executor(pure=False)
            self._last_worker_time = time.monotonic()
            self._wait_for_workers()
            self._cleanup = cleanup.pop_all()

    def submit[*Args, R](self, function: Callable[[*Args], R], /, *args: *Args) -> Future[R]:
        self._check_connection()
        return self._executor.submit(_run_task, __version__, self._worker_config, function, args)

    def get_result[R](self, future: Future[R]) -> R:
        try:
            return future.result()
        except self._distributed.KilledWorker:
            raise UnavailableError(
                "Dask workers keep dying: check their logs and their memory, then build again."
            ) from None
        except CancelledError, OSError, self._distributed.client.FutureCancelledError:
            raise self._record_lost_connection() from None

    def check_health(self) -> None:
        """Update ``slot_count``, and check the version of sonomap on each new worker."""
        self._check_connection()
        if self.slot_count and time.monotonic() < self._next_check_time:
            return
        self._next_check_time = time.monotonic() + _HEALTH_CHECK_INTERVAL_SECONDS
        try:
            thread_counts = self._client.nthreads()
            self._verify_workers(thread_counts)
        except OSError, AttributeError, RuntimeError:  # each is raised by a client that is closing
            raise self._record_lost_connection() from None
        self.slot_count = sum(thread_counts.values())
        if self.slot_count:
            self._last_worker_time = time.monotonic()
        elif time.monotonic() - self._last_worker_time > _NO_WORKER_TIMEOUT_SECONDS:
            raise UnavailableError(
                f"The scheduler at {self._address} has no workers: start some with `dask "
                "worker`, then build again."
            )

    def close(self) -> None:
        self._cleanup.close()

    def _connect(self) -> Any:
        distributed = self._distributed
        try:
            security = distributed.Security() if self._address.startswith("tls://") else None
            return distributed.Client(
                self._address,
                timeout=_CONNECT_TIMEOUT_SECONDS,
                security=security,
                set_as_default=False,
            )
        except OSError, ValueError, TypeError, distributed.comm.core.FatalCommClosedError:
            raise UnavailableError(
                f"The Dask scheduler at {self._address} cannot be reached: check the address, "
                "that it is running, and any TLS certificates."
            ) from None

    def _wait_for_workers(self) -> None:
        self.check_health()
        while not self.slot_count:
            time.sleep(_STARTUP_POLL_SECONDS)
            self.check_health()

    def _verify_workers(self, workers: Iterable[str]) -> None:
        new_workers = [worker for worker in workers if worker not in self._verified_workers]
        if not new_workers:
            return
        # A lambda is pickled by value, so it runs even where sonomap is missing.
        replies = self._client.run(
            lambda: __import__("sonomap").__version__, workers=new_workers, on_error="return"
        )
        for worker, reply in replies.items():
            if isinstance(reply, OSError):  # the worker has just disconnected
                continue
            worker_version = reply if isinstance(reply, str) else "not installed"
            _check_version(__version__, worker_version, worker)
            self._verified_workers.add(worker)

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise self._record_lost_connection()

    def _record_lost_connection(self) -> UnavailableError:
        """Mark the connection as lost, and return the error to raise."""
        self._is_connection_lost = True
        return UnavailableError(
            f"The Dask scheduler at {self._address} was lost: start it and build again, which "
            "keeps what is done."
        )

    def _should_log(self, record: logging.LogRecord) -> bool:
        """Reject Dask's records of a failed connection, which this class reports as one error."""
        if record.exc_info:
            return not isinstance(record.exc_info[1], _CONNECTION_ERRORS)
        is_reconnecting = self._client is not None and self._client.status == "connecting"
        return not (is_reconnecting or self._is_connection_lost)


def _check_version(client_version: str, worker_version: str, worker: str) -> None:
    if worker_version != client_version:
        raise UnavailableError(
            f"sonomap's version is {client_version} here and {worker_version} on the Dask worker "
            f"{worker}: install the same one on each."
        )


def _run_task[R](
    client_version: str, config: ExecutionConfig, function: Callable[..., R], args: tuple[Any, ...]
) -> R:
    """Run on a Dask worker, which may have joined since the last health check."""
    _check_version(client_version, __version__, "that took a task")
    return run_in_worker(config, function, *args)
