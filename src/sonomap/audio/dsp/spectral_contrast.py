"""The spectral valley and peak of each band, with one frame in each SIMD lane."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import allocate_aligned, create_shape, load, store, zeros
from sonomap.kernels.simd import SIMD_WIDTH, maximum, minimum

_ONE_ROW = create_shape(1)
_QUANTILE_COUNT = 5  # a valley or a peak is a fifth of the bins


class SpectralContrast:
    """Compute valleys and peaks. Band b has the bins in [``edges[b]``, ``edges[b + 1]``)."""

    def __init__(self, edges: Sequence[int]) -> None:
        self._edges = np.array(edges)
        networks = [start + _build_sorting_network(end - start) for start, end in pairwise(edges)]
        self._comparators = (np.concatenate(networks) * SIMD_WIDTH).astype(np.uint32)

    def compute_extremes(self, power: Floats) -> Floats:
        """Return the mean power of the weakest fifth of each band's bins, and of the strongest.

        ``power`` has shape (bin_count, frame_count), where frame_count is a multiple of
        ``SIMD_WIDTH``. The result has shape (2, band_count, frame_count).
        """
        output = np.empty((2, len(self._edges) - 1, power.shape[1]), np.float32)
        buffer = allocate_aligned((len(power), SIMD_WIDTH))
        _fill_extremes(power, self._edges, self._comparators, buffer, output)
        return output


def _build_sorting_network(count: int) -> NDArray[np.intp]:
    """Return the index pairs whose compare-and-swap, in order, sorts ``count`` values.

    This is Batcher's merge exchange (Knuth, 5.2.2).
    """
    indices = np.arange(count)
    top_bit = 1 << (count - 1).bit_length() >> 1
    comparators = []
    for shift in range(top_bit.bit_length()):
        bit = top_bit >> shift
        merge_size = top_bit
        required_bit = 0
        distance = bit
        while distance:
            low_indices = indices[(indices & bit == required_bit) & (indices + distance < count)]
            comparators.append(np.column_stack([low_indices, low_indices + distance]))
            distance = merge_size - bit
            merge_size //= 2
            required_bit = bit
    return np.concatenate(comparators)


@kernel
def _fill_extremes(
    power: Floats,
    edges: NDArray[np.int64],
    comparators: NDArray[np.uint32],
    buffer: Floats,
    output: Floats,
) -> None:
    """Sort each band in ``buffer``, at the offset pairs in ``comparators``; average its ends."""
    band_count = len(edges) - 1
    frame_count = power.shape[1]
    for frame in range(0, frame_count, SIMD_WIDTH):
        for bin_index in range(len(power)):
            store(buffer, bin_index * SIMD_WIDTH, load(power, bin_index * frame_count + frame))
        for comparator in range(len(comparators)):
            low_offset = comparators[comparator, 0]
            high_offset = comparators[comparator, 1]
            first = load(buffer, low_offset)
            second = load(buffer, high_offset)
            store(buffer, low_offset, minimum(first, second))
            store(buffer, high_offset, maximum(first, second))
        for band in range(band_count):
            tail_length = (edges[band + 1] - edges[band] + _QUANTILE_COUNT - 1) // _QUANTILE_COUNT
            valley_sum = peak_sum = zeros(_ONE_ROW)
            for rank in range(tail_length):
                valley_sum += load(buffer, (edges[band] + rank) * SIMD_WIDTH)
                peak_sum += load(buffer, (edges[band + 1] - 1 - rank) * SIMD_WIDTH)
            store(output, band * frame_count + frame, valley_sum / tail_length)
            store(output, (band_count + band) * frame_count + frame, peak_sum / tail_length)
