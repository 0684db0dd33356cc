"""Threads for kernels that release the GIL.

Kernels are serial and each row writes only its own output, so a result does not depend on the
number of threads. Numba's own ``parallel=True`` is avoided: it aborts on macOS when two threads
enter it, and hangs after a fork.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

from sonomap.runtime.execution import get_core_count, get_execution_config, get_job_count

_BLOCKS_PER_THREAD = 4
_MIN_POOL_SIZE = 32  # concurrent jobs and nested calls share the pool


def map_threads[T, R](function: Callable[[T], R], tasks: Sequence[T]) -> list[R]:
    """Apply ``function`` to each task, on the calling thread and on threads with its settings."""
    results: list[Any] = [None] * len(tasks)
    pending_indices = iter(range(len(tasks)))
    config = get_execution_config()

    def run_tasks() -> None:
        try:
            for index in pending_indices:
                results[index] = function(tasks[index])
        finally:
            for _ in pending_indices:  # after an error or Ctrl-C, leave nothing for the others
                pass

    def run_tasks_in_pool() -> None:
        with config.activate():
            run_tasks()

    pool = _get_pool(os.getpid())
    futures = [pool.submit(run_tasks_in_pool) for _ in range(min(get_job_count(), len(tasks)) - 1)]
    run_tasks()
    for future in futures:
        if not future.cancel():
            future.result()
    return results


def split_range(
    count: int, *, min_size: int = 1, max_size: int | None = None
) -> list[tuple[int, int]]:
    """Split ``range(count)`` into a few (start, stop) blocks for each thread."""
    block_count = max(1, min(count // min_size, _BLOCKS_PER_THREAD * get_job_count()))
    if max_size:
        block_count = max(block_count, -(-count // max_size))
    return list(pairwise(count * block // block_count for block in range(block_count + 1)))


def map_row_blocks[R](
    kernel: Callable[..., R],
    count: int,
    *args: Any,
    min_size: int = 256,
    max_size: int | None = None,
) -> list[R]:
    """Call ``kernel(start, stop, *args)`` on blocks that cover ``range(count)``."""
    blocks = split_range(count, min_size=min_size, max_size=max_size)
    return map_threads(lambda block: kernel(*block, *args), blocks)


@cache
def _get_pool(_process_id: int) -> ThreadPoolExecutor:
    # Keyed by process, because threads do not survive a fork.
    return ThreadPoolExecutor(max(get_core_count(), _MIN_POOL_SIZE), thread_name_prefix="sonomap")
