"""Helpers that run SIMD intrinsics.

Functions are compiled without a cache, so a test always runs the intrinsic's current source.
"""

import numba
import numpy as np

from sonomap.kernels.memory import create_shape, store_rows
from sonomap.kernels.simd import SIMD_WIDTH

THREE_ROWS = create_shape(3)
SENTINEL = -999.0


def create_random_array(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)


def evaluate_rows(function, row_count, *arguments):
    """Return the vector ``function(*arguments)`` as an array of shape (row_count, SIMD_WIDTH)."""
    compiled = numba.njit(function, no_cpython_wrapper=True)

    @numba.njit
    def write_rows(output, arguments):
        store_rows(output, 0, SIMD_WIDTH, compiled(*arguments))

    output = np.full((row_count, SIMD_WIDTH), SENTINEL, np.float32)
    write_rows(output, arguments)
    return output
