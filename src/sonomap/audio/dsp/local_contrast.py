"""Local contrast normalization of a spectrogram, over a Gaussian window of 9 by 9 points."""

from functools import cache

import numpy as np

from sonomap.audio.dsp import banks
from sonomap.audio.dsp.convolution import convolve_rows
from sonomap.dataset import Floats

_RADIUS = 4  # bins and frames
_SIGMA = 2
_TIME_WINDOW = np.exp(-0.5 * (np.arange(-_RADIUS, _RADIUS + 1) / _SIGMA) ** 2)
_EPSILON = np.float32(1e-10)


def normalize_local_contrast(spectrogram: Floats) -> Floats:
    """Return (x - m) / max(s, mean(s)), where m and s are the local mean and deviation of x.

    ``spectrogram`` and the result have shape (bin_count, frame_count).
    """
    bin_count, frame_count = spectrogram.shape
    frequency_filter = _design_frequency_filter(bin_count)
    window_sums = convolve_rows(np.ones((1, frame_count), np.float32), _TIME_WINDOW)

    def compute_local_mean(values: Floats) -> Floats:
        return convolve_rows(frequency_filter @ values, _TIME_WINDOW) / window_sums

    centered = spectrogram - compute_local_mean(spectrogram)
    deviation = np.sqrt(compute_local_mean(centered * centered))
    return centered / np.maximum(deviation, deviation.mean() + _EPSILON)


@cache
def _design_frequency_filter(bin_count: int) -> Floats:
    distances = np.arange(bin_count)[:, np.newaxis] - np.arange(bin_count)
    weights = np.exp(-0.5 * (distances / _SIGMA) ** 2) * (abs(distances) <= _RADIUS)
    return banks.normalize_rows(weights).astype(np.float32)
