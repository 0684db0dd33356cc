"""Limiting the threads of NumPy's and SciPy's linear algebra."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

lazy from threadpoolctl import ThreadpoolController


class _BlasLimit:
    """A reference-counted limit of one BLAS thread. The setting is global to the process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holder_count = 0
        self._limiters: dict[Any, Any] = {}

    def acquire(self) -> None:
        with self._lock:
            controller = _get_blas_controller("scipy.linalg" in sys.modules)
            limiter = controller.limit(limits=1, user_api="blas")
            # Only a controller's first limiter has recorded the original thread counts.
            self._limiters.setdefault(controller, limiter)
            self._holder_count += 1

    def release(self) -> None:
        with self._lock:
            self._holder_count -= 1
            while self._limiters and not self._holder_count:
                _, newest_limiter = self._limiters.popitem()
                newest_limiter.restore_original_limits()


# Keyed by process, because a fork copies the lock and the count but not their threads.
_blas_limits: dict[int, _BlasLimit] = {}


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Run BLAS on one thread, so that its rounding is reproducible.

    Blocks may overlap across threads. The last one to exit restores the thread count.
    """
    limit = _blas_limits.setdefault(os.getpid(), _BlasLimit())
    limit.acquire()
    try:
        yield
    finally:
        limit.release()


@cache
def _get_blas_controller(_scipy_loaded: bool) -> Any:
    # SciPy brings a second BLAS, which a controller made before it would not know.
    return ThreadpoolController()
