"""Echo Nest's segment features, recomputed from audio after Jehan's thesis (2005).

The service published no code, and its timbre basis is unknown: the mean and the 11 lowest
two-dimensional DCT basis functions replace it. These values are therefore never mixed with the
service's own analyses.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.chunks import AudioChunk
from sonomap.audio.dsp import banks
from sonomap.audio.dsp.convolution import convolve_rows
from sonomap.audio.dsp.moments import Doubles
from sonomap.audio.dsp.resample import resample
from sonomap.audio.dsp.spectrum import Spectrogram, build_hann_window
from sonomap.audio.features.base import ChunkwiseFeatureSet
from sonomap.audio.features.segments import (
    COLUMNS,
    GROUPS,
    PITCH_COUNT,
    TIMBRE_COUNT,
    compute_segment_statistics,
)
from sonomap.dataset import Floats

type Indices = NDArray[np.intp]

SAMPLE_RATE = 22_050
FRAME_LENGTH = 256
HOP_LENGTH = 128
FFT_SIZE = 1024
FRAMES_PER_SECOND = SAMPLE_RATE / HOP_LENGTH

_BARK_BAND_COUNT = 23
_MIN_POWER = np.float32(1e-6)
_MASKING_FRAME_COUNT = 34  # 200 ms
_MASKING_DECAY = np.cos(np.pi / 2 * np.arange(_MASKING_FRAME_COUNT) / _MASKING_FRAME_COUNT) ** 2
MASKING_FILTER = _MASKING_DECAY / _MASKING_DECAY.sum()

ONSET_WINDOW = np.hanning(27)  # 150 ms
MIN_SEGMENT_LENGTH = round(0.06 * FRAMES_PER_SECOND)
_MIN_ONSET_STRENGTH = 0.05  # relative to the strongest

_ATTACK_FRAME_COUNT = 10
_SUSTAIN_FRAME_COUNT = 10
_PATCH_FRAME_COUNT = _ATTACK_FRAME_COUNT + _SUSTAIN_FRAME_COUNT
_DCT_ORDER_COUNT = 5

_PITCH_DECIMATION = 2
_PITCH_RATE = SAMPLE_RATE // _PITCH_DECIMATION
_MIN_PITCH_FFT_SIZE = 4096
_MAX_PITCH_FFT_SIZE = 32_768  # three seconds
_MIN_NOTE = 36  # C2, as a MIDI note
_END_NOTE = 108


class Echonest(ChunkwiseFeatureSet):
    def __init__(self) -> None:
        self.columns = COLUMNS
        self.groups = GROUPS
        self._spectrogram = Spectrogram(
            window=build_hann_window(FRAME_LENGTH),
            hop_length=HOP_LENGTH,
            fft_size=FFT_SIZE,
            bank=build_bark_bank(),
        )
        self._spreading_matrix = build_spreading_matrix().astype(np.float32)
        self._timbre_basis = build_timbre_basis().astype(np.float32)

    def summarize_chunk(self, chunk: AudioChunk) -> Doubles:
        """Return shape (29, segment_count), as ``compute_segment_statistics`` takes it.

        Decibels are relative to the chunk's level.
        """
        samples = chunk.resample_to(SAMPLE_RATE)
        bands, _ = self._spectrogram.transform_signals([samples])
        masked_powers = convolve_rows(self._spreading_matrix @ bands, MASKING_FILTER, causal=True)
        decibels = 10 * np.log10(np.maximum(masked_powers, _MIN_POWER))
        loudness = decibels.mean(axis=0)
        starts, confidence = _detect_segments(decibels, loudness)
        lengths = np.diff(starts, append=len(loudness))
        max_loudness = np.maximum.reduceat(loudness, starts)
        peak_frames = np.flatnonzero(loudness == np.repeat(max_loudness, lengths))
        peak_times = (peak_frames[peak_frames.searchsorted(starts)] - starts) / FRAMES_PER_SECOND
        durations = np.diff(starts / FRAMES_PER_SECOND, append=chunk.seconds)
        pitches = _compute_pitches(
            resample(samples, SAMPLE_RATE, _PITCH_RATE), starts * HOP_LENGTH // _PITCH_DECIMATION
        )
        timbre = self._timbre_basis @ _extract_patches(decibels, starts, lengths)
        return np.vstack(
            [pitches, timbre, max_loudness, peak_times, loudness[starts], durations, confidence]
        )

    def combine_summaries(self, summaries: Sequence[Doubles]) -> Doubles:
        return compute_segment_statistics(np.hstack(summaries))


def build_bark_bank() -> banks.Matrix:
    """Return filters one Bark wide, weighted by the outer ear's response: shape (23, bin_count)."""
    kilohertz = np.maximum(banks.compute_bin_frequencies(FFT_SIZE, SAMPLE_RATE), 1) / 1000
    decibels = (
        -3.64 * kilohertz**-0.8 + 6.5 * np.exp(-0.6 * (kilohertz - 3.3) ** 2) - 0.001 * kilohertz**4
    )
    barks = 13 * np.arctan(0.76 * kilohertz) + 3.5 * np.arctan((kilohertz / 7.5) ** 2)
    gains = 10 ** (np.maximum(decibels, -150) / 10)
    return banks.build_rectangular_bank(barks, range(_BARK_BAND_COUNT + 1)) * gains


def build_spreading_matrix() -> banks.Matrix:
    """Return the fraction of each band's power (column) that masks each band (row)."""
    barks = np.arange(_BARK_BAND_COUNT)
    distances = barks[:, np.newaxis] - barks + 0.474
    return 10 ** ((15.81 + 7.5 * distances - 17.5 * np.sqrt(1 + distances**2)) / 10)


def build_timbre_basis() -> banks.Matrix:
    """Return the 12 lowest DCT basis functions of a patch, of shape (12, 23 * 20)."""
    all_orders = np.ndindex(_DCT_ORDER_COUNT, _DCT_ORDER_COUNT)
    orders = sorted(all_orders, key=lambda order: (sum(order), max(order)))[:TIMBRE_COUNT]
    band_basis = banks.build_dct_basis(_DCT_ORDER_COUNT, _BARK_BAND_COUNT)
    time_basis = banks.build_dct_basis(_DCT_ORDER_COUNT, _PATCH_FRAME_COUNT)
    basis = [
        np.outer(band_basis[band_order], time_basis[time_order]).ravel()
        for band_order, time_order in orders
    ]
    return np.array(basis) / np.sqrt(_BARK_BAND_COUNT * _PATCH_FRAME_COUNT)


def build_chroma_bank(fft_size: int, rate: float) -> banks.Matrix:
    """Assign each bin in six octaves from C2 to its nearest pitch class: shape (12, bin_count)."""
    frequencies = np.maximum(banks.compute_bin_frequencies(fft_size, rate), 1)
    notes = np.round(69 + 12 * np.log2(frequencies / 440))
    is_in_class = notes % PITCH_COUNT == np.arange(PITCH_COUNT)[:, np.newaxis]
    return (is_in_class & (notes >= _MIN_NOTE) & (notes < _END_NOTE)).astype(float)


def _detect_segments(decibels: Floats, loudness: Floats) -> tuple[Indices, Floats]:
    """Return each segment's first frame, and its onset strength relative to the strongest.

    ``decibels`` has shape (band_count, frame_count), and ``loudness`` is its mean over bands.
    """
    flux = np.maximum(np.diff(decibels, axis=1, prepend=decibels[:, :1]), 0).sum(axis=0)
    envelope = convolve_rows(flux[np.newaxis], ONSET_WINDOW)[0]
    max_strength = max(envelope.max(), 1e-6)
    interior = envelope[1:-1]
    is_maximum = (interior > envelope[:-2]) & (interior >= envelope[2:])
    peaks = 1 + np.flatnonzero(is_maximum & (interior >= _MIN_ONSET_STRENGTH * max_strength))
    # A segment starts at the loudness minimum that precedes its onset.
    falling_frames = np.flatnonzero(np.diff(loudness, prepend=np.inf) <= 0)
    candidates = falling_frames[falling_frames.searchsorted(peaks, "right") - 1]
    starts = [0]
    strengths = [1.0]
    for start, peak in zip(candidates.tolist(), peaks.tolist(), strict=True):
        if start - starts[-1] >= MIN_SEGMENT_LENGTH and len(loudness) - start >= MIN_SEGMENT_LENGTH:
            starts.append(start)
            strengths.append(envelope[peak] / max_strength)
    return np.array(starts), np.array(strengths, np.float32)


def _extract_patches(decibels: Floats, starts: Indices, lengths: Indices) -> Floats:
    """Return each segment's first ten frames, and ten that are evenly spaced over the rest.

    The result has shape (band_count * 20, segment_count).
    """
    attack_offsets = np.broadcast_to(
        np.arange(_ATTACK_FRAME_COUNT)[:, np.newaxis], (_ATTACK_FRAME_COUNT, len(starts))
    )
    fractions = (np.arange(_SUSTAIN_FRAME_COUNT)[:, np.newaxis] + 0.5) / _SUSTAIN_FRAME_COUNT
    sustain_offsets = _ATTACK_FRAME_COUNT + fractions * (lengths - _ATTACK_FRAME_COUNT)
    offsets = np.minimum(np.vstack([attack_offsets, sustain_offsets]).astype(int), lengths - 1)
    return decibels[:, starts + offsets].reshape(-1, len(starts))


def _compute_pitches(samples: Floats, starts: Indices) -> Floats:
    """Return the chroma of each Hann-windowed segment, with a maximum of 1: (12, segment_count).

    ``starts`` are sample indices. Segments with one FFT size share a transform.
    """
    lengths = np.diff(starts, append=len(samples))
    frame_lengths = lengths.clip(1, _MAX_PITCH_FFT_SIZE)
    origins = np.repeat(starts.astype(np.float32) - 0.5, lengths)
    positions = np.arange(len(samples), dtype=np.float32) - origins
    phase_steps = np.repeat((np.pi / frame_lengths).astype(np.float32), lengths)
    windowed = samples * np.square(np.sin(positions * phase_steps))
    fft_sizes = np.maximum(_MIN_PITCH_FFT_SIZE, 2 ** np.ceil(np.log2(frame_lengths)).astype(int))
    pitches = np.empty((PITCH_COUNT, len(starts)), np.float32)
    for fft_size in np.unique(fft_sizes).tolist():
        indices = np.flatnonzero(fft_sizes == fft_size)
        frames = np.zeros((len(indices), fft_size), np.float32)
        for frame, start, length in zip(
            frames, starts[indices].tolist(), frame_lengths[indices].tolist(), strict=True
        ):
            frame[:length] = windowed[start : start + length]
        pitches[:, indices] = _get_chroma_transform(fft_size).transform_frames(
            frames.ravel(), np.arange(0, frames.size, fft_size)
        )
    pitches /= np.maximum(pitches.max(axis=0), 1e-10)
    return pitches


@cache
def _get_chroma_transform(fft_size: int) -> Spectrogram:
    bank = build_chroma_bank(fft_size, _PITCH_RATE)
    return Spectrogram(window=np.ones(fft_size), fft_size=fft_size, bank=bank)
