"""Decorators that compile a function with Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from sonomap.kernels.cache import KernelCache


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile at the first call, cache the result on disk, and release the GIL while running."""
    compiled = numba.njit(
        function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    if function.__closure__ is None:  # the cache key does not cover captured variables
        with suppress(RuntimeError, OSError):  # no writable directory or no source: never cache
            compiled._cache = KernelCache(function)
    return compiled


def reduction_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel whose sums may be reordered, so that LLVM can vectorize them."""
    return kernel(function, fastmath={"reassoc", "contract"})


def kernel_helper(function: Callable[..., Any]) -> Any:
    """Compile a function for kernels only. Without a Python wrapper it compiles twice as fast."""
    return numba.njit(function, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
