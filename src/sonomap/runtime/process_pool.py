"""Reusable worker processes, each of which can crash or hang without affecting the others.

They are plain subprocesses. In ``multiprocessing``, one dead worker breaks the whole pool, and
workers import the user's script. loky starts more slowly, and its workers outlive a killed parent.
"""

import atexit
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import IO, cast
lazy import subprocess

from sonomap.errors import SonomapError, UnavailableError
from sonomap.runtime import worker_loop
from sonomap.runtime.execution import ExecutionConfig
from sonomap.runtime.reporter import Reporter, logger
from sonomap.runtime.watchdog import WATCHDOG_EXIT_CODE
from sonomap.runtime.worker_loop import REPLY_MARKER, Reply, Request

_IDLE_TIMEOUT_SECONDS = 20  # a job that follows within this time needs no start-up
_WORKER_ENVIRONMENT = frozendict(
    OPENBLAS_NUM_THREADS="1",
    OMP_NUM_THREADS="1",
    MKL_NUM_THREADS="1",
    VECLIB_MAXIMUM_THREADS="1",
    # Retain freed buffers, or every chunk of audio causes its page faults again.
    MALLOC_MMAP_THRESHOLD_=str(32 << 20),
    MALLOC_TRIM_THRESHOLD_=str(64 << 20),
)


class WorkerDiedError(RuntimeError):
    """The process that ran a task exited without a result."""


class WorkerTimeoutError(WorkerDiedError):
    """The watchdog ended the process, because a heartbeat was overdue."""


class WorkerProcess:
    """The parent's handle on a process that runs ``worker_loop``."""

    def __init__(self) -> None:
        startup_code = (
            f"import sys; sys.path[:] = {sys.path!r}; "
            f"import {worker_loop.__name__} as loop; loop.serve_requests()"
        )
        self._process = subprocess.Popen(
            [sys.executable, "-c", startup_code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_WORKER_ENVIRONMENT},
            start_new_session=True,  # Ctrl-C goes to the parent alone, which stops its workers
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # likewise on Windows
        )
        self._request_pipe = cast(IO[bytes], self._process.stdin)
        self._reply_pipe = cast(IO[bytes], self._process.stdout)
        self._parent_id = os.getpid()
        self.idle_start_time = 0.0
        try:
            self._receive_reply()
        except WorkerDiedError:
            raise UnavailableError(
                f"A worker process could not start: check that {sys.executable} imports sonomap."
            ) from None

    def is_child(self) -> bool:
        """Return False in a fork of the parent, which inherits this handle but not the process."""
        return self._parent_id == os.getpid()

    def is_running(self) -> bool:
        return self._process.poll() is None

    def send_request(self, request: Request) -> Reply:
        with suppress(OSError):  # _receive_reply detects a dead worker
            pickle.dump(request, self._request_pipe, pickle.HIGHEST_PROTOCOL)
            self._request_pipe.flush()
        return self._receive_reply()

    def kill(self) -> None:
        """Kill the process. Another thread may be waiting for its reply."""
        self._process.kill()

    def close(self) -> None:
        """Kill the process, close its pipes and reap it."""
        self.kill()
        with suppress(OSError), self._process:  # flushing an unsent request fails
            pass

    def _receive_reply(self) -> Reply:
        fault_output = bytearray()
        while (byte := self._reply_pipe.read(1)) not in (REPLY_MARKER, b""):
            fault_output += byte
        try:
            return pickle.load(self._reply_pipe)
        except EOFError, pickle.UnpicklingError:
            self.close()
        exit_code = self._process.returncode
        details = f"A worker exited with code {exit_code}.\n{fault_output.decode(errors='replace')}"
        if exit_code == WATCHDOG_EXIT_CODE:
            raise WorkerTimeoutError(details)
        raise WorkerDiedError(details)


_idle_workers: list[WorkerProcess] = []
_idle_workers_lock = threading.Lock()


def create_worker_config(config: ExecutionConfig) -> ExecutionConfig:
    """Return the picklable settings under which the tasks of a job with ``config`` run.

    Each core already has a worker, and the job's reporter belongs to the parent process.
    """
    return replace(config, job_count=1, scheduler=None, reporter=Reporter())


def run_in_worker[*Args, R](
    config: ExecutionConfig,
    function: Callable[[*Args], R],
    *args: *Args,
    on_start: Callable[[WorkerProcess], None] | None = None,
) -> R:
    """Call ``function(*args)`` in an idle or new worker, with ``config`` active there.

    ``on_start`` receives the worker before the call. The worker's traceback is logged at the DEBUG
    level, and is added as a note to any exception that is not a user's mistake.
    """
    worker = _acquire_worker()
    if on_start:
        on_start(worker)
    reply = worker.send_request((config, function, args))
    _release_worker(worker)
    if reply.error is None:
        return reply.result
    details = f"Raised in a worker process:\n{reply.traceback_text}"
    logger.debug("%s", details)
    if not isinstance(reply.error, SonomapError):
        reply.error.add_note(details)
    raise reply.error


@atexit.register
def stop_idle_workers(min_idle_seconds: float = 0) -> None:
    with _idle_workers_lock:
        for worker in list(_idle_workers):
            if time.monotonic() - worker.idle_start_time >= min_idle_seconds:
                _idle_workers.remove(worker)
                if worker.is_child():
                    worker.close()


def schedule_idle_cleanup() -> None:
    """Stop the workers later, unless another job has used them by then."""
    timer = threading.Timer(_IDLE_TIMEOUT_SECONDS + 1, stop_idle_workers, [_IDLE_TIMEOUT_SECONDS])
    timer.daemon = True
    timer.start()


def _acquire_worker() -> WorkerProcess:
    with _idle_workers_lock:
        while _idle_workers:
            worker = _idle_workers.pop()
            if worker.is_child() and worker.is_running():
                return worker
    return WorkerProcess()


def _release_worker(worker: WorkerProcess) -> None:
    worker.idle_start_time = time.monotonic()
    with _idle_workers_lock:
        _idle_workers.append(worker)
