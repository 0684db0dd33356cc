"""The spectrum in quarter tones every 100 ms, and the strength of each pitch class."""

from functools import cache

import numpy as np

from sonomap.audio.chunks import ChunkBatch
from sonomap.audio.dsp import banks
from sonomap.audio.dsp.ragged import Array, sum_columns
from sonomap.audio.dsp.resample import resample
from sonomap.audio.dsp.spectrum import Spectrogram, build_hann_window
from sonomap.audio.representations import frames
from sonomap.dataset import Floats

SAMPLE_RATE = 8_000
PITCH_CLASS_COUNT = 12

_FFT_SIZE = 2048
_HOP_LENGTH = SAMPLE_RATE // 10
_QUARTER_TONE_COUNT = 144  # six octaves
_QUARTER_TONES = np.arange(_QUARTER_TONE_COUNT)
_LOWEST_NOTE = 36  # C2, as a MIDI note
_A440_NOTE = 69
_BASS_BAND_COUNT = 10
_BASS_EDGES = np.geomspace(25, 700, _BASS_BAND_COUNT + 2)
_CONTRAST_SIGMA = 5  # quarter tones


class Chromagram:
    """The pitch content of a batch's trimmed signals.

    Attributes:
        signals: Each chunk's trimmed samples, at ``SAMPLE_RATE``.
        frame_index: Maps the frames to chunks.
        weights: The fourth root of each frame's power, scaled to sum to 1 over each chunk.
        bass_powers: Ten bands from 25 to 700 Hz, of shape (10, frame_count).
        contrast: Each quarter tone's log power minus the mean of its neighbors', of shape
            (144, frame_count).
        peaks: The positive part of ``contrast``.
        salience: The strength of each pitch class, of shape (12, frame_count).
        chroma: ``salience``, scaled to sum to 1 in each frame.
    """

    def __init__(self, batch: ChunkBatch) -> None:
        self.signals = [
            resample(samples, frames.SAMPLE_RATE, SAMPLE_RATE)
            for samples in batch.get_or_compute(frames.MelFrames).signals
        ]
        bands, frame_index = _get_spectrogram().transform_signals(self.signals)
        self.frame_index = frame_index
        bands = bands + np.float32(1e-12)
        weights = np.sqrt(np.sqrt(sum_columns(bands)))
        self.weights = weights / frame_index.broadcast_to_frames(frame_index.sum(weights))
        self.bass_powers = bands[_QUARTER_TONE_COUNT:]
        log_powers = np.log(bands[:_QUARTER_TONE_COUNT] + np.float32(1e-7))
        self.contrast = frame_index.apply_matrix(_get_contrast_filter(), log_powers)
        self.peaks = np.maximum(self.contrast, 0)
        semitones = self.peaks[::2] * np.sqrt(np.sqrt(bands[:_QUARTER_TONE_COUNT:2]))
        octaves = semitones.reshape(-1, PITCH_CLASS_COUNT * frame_index.frame_count)
        self.salience = sum_columns(octaves).reshape(PITCH_CLASS_COUNT, -1)
        self.chroma = self.salience / (sum_columns(self.salience) + np.float32(1e-6))

    def average_frames(self, values: Array) -> Array:
        """Return the mean over each chunk of ``values``, weighted by ``weights``."""
        return self.frame_index.sum(values * self.weights)


@cache
def _get_spectrogram() -> Spectrogram:
    frequencies = banks.compute_bin_frequencies(_FFT_SIZE, SAMPLE_RATE)
    centers = 440 * 2 ** ((_LOWEST_NOTE - _A440_NOTE + _QUARTER_TONES[:, np.newaxis] / 2) / 12)
    widths = np.maximum(centers * (2 ** (1 / 24) - 1), frequencies[1])
    quarter_tone_bank = np.maximum(1 - np.abs(frequencies - centers) / widths, 0)
    bass_bank = banks.build_triangular_bank(frequencies, _BASS_EDGES)
    return Spectrogram(
        window=build_hann_window(_FFT_SIZE),
        hop_length=_HOP_LENGTH,
        fft_size=_FFT_SIZE,
        bank=banks.normalize_rows(np.vstack([quarter_tone_bank, bass_bank])),
    )


@cache
def _get_contrast_filter() -> Floats:
    distances = _QUARTER_TONES[:, np.newaxis] - _QUARTER_TONES
    local_mean = banks.normalize_rows(np.exp(-0.5 * (distances / _CONTRAST_SIGMA) ** 2))
    return (np.eye(_QUARTER_TONE_COUNT) - local_mean).astype(np.float32)
