"""Identification of matrix rows by a hash of their values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import xxhash

_BATCH_ELEMENTS = 2**18


def hash_rows(matrix: NDArray[Any]) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each row's bytes. It is the same in every run and release."""
    hash_bytes = xxhash.xxh3_64_intdigest
    buffer = memoryview(np.ascontiguousarray(matrix).reshape(-1).view(np.uint8))
    row_bytes = matrix.shape[1] * matrix.itemsize
    offsets = range(0, len(buffer), row_bytes)
    hashes = (hash_bytes(buffer[offset : offset + row_bytes]) for offset in offsets)
    return np.fromiter(hashes, np.uint64, len(matrix))


def hash_table_rows(matrix: NDArray[Any]) -> NDArray[np.uint64]:
    """Hash each row as float64, because a table's dtype may widen when a row is added."""
    batches = np.array_split(matrix, 1 + matrix.size // _BATCH_ELEMENTS)
    return np.concatenate([hash_rows(batch.astype(float)) for batch in batches if len(batch)])


def search_hashes(
    sorted_hashes: NDArray[np.uint64], queries: NDArray[np.uint64]
) -> NDArray[np.intp]:
    """Return the index of each of ``queries`` in ``sorted_hashes``, or -1 if it is absent."""
    order = np.argsort(queries)  # sorted queries cause fewer cache misses
    indices = np.empty(len(queries), np.intp)
    indices[order] = np.minimum(sorted_hashes.searchsorted(queries[order]), len(sorted_hashes) - 1)
    return np.where(sorted_hashes[indices] == queries, indices, -1)


def find_unique_rows(matrix: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return each distinct row's first index, ascending, and each row's index into those."""
    hashes = hash_rows(matrix)
    if np.diff(np.sort(hashes)).all():  # no duplicates: the usual case, which needs no argsort
        return np.arange(len(hashes)), np.arange(len(hashes))
    _, unique_indices, inverse_indices = np.unique(hashes, return_index=True, return_inverse=True)
    order = np.argsort(unique_indices)
    return unique_indices[order], np.argsort(order)[inverse_indices]
