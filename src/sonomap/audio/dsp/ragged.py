"""Ragged arrays: the frame sequences of several sounds, concatenated along the last axis.

On a short sound, the overhead of a NumPy call exceeds its work, so each call processes a batch.
Results are bitwise independent of batch composition, so a fixed seed reproduces the embedding.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


class RaggedIndex:
    """Map frames to consecutive sequences of the given ``lengths``.

    The reductions turn shape (..., frame_count) into (..., sequence_count).
    """

    def __init__(self, lengths: Sequence[int] | NDArray[np.integer]) -> None:
        self.lengths = np.asarray(lengths)
        self.offsets = np.append(0, self.lengths.cumsum())
        self.starts = self.offsets[:-1]
        self.sequence_indices = np.arange(len(self.lengths)).repeat(self.lengths)
        """The sequence that each frame belongs to."""
        self.frame_count = len(self.sequence_indices)
        self.local_indices = np.arange(self.frame_count) - self.starts[self.sequence_indices]
        """The index of each frame within its sequence."""
        self._slices = [slice(*bounds) for bounds in pairwise(self.offsets.tolist())]

    def sum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, axis=-1)

    def mean(self, values: Array) -> Array:
        return self.sum(values) / self.lengths.astype(np.float32)

    def max(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.starts, axis=-1)

    def find_first(self, mask: NDArray[np.bool_]) -> Array:
        """Return the local index of each sequence's first true frame, which must exist."""
        indices = np.where(mask, self.local_indices, self.frame_count)
        return np.minimum.reduceat(indices, self.starts)

    def find_last(self, mask: NDArray[np.bool_]) -> Array:
        """Return the local index of each sequence's last true frame, which must exist."""
        return self.max(self.local_indices * mask)

    def find_quantiles(self, weights: Array, fractions: Array) -> Array:
        """Return the local index at which the cumulative ``weights`` reach each of ``fractions``.

        The result has shape (len(fractions), sequence_count).
        """
        cumulative_sums = (sequence.cumsum() for sequence in self.split(weights))
        return np.array([sums.searchsorted(fractions * sums[-1]) for sums in cumulative_sums]).T

    def broadcast_to_frames(self, values: Array) -> Array:
        """Repeat ``values``, of shape (..., sequence_count), to shape (..., frame_count)."""
        return values.take(self.sequence_indices, axis=-1)

    def split(self, values: Array) -> Iterator[Array]:
        return (values[..., frames] for frames in self._slices)

    def apply_matrix(self, matrix: Array, values: Array) -> Array:
        """Compute ``matrix @ values`` for each sequence, because BLAS rounding depends on shape."""
        products = [matrix @ np.ascontiguousarray(sequence) for sequence in self.split(values)]
        return np.concatenate(products, axis=-1)

    def delay_frames(self, values: Array, lag: int) -> Array:
        """Return ``values[..., t - lag]``, with each sequence padded by its end frames."""
        delayed = np.roll(values, lag, axis=-1)
        source_indices = self.local_indices - lag
        is_outside = (source_indices < 0) | (source_indices >= self.lengths[self.sequence_indices])
        padded_frames = is_outside.nonzero()[0]
        end_frames = self.starts if lag > 0 else self.offsets[1:] - 1
        delayed[..., padded_frames] = values[..., end_frames[self.sequence_indices[padded_frames]]]
        return delayed


def sum_columns(values: Array) -> Array:
    """Sum over axis -2 sequentially. For a single column, ``np.sum`` would add pairwise."""
    if values.shape[-1] == 1:
        return values.cumsum(axis=-2)[..., -1, :]
    return np.ascontiguousarray(values).sum(axis=-2)


def transform_columns(matrix: Array, values: Array) -> Array:
    """Compute ``matrix @ values`` for a few columns, with rounding independent of their number."""
    return sum_columns(matrix[..., np.newaxis] * values)
