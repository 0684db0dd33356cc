"""The waveform and spectrogram that the page shows. They need no compiled kernel."""

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.dsp import banks
from sonomap.audio.io.playback import read_clip
from sonomap.dataset import Clip, Floats

COLUMN_COUNT = 320
BAND_COUNT = 80
_FFT_SIZE = 2048
_MIN_WINDOW_SAMPLES = 256
_WINDOW_COLUMNS = 8
_MIN_FREQUENCY = 20
_MAX_FREQUENCY = 16_000
_DYNAMIC_RANGE_DB = 70
_DEFAULT_SAMPLE_RATE = 44_100  # for a clip without samples
_MAX_FULL_READ_SECONDS = 900.0  # of a longer clip, only one excerpt is read for each column
_EXCERPT_SECONDS = 0.25
_CHANNEL_LEVEL_STRIDE = 8


def compute_overview(clip: Clip, duration_seconds: float) -> tuple[Floats, NDArray[np.uint8]]:
    """Return the waveform and the mel spectrogram of ``clip``.

    The waveform is (COLUMN_COUNT,) peaks from 0 to 1. The spectrogram is (BAND_COUNT,
    COLUMN_COUNT) levels from 0 to 255, linear in decibels, with the highest band first.
    """
    column_seconds = duration_seconds / COLUMN_COUNT
    peaks = np.zeros(COLUMN_COUNT, np.float32)
    frames = np.zeros((COLUMN_COUNT, _FFT_SIZE), np.float32)
    sample_rate = _DEFAULT_SAMPLE_RATE
    for block_start, excerpt in _select_excerpts(clip, duration_seconds):
        for block in read_clip(excerpt):
            sample_rate = block.rate
            if not block.samples.size:
                continue
            channel_levels = np.abs(block.samples[:, ::_CHANNEL_LEVEL_STRIDE]).sum(axis=1)
            samples = block.samples[channel_levels.argmax()]
            _update_columns(peaks, frames, samples, sample_rate, block_start, column_seconds)
            block_start += len(samples) / sample_rate
    waveform = peaks / max(float(peaks.max()), 1e-20)
    return waveform, _compute_spectrogram(frames, sample_rate, column_seconds)


def _select_excerpts(clip: Clip, duration_seconds: float) -> list[tuple[float, Clip]]:
    """Return the parts of ``clip`` to read, each with its offset in seconds."""
    if duration_seconds <= _MAX_FULL_READ_SECONDS:
        return [(0.0, clip)]
    offsets = np.arange(COLUMN_COUNT) * (duration_seconds / COLUMN_COUNT)
    return [
        (offset, Clip(clip.path, clip.start + offset, clip.start + offset + _EXCERPT_SECONDS))
        for offset in offsets.tolist()
    ]


def _update_columns(
    peaks: Floats,
    frames: Floats,
    samples: Floats,
    sample_rate: int,
    start_seconds: float,
    column_seconds: float,
) -> None:
    """Update ``peaks`` and fill the empty ``frames``, in the columns that ``samples`` overlaps."""
    end_seconds = start_seconds + len(samples) / sample_rate
    first_column = int(start_seconds / column_seconds + 1e-9)
    last_column = int(end_seconds / column_seconds)
    columns = np.arange(first_column, min(last_column + 1, COLUMN_COUNT))
    if not len(columns):
        return
    offsets = ((columns * column_seconds - start_seconds) * sample_rate).astype(int)
    offsets = offsets.clip(0, len(samples) - 1)
    peaks[columns] = np.maximum(peaks[columns], np.maximum.reduceat(np.abs(samples), offsets))
    padded_samples = np.pad(samples, _FFT_SIZE // 2)  # centers each frame on its offset
    is_empty = ~frames[columns].any(axis=1)
    frames[columns[is_empty]] = padded_samples[offsets[is_empty, np.newaxis] + np.arange(_FFT_SIZE)]


def _compute_spectrogram(
    frames: Floats, sample_rate: int, column_seconds: float
) -> NDArray[np.uint8]:
    # A short sound needs a short window, or its attack would blur across many columns.
    window_samples = _WINDOW_COLUMNS * column_seconds * sample_rate
    window_deviation = float(np.clip(window_samples, _MIN_WINDOW_SAMPLES, _FFT_SIZE)) / 6
    window = np.exp(-0.5 * np.square((np.arange(_FFT_SIZE) - _FFT_SIZE // 2) / window_deviation))
    centered_frames = frames - frames.mean(axis=1, keepdims=True)
    power = np.square(np.abs(np.fft.rfft(centered_frames * window)))
    band_edges = banks.compute_mel_edges(
        BAND_COUNT, _MIN_FREQUENCY, min(_MAX_FREQUENCY, sample_rate / 2)
    )
    filter_bank = banks.build_triangular_bank(
        banks.compute_bin_frequencies(_FFT_SIZE, sample_rate), band_edges
    )
    levels_db = 10 * np.log10(filter_bank[::-1] @ power.T + 1e-30)
    relative_levels = 1 + (levels_db - levels_db.max()) / _DYNAMIC_RANGE_DB
    return (255 * relative_levels.clip(0, 1)).astype(np.uint8)
