"""A ``TaskExecutor`` on the worker processes of this machine."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from sonomap.runtime.execution import ExecutionConfig, get_core_count
from sonomap.runtime.process_pool import (
    WorkerProcess,
    create_worker_config,
    run_in_worker,
    schedule_idle_cleanup,
)


class LocalExecutor:
    """Has one thread for each slot, which sends tasks to a worker process and waits."""

    def __init__(self, config: ExecutionConfig) -> None:
        self.slot_count = config.job_count or get_core_count()
        self._worker_config = create_worker_config(config)
        self._threads = ThreadPoolExecutor(self.slot_count, thread_name_prefix="sonomap-worker")
        self._workers_by_thread: dict[int, WorkerProcess] = {}
        self._is_closed = False

    def submit[*Args, R](self, function: Callable[[*Args], R], /, *args: *Args) -> Future[R]:
        return self._threads.submit(self._run_task, function, args)

    def get_result[R](self, future: Future[R]) -> R:
        return future.result()

    def check_health(self) -> None:
        """Do nothing, because local workers are started on demand."""

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._is_closed = True
        for worker in list(self._workers_by_thread.values()):
            worker.kill()
        self._threads.shutdown()
        schedule_idle_cleanup()

    def _run_task[R](self, function: Callable[..., R], args: tuple[Any, ...]) -> R:
        try:
            return run_in_worker(
                self._worker_config, function, *args, on_start=self._register_worker
            )
        finally:
            self._workers_by_thread.pop(threading.get_ident(), None)

    def _register_worker(self, worker: WorkerProcess) -> None:
        self._workers_by_thread[threading.get_ident()] = worker
        if self._is_closed:  # close() ran while this worker was starting
            worker.kill()
