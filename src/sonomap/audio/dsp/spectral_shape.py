"""The spectral centroid, rolloff and flux of each frame, with one frame in each SIMD lane."""

import numpy as np

from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import allocate_aligned, create_shape, load, store, zeros
from sonomap.kernels.simd import SIMD_WIDTH, less, sqrt

_ONE_ROW = create_shape(1)
_EPSILON = 1e-10


def compute_spectral_shape(power: Floats, rolloff_fraction: float) -> Floats:
    """Return the centroid, rolloff and flux, of shape (3, frame_count).

    ``power`` has shape (bin_count, frame_count), where frame_count is a multiple of ``SIMD_WIDTH``.
    With magnitudes m[k] that sum to 1, the centroid is Σk·m[k], the rolloff is the bin at which
    their cumulative sum reaches ``rolloff_fraction``, and the flux is the squared distance from the
    magnitudes of the previous frame.
    """
    output = np.empty((3, power.shape[1]), np.float32)
    magnitudes = allocate_aligned((len(power), 2 * SIMD_WIDTH))
    magnitudes.fill(0)
    _fill_spectral_shape(power, rolloff_fraction, magnitudes, output)
    return output


@kernel
def _fill_spectral_shape(
    power: Floats, rolloff_fraction: float, magnitudes: Floats, output: Floats
) -> None:
    """Fill ``output``, using ``magnitudes`` as a buffer.

    Each of its rows holds the previous vector of frames and then the current one, so that an
    unaligned load shifts by one frame.
    """
    bin_count, frame_count = power.shape
    for frame in range(0, frame_count, SIMD_WIDTH):
        magnitude_sum = zeros(_ONE_ROW) + _EPSILON
        for bin_index in range(bin_count):
            magnitude_sum += sqrt(load(power, bin_index * frame_count + frame))
        scale = 1.0 / magnitude_sum
        for bin_index in range(bin_count):
            offset = (2 * bin_index + 1) * SIMD_WIDTH
            store(magnitudes, offset - SIMD_WIDTH, load(magnitudes, offset))
            store(magnitudes, offset, sqrt(load(power, bin_index * frame_count + frame)) * scale)
        centroid = cumulative_sum = rolloff = flux = zeros(_ONE_ROW)
        for bin_index in range(bin_count):
            offset = (2 * bin_index + 1) * SIMD_WIDTH
            magnitude = load(magnitudes, offset)
            difference = magnitude - load(magnitudes, offset - 1)
            centroid += magnitude * bin_index
            cumulative_sum += magnitude
            flux += difference * difference
            rolloff += less(cumulative_sum, rolloff_fraction)
        store(output, frame, centroid)
        # A silent frame never reaches the fraction, and gets a rolloff of 0.
        store(output, frame_count + frame, rolloff * less(rolloff, bin_count))
        store(output, 2 * frame_count + frame, flux)
