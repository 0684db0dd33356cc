"""The fundamental frequency in 16 frames, at even quantiles of a chunk's amplitude.

The period is the first peak of the normalized autocorrelation that comes near the highest
(McLeod and Wyvill, 2005), corrected for the window (Boersma, 1993).
"""

from functools import cache

import numpy as np

from sonomap.audio.chunks import ChunkBatch
from sonomap.audio.dsp.spectrum import Autocorrelation, Spectrogram, build_hann_window
from sonomap.audio.representations.chroma import SAMPLE_RATE, Chromagram
from sonomap.audio.representations.frames import FRAMES_PER_SECOND, MARGIN_FRAME_COUNT, MelFrames
from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel

_FRAME_COUNT = 16
_QUANTILES = (np.arange(_FRAME_COUNT, dtype=np.float32) + 0.5) / _FRAME_COUNT
_FFT_SIZE = 1024
_LAGS_PER_SAMPLE = 2
_LAG_COUNT = 512  # down to 31 Hz
_PEAK_THRESHOLD = 0.9  # relative to the highest peak
_WINDOW = build_hann_window(768)
_WINDOW_POWER = np.abs(np.fft.rfft(_WINDOW, 2 * _FFT_SIZE)) ** 2
_WINDOW_AUTOCORRELATION = np.fft.irfft(_WINDOW_POWER, 2 * _FFT_SIZE * _LAGS_PER_SAMPLE)[:_LAG_COUNT]
_WINDOW_TAPER = _WINDOW_AUTOCORRELATION / _WINDOW_AUTOCORRELATION[0]
_CORRECTION_EXPONENT = -0.8  # -1 would undo the taper fully
_WINDOW_CORRECTION = (_WINDOW_TAPER**_CORRECTION_EXPONENT).astype(np.float32)


class PitchTrack:
    """Pitch estimates, of shape (16, chunk_count).

    Attributes:
        frequencies: In Hz.
        clarity: The height of the autocorrelation peak, from 0 for noise to 1 for a steady tone.
    """

    def __init__(self, batch: ChunkBatch) -> None:
        frames = batch.get_or_compute(MelFrames)
        signals = batch.get_or_compute(Chromagram).signals
        spectrogram, autocorrelation = _get_transforms()
        center_frames = frames.frame_index.find_quantiles(np.sqrt(frames.energy), _QUANTILES)
        margins = np.minimum(MARGIN_FRAME_COUNT, frames.start_frames)
        center_samples = (center_frames + margins) * (SAMPLE_RATE // FRAMES_PER_SECOND)
        padded, offsets = spectrogram.concatenate_signals(signals)
        frame_starts = offsets + np.minimum(center_samples, [len(samples) for samples in signals])
        estimates = np.empty((len(signals), 2, _FRAME_COUNT), np.float32)
        # The frames of one chunk fill the SIMD lanes, so chunks are transformed separately.
        for chunk_starts, chunk_estimates in zip(frame_starts.T, estimates, strict=True):
            powers = spectrogram.transform_frames(padded, chunk_starts)
            correlations = autocorrelation.transform_rows(powers.T)
            _estimate_pitches(correlations * _WINDOW_CORRECTION[:, np.newaxis], chunk_estimates)
        self.clarity, self.frequencies = estimates.transpose(1, 2, 0).copy()


@cache
def _get_transforms() -> tuple[Spectrogram, Autocorrelation]:
    bin_count = _FFT_SIZE // 2 + 1
    return (
        Spectrogram(window=_WINDOW, fft_size=_FFT_SIZE, bank=bin_count),
        Autocorrelation(
            bin_count=bin_count, fft_size=_LAGS_PER_SAMPLE * _FFT_SIZE, lag_count=_LAG_COUNT
        ),
    )


@kernel
def _estimate_pitches(correlations: Floats, output: Floats) -> None:
    """Write each frame's clarity to ``output[0]``, and its frequency in Hz to ``output[1]``.

    ``correlations`` has shape (_LAG_COUNT, frame_count).
    """
    for frame in range(output.shape[1]):
        # Skip the lobe around lag 0, which any smooth signal has.
        min_lag = 1
        while min_lag < _LAG_COUNT - 1 and correlations[min_lag, frame] > 0:
            min_lag += 1
        max_peak = 0.0
        period = 1.0
        for lag in range(_LAG_COUNT - 2, min_lag, -1):
            left = correlations[lag - 1, frame]
            center = correlations[lag, frame]
            right = correlations[lag + 1, frame]
            if left < center >= right and center > _PEAK_THRESHOLD * max_peak:
                max_peak = max(max_peak, center)
                # The vertex of the parabola through the three points.
                period = lag + (left - right) / (2 * (left - 2 * center + right))
        output[0, frame] = min(1.0, max_peak / (correlations[0, frame] + 1e-12))
        output[1, frame] = _LAGS_PER_SAMPLE * SAMPLE_RATE / period
