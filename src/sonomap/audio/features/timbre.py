"""The default feature set, for any duration: a click, a loop, an ambience or a song.

Every value is independent of the level, and of leading and trailing silence. The small constants
under logarithms and in denominators are floors, which keep near-zero values from dominating
distances. ``docs/features.md`` describes how the weights were chosen.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.chunks import ChunkBatch
from sonomap.audio.dsp import banks
from sonomap.audio.dsp.moments import compute_deltas, compute_moments, compute_power_sums
from sonomap.audio.dsp.ragged import Array, RaggedIndex, sum_columns, transform_columns
from sonomap.audio.dsp.spectrum import Spectrogram
from sonomap.audio.features.base import FeatureSet, build_column_names
from sonomap.audio.representations.chroma import PITCH_CLASS_COUNT, Chromagram
from sonomap.audio.representations.frames import (
    FRAMES_PER_SECOND,
    MEL_BAND_COUNT,
    OCTAVE_COUNT,
    MelFrames,
)
from sonomap.audio.representations.onsets import OnsetEnvelope
from sonomap.audio.representations.pitch import PitchTrack
from sonomap.dataset import Floats
from sonomap.scaling import FeatureGroup

type FeatureValues = dict[str, Array]
"""Arrays of shape (column_count, chunk_count), by feature name."""
type ChunkSummary = tuple[float, NDArray[np.floating]]
"""A chunk's weight and its vector."""


class _Feature(NamedTuple):
    group: str
    name: str
    column_count: int
    weight: float
    """Its contribution to distances, independent of ``column_count``."""
    typical_deviation: float
    """The standard deviation of its columns in a typical library."""


_FEATURES = (
    _Feature("spectrum", "tilt", 6, 1.45, 0.73),
    _Feature("spectrum", "formants", 7, 1.4, 0.22),
    _Feature("spectrum", "resonances", 12, 0.5, 0.13),
    _Feature("spectrum", "loud_cepstrum", 12, 1.15, 0.54),
    _Feature("spectrum", "octave_share", 8, 1.6, 0.21),
    _Feature("spectrum", "bass_share", 10, 1.45, 0.21),
    _Feature("texture", "tonality", 8, 1.75, 0.48),
    _Feature("texture", "ripple", 2, 1.4, 0.66),
    _Feature("texture", "peakiness", 4, 0.65, 0.49),
    _Feature("texture", "crest", 2, 0.75, 0.53),
    _Feature("texture", "coherence", 7, 0.85, 0.24),
    _Feature("movement", "range", 5, 0.95, 0.43),
    _Feature("movement", "speed", 5, 0.85, 0.5),
    _Feature("movement", "fine_speed", 8, 0.75, 0.28),
    _Feature("movement", "shimmer", 4, 0.9, 0.23),
    _Feature("movement", "restlessness", 5, 0.9, 0.35),
    _Feature("movement", "flux", 4, 0.75, 0.49),
    _Feature("movement", "spikiness", 4, 0.6, 0.6),
    _Feature("movement", "asymmetry", 8, 0.8, 0.79),
    _Feature("movement", "modulation", 28, 0.9, 1.17),
    _Feature("movement", "modulation_share", 28, 1.0, 0.76),
    _Feature("envelope", "length", 3, 1.25, 0.68),
    _Feature("envelope", "attack", 3, 0.8, 1.05),
    _Feature("rhythm", "beat", 10, 0.95, 0.16),
    _Feature("rhythm", "pulse", 5, 0.9, 0.17),
    _Feature("harmony", "periodicity", 3, 1.45, 0.17),
    _Feature("harmony", "pitch", 2, 0.8, 0.83),
    _Feature("harmony", "steadiness", 4, 0.95, 0.22),
    _Feature("harmony", "chord_steadiness", 3, 0.9, 0.22),
    _Feature("harmony", "tuning", 2, 0.55, 0.09),
    _Feature("harmony", "intervals", 6, 0.45, 0.12),
)

_MFCC_COUNT = 29
_DCT_BASIS = (banks.build_dct_basis(_MFCC_COUNT, MEL_BAND_COUNT) / 8).astype(np.float32)
_MFCC_GROUP_EDGES = (0, 1, 3, 6, 13, _MFCC_COUNT)
_MFCC_GROUP_MEANS = banks.normalize_rows(
    banks.build_rectangular_bank(np.arange(_MFCC_COUNT, dtype=float), _MFCC_GROUP_EDGES)
)

_REGISTER_COUNT = 4
_MODULATION_FFT_SIZE = 512  # frames
_MODULATION_EDGES = (0.3, 1, 2, 4, 8, 16, 32, 51)  # Hz
_MODULATION_BANK = banks.build_rectangular_bank(
    banks.compute_bin_frequencies(_MODULATION_FFT_SIZE, FRAMES_PER_SECOND), _MODULATION_EDGES
)
_MODULATION_SPECTROGRAM = Spectrogram(
    window=np.ones(_MODULATION_FFT_SIZE),
    fft_size=_MODULATION_FFT_SIZE,
    bank=_MODULATION_BANK * _MODULATION_FFT_SIZE / 2,
)

_LENGTH_THRESHOLDS = np.array([[1e-1], [1e-2], [1e-3]], np.float32)  # -10, -20 and -30 dB
_ATTACK_START_ENERGY = np.float32(1e-2)
_ATTACK_END_ENERGY = 0.5
_ENERGY_QUANTILES = np.array([0.1, 0.5], np.float32)

_BEAT_LAG_EDGES = np.array([8, 14, 20, 28, 40, 56, 80, 112, 160, 226])  # frames of 10 ms
_FIRST_PULSE_BAND = 3

_STEADINESS_LAG = 2  # frames of 100 ms
_CHORD_LAGS = (2, 5, 12)
_DEFAULT_SIMILARITY = 0.5
_CHROMA_PHASES = (
    2 * np.pi * np.outer(np.arange(1, 7), np.arange(PITCH_CLASS_COUNT)) / PITCH_CLASS_COUNT
)
_CHROMA_DFT = np.array([np.cos(_CHROMA_PHASES), np.sin(_CHROMA_PHASES)])


class Timbre(FeatureSet):
    def __init__(self) -> None:
        self.columns = []
        self.groups = []
        for group, name, column_count, weight, typical_deviation in _FEATURES:
            self.columns += build_column_names([name], range(1, column_count + 1))
            column_weight = weight / column_count**0.5
            self.groups.append(
                FeatureGroup(group, column_count, column_weight, typical_deviation / 2)
            )

    def summarize_batch(self, batch: ChunkBatch) -> Iterable[ChunkSummary]:
        frames = batch.get_or_compute(MelFrames)
        chromagram = batch.get_or_compute(Chromagram)
        values = (
            _compute_spectral_features(frames, chromagram)
            | _compute_modulation_features(frames)
            | _compute_envelope_features(frames)
            | _compute_harmony_features(chromagram)
            | _compute_rhythm_features(batch.get_or_compute(OnsetEnvelope), frames.frame_index)
            | _compute_pitch_features(batch.get_or_compute(PitchTrack))
        )
        weights = frames.frame_index.lengths * np.sqrt(batch.levels)
        vectors = np.concatenate([values[feature.name] for feature in _FEATURES]).T
        return zip(weights, vectors, strict=True)

    def combine_summaries(self, summaries: Sequence[ChunkSummary]) -> NDArray[np.floating]:
        weights, vectors = map(np.array, zip(*summaries, strict=True))
        return weights / weights.sum() @ vectors


def _compute_spectral_features(frames: MelFrames, chromagram: Chromagram) -> FeatureValues:
    """Compute the mean spectrum, and the range and speed of its variation."""
    frame_index = frames.frame_index
    mfccs = frame_index.apply_matrix(_DCT_BASIS, frames.log_mel_powers)
    octave_steps = frames.log_octave_powers - frame_index.delay_frames(frames.log_octave_powers, 1)
    rows = np.concatenate(
        [mfccs, compute_deltas(mfccs, frame_index), octave_steps, frames.log_flatness]
    )
    mean, deviation, skewness, _ = compute_moments(
        compute_power_sums(rows, frame_index, frames.weights)
    )
    log_ranges = np.log(deviation[:_MFCC_COUNT] + 0.02)
    log_speeds = np.log(deviation[_MFCC_COUNT : 2 * _MFCC_COUNT] + 0.005)
    step_skewness = skewness[2 * _MFCC_COUNT : -OCTAVE_COUNT]
    mean_log_flatness = mean[-OCTAVE_COUNT:]
    # Summing power before the logarithm lets the loud frames dominate.
    log_spectrum = np.log(_normalize_columns(frame_index.sum(frames.mel_powers) + 1e-12) + 1e-6)
    curvature = np.abs(np.diff(log_spectrum, 2, axis=0))
    bass_powers = chromagram.frame_index.sum(chromagram.bass_powers)
    return {
        "tilt": mean[1:7],
        "formants": mean[7:14],
        "resonances": mean[14:26],
        "loud_cepstrum": transform_columns(_DCT_BASIS[1:13], log_spectrum),
        "octave_share": _normalize_columns(frame_index.sum(frames.octave_powers)) ** 0.25,
        "bass_share": np.cbrt(_normalize_columns(bass_powers)),
        "tonality": np.log(0.3 - mean_log_flatness),
        "ripple": np.log(_average_row_groups(curvature, 2) + 0.02),
        "range": log_ranges[:5],
        "speed": log_speeds[:5],
        "fine_speed": log_speeds[5:13],
        "shimmer": _average_row_groups(log_speeds[13:], 4),
        "asymmetry": np.arcsinh(step_skewness),
        "restlessness": transform_columns(_MFCC_GROUP_MEANS, log_speeds - log_ranges),
    }


def _normalize_columns(values: Array) -> Array:
    return values / sum_columns(values)


def _average_row_groups(values: Array, group_count: int) -> Array:
    """Return the mean of each of ``group_count`` equal groups of consecutive rows."""
    groups = values.reshape(group_count, -1, values.shape[-1])
    return sum_columns(groups) / groups.shape[1]


def _compute_modulation_features(frames: MelFrames) -> FeatureValues:
    """Compute the correlations of adjacent octaves' envelopes, and their modulation spectra.

    These are texture statistics of McDermott and Simoncelli (2011).
    """
    frame_index = frames.frame_index
    floors = 1e-6 * frame_index.max(frames.octave_powers.max(axis=0))
    envelopes = np.sqrt(np.sqrt(frames.octave_powers + frame_index.broadcast_to_frames(floors)))
    means = frame_index.mean(envelopes)
    centered = envelopes - frame_index.broadcast_to_frames(means)
    deviations = np.sqrt(frame_index.mean(centered * centered)) + 0.01 * means
    covariances = frame_index.mean(centered[1:] * centered[:-1])

    # Each chunk is padded to a whole number of FFT windows. A register is two octaves.
    window_index = RaggedIndex(-(-frame_index.lengths // _MODULATION_FFT_SIZE))
    padded_length = window_index.frame_count * _MODULATION_FFT_SIZE
    padded = np.zeros((_REGISTER_COUNT, padded_length), np.float32)
    offsets = frame_index.broadcast_to_frames(window_index.starts * _MODULATION_FFT_SIZE)
    padded[:, offsets + frame_index.local_indices] = centered[::2] + centered[1::2]
    spectra = _MODULATION_SPECTROGRAM.transform_rows(padded.reshape(-1, _MODULATION_FFT_SIZE))
    band_energies = window_index.sum(spectra.reshape(len(_MODULATION_BANK), _REGISTER_COUNT, -1))
    total_energies = frame_index.sum(np.square(envelopes[::2] + envelopes[1::2]))
    depths = (band_energies / total_energies).swapaxes(0, 1)
    fractions = depths / (sum_columns(depths)[:, np.newaxis] + 1e-4)
    chunk_count = len(frame_index.lengths)
    return {
        "coherence": covariances / (deviations[1:] * deviations[:-1]),
        "modulation": np.log(depths + 1e-4).reshape(-1, chunk_count),
        "modulation_share": np.log(fractions + 0.003).reshape(-1, chunk_count),
    }


def _compute_envelope_features(frames: MelFrames) -> FeatureValues:
    """Compute the durations above three levels, the attack times and the waveform's peakedness."""
    frame_index = frames.frame_index
    attack_start = frame_index.find_first(frames.energy > _ATTACK_START_ENERGY)
    attack_end = frame_index.find_first(frames.energy > _ATTACK_END_ENERGY)
    quantile_frames = frame_index.find_quantiles(frames.energy, _ENERGY_QUANTILES)
    peakedness = np.array([_compute_peak_and_kurtosis(samples) for samples in frames.signals]).T
    return {
        "length": np.log1p(frame_index.sum((frames.energy > _LENGTH_THRESHOLDS).astype(float))),
        "attack": np.log1p(np.vstack([attack_end - attack_start, quantile_frames])),
        "crest": np.log(peakedness + 1e-3),
    }


def _compute_peak_and_kurtosis(samples: Floats) -> tuple[float, float]:
    squares = np.square(samples)
    energy = float(samples @ samples) + 1e-9
    return float(squares.max()) ** 0.5, float(squares @ squares) * len(squares) / energy**2


def _compute_rhythm_features(envelope: OnsetEnvelope, frame_index: RaggedIndex) -> FeatureValues:
    """Compute statistics of the spectral flux, and its autocorrelation peak in each lag band."""
    power_sums = compute_power_sums(envelope.flux[:-1], frame_index)
    mean, _, skewness, _ = compute_moments(power_sums)
    band_maxima = np.maximum.reduceat(envelope.autocorrelation, _BEAT_LAG_EDGES, axis=2)
    peaks = np.maximum(band_maxima, 0).T
    return {
        "flux": np.log(mean + 0.05),
        "spikiness": np.arcsinh(skewness),
        "beat": peaks[:, -1],
        "pulse": peaks[_FIRST_PULSE_BAND:].max(axis=0),
    }


def _compute_harmony_features(chromagram: Chromagram) -> FeatureValues:
    """Compute features that are independent of the key: ``intervals`` is the chroma's |DFT|."""
    frame_count = chromagram.frame_index.frame_count
    registers = chromagram.contrast.reshape(_REGISTER_COUNT, -1, frame_count)
    squared_norms = sum_columns(np.square(registers))
    rms_contrast = np.sqrt(squared_norms / registers.shape[1])
    unit_registers = registers / np.sqrt(squared_norms + 1)[:, np.newaxis]
    chords = chromagram.chroma - sum_columns(chromagram.chroma) / PITCH_CLASS_COUNT
    chords /= np.sqrt(sum_columns(np.square(chords)) + 1e-4)
    chord_similarities = [_compute_self_similarity(chords, chromagram, lag) for lag in _CHORD_LAGS]
    # Even quarter tones are in tune, and odd ones lie between the semitones.
    in_tune, out_of_tune = (
        chromagram.average_frames(sum_columns(peaks.reshape(2, -1, frame_count)))
        for peaks in (chromagram.peaks[::2], chromagram.peaks[1::2])
    )
    chroma_dft = transform_columns(_CHROMA_DFT, chromagram.average_frames(chromagram.chroma))
    return {
        "peakiness": np.log(chromagram.average_frames(rms_contrast) + 0.1),
        "steadiness": _compute_self_similarity(unit_registers, chromagram, _STEADINESS_LAG),
        "chord_steadiness": np.array(chord_similarities),
        "tuning": (in_tune - out_of_tune) / (in_tune + out_of_tune + 1),
        "intervals": np.sqrt(np.square(chroma_dft).sum(axis=0)),
    }


def _compute_self_similarity(unit_vectors: Array, chromagram: Chromagram, lag: int) -> Array:
    """Return the mean dot product of frames ``lag`` apart, or 0.5 if the chunk is too short."""
    frame_index = chromagram.frame_index
    has_pair = frame_index.local_indices >= lag
    weights = chromagram.weights * frame_index.delay_frames(chromagram.weights, lag) * has_pair
    dot_products = sum_columns(unit_vectors * frame_index.delay_frames(unit_vectors, lag))
    sums = frame_index.sum(dot_products * weights)
    return np.divide(
        sums,
        frame_index.sum(weights),
        out=np.full_like(sums, _DEFAULT_SIMILARITY),
        where=frame_index.lengths > lag,
    )


def _compute_pitch_features(track: PitchTrack) -> FeatureValues:
    """Compute statistics of the clarity, and of the pitch in octaves weighted by its square."""
    clarity = track.clarity
    mean_clarity = sum_columns(clarity) / len(clarity)
    clarity_deviation = np.sqrt(sum_columns(np.square(clarity - mean_clarity)) / len(clarity))
    log_aperiodicity = np.log(1.05 - clarity.max(axis=0))
    octaves = np.log2(track.frequencies)
    weights = _normalize_columns(clarity * clarity + 1e-3)
    mean_octave = sum_columns(octaves * weights)
    octave_deviation = np.sqrt(sum_columns(np.square(octaves - mean_octave) * weights))
    return {
        "periodicity": np.array([mean_clarity, 2 * clarity_deviation, log_aperiodicity / 3]),
        "pitch": np.array([mean_octave, octave_deviation]),
    }
