"""Partial sorting of (float32, index) pairs, each packed into one int64 key.

The value is in the high 32 bits and the index in the low 32, so a tie goes to the lower index.
"""

import numpy as np
from numpy.typing import NDArray

from sonomap.kernels.jit import kernel_helper

INDEX_MASK = 0xFFFFFFFF
_MAGNITUDE_MASK = 0x7FFFFFFF


@kernel_helper
def pack_key(value: float, index: int) -> np.int64:
    bits = np.int64(np.float32(value).view(np.int32))
    # Inverting a negative number's magnitude makes integer order agree with float order.
    return (bits ^ ((bits >> 63) & _MAGNITUDE_MASK)) << 32 | np.int64(index)


@kernel_helper
def unpack_value(key: int) -> np.float32:
    """Return the value of ``key``, which must not be negative."""
    return np.int32(key >> 32).view(np.float32)


def unpack_keys(keys: NDArray[np.int64]) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Return the values, which must not be negative, and the indices, in the shape of ``keys``."""
    halves = keys.view(np.int32)
    return halves[..., 1::2].view(np.float32).copy(), halves[..., ::2].copy()


@kernel_helper
def partition_keys(keys: NDArray[np.int64], low: int, high: int, nth: int) -> None:
    """Partition the distinct ``keys[low:high]`` in place, by quickselect with a median of three.

    Afterwards ``keys[nth]`` is in its sorted position, and all smaller keys precede it.
    """
    unsigned = np.uint64  # Numba omits the wraparound check for an unsigned index
    while high - low > 1:
        last = high - 1
        left = low + (high - low) // 4
        middle = (low + high) // 2
        right = last - (high - low) // 4
        left_key = keys[unsigned(left)]
        middle_key = keys[unsigned(middle)]
        right_key = keys[unsigned(right)]
        pivot = max(min(left_key, middle_key), min(max(left_key, middle_key), right_key))
        if pivot == left_key:
            pivot_index = left
        elif pivot == middle_key:
            pivot_index = middle
        else:
            pivot_index = right
        keys[unsigned(pivot_index)] = keys[unsigned(last)]
        split = low
        for index in range(low, last):  # branchless, because the comparison is unpredictable
            key = keys[unsigned(index)]
            keys[unsigned(index)] = keys[unsigned(split)]
            keys[unsigned(split)] = key
            split += key < pivot
        keys[unsigned(last)] = keys[unsigned(split)]
        keys[unsigned(split)] = pivot
        if split == nth:
            return
        if split < nth:
            low = split + 1
        else:
            high = split
