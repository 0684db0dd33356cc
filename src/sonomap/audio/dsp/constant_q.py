"""A constant-Q transform of four octaves from C2."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sonomap.audio.dsp import banks
from sonomap.audio.dsp.resample import resample
from sonomap.dataset import Floats

BIN_COUNT = 96
BINS_PER_OCTAVE = 24
MIN_FREQUENCY = 65.406
FREQUENCIES = MIN_FREQUENCY * 2 ** (np.arange(BIN_COUNT) / BINS_PER_OCTAVE)

# The top bin is near 1 kHz, so an eighth of 22,050 Hz suffices.
_RATE = 22_050 / 8
_RATE_MULTIPLIER = 4  # makes _RATE an integer, as the resampler requires
_HOP_LENGTH = 64  # 512 samples at 22,050 Hz
_QUALITY_FACTOR = 1 / (2 ** (1 / BINS_PER_OCTAVE) - 1)


def compute_constant_q(samples: Floats, rate: int) -> Floats:
    """Return the magnitudes of mono ``samples``, of shape (BIN_COUNT, frame_count).

    A sine at one of ``FREQUENCIES`` gives its amplitude in that bin.
    """
    samples = resample(samples, _RATE_MULTIPLIER * rate, int(_RATE_MULTIPLIER * _RATE))
    octave_filters = _design_filters()
    frame_length = octave_filters[0].shape[1]
    padded = np.pad(samples, (frame_length // 2, frame_length // 2 + 1))
    frames = sliding_window_view(padded, frame_length)[::_HOP_LENGTH].copy()
    magnitudes = []
    for filters in octave_filters:
        margin = (frame_length - filters.shape[1]) // 2
        real, imaginary = np.split(filters @ frames[:, margin : frame_length - margin].T, 2)
        magnitudes.append(np.sqrt(real * real + imaginary * imaginary))
    return np.vstack(magnitudes)


@cache
def _design_filters() -> list[Floats]:
    """Return, for each octave, Hann-windowed cosines and then sines that are Q periods long."""
    octave_filters = []
    for frequencies in FREQUENCIES.reshape(-1, BINS_PER_OCTAVE, 1):
        half_length = int(_QUALITY_FACTOR * _RATE / frequencies[0, 0] / 2)
        periods = np.arange(-half_length, half_length + 1) * frequencies / _RATE
        is_in_window = abs(periods) < _QUALITY_FACTOR / 2
        window = banks.normalize_rows(np.cos(np.pi * periods / _QUALITY_FACTOR) ** 2 * is_in_window)
        sinusoids = [2 * window * function(2 * np.pi * periods) for function in (np.cos, np.sin)]
        octave_filters.append(np.vstack(sinusoids).astype(np.float32))
    return octave_filters
