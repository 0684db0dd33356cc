"""The handcrafted features of Sturm (2013): 115 values for each of ten 3-second windows.

The source gives the descriptors and the total, 1,150. Their breakdown is our reconstruction.
"""

from collections.abc import Sequence

import numpy as np

from sonomap.audio.chunks import AudioChunk
from sonomap.audio.dsp import banks
from sonomap.audio.dsp.moments import Doubles, compute_moments, compute_power_sums
from sonomap.audio.dsp.ragged import RaggedIndex
from sonomap.audio.dsp.spectral_contrast import SpectralContrast
from sonomap.audio.dsp.spectral_shape import compute_spectral_shape
from sonomap.audio.dsp.spectrum import Spectrogram
from sonomap.audio.features.base import ChunkwiseFeatureSet, build_column_names
from sonomap.dataset import Floats
from sonomap.kernels.simd import SIMD_WIDTH
from sonomap.scaling import FeatureGroup

SAMPLE_RATE = 22_050
FFT_SIZE = 2048
HOP_LENGTH = 1024
WINDOW_COUNT = 10
WINDOW_LENGTH = 3 * SAMPLE_RATE
BAND_EDGES = (0, 100, 200, 400, 800, 1600, 3200, 6400, SAMPLE_RATE)
MODULATION_EDGES = (0, 2, 4, 8, 16)

_FRAMES_PER_WINDOW = 63
_HERTZ_PER_BIN = SAMPLE_RATE / FFT_SIZE
_OCTAVE_COUNT = len(BAND_EDGES) - 1
_MEL_BAND_COUNT = 40
_MFCC_COUNT = 13
_MODULATION_FFT_SIZE = 64
_ROLLOFF_FRACTION = 0.85
_EPSILON = np.float32(1e-10)

_OCTAVES = range(1, _OCTAVE_COUNT + 1)
_STATISTICS = ("mean", "variance")
_EXTREMES = ("valley", "contrast")
_GROUP_COLUMNS = frozendict(
    contrast=build_column_names(_STATISTICS, _EXTREMES, _OCTAVES),
    mfcc=build_column_names(_STATISTICS, ["mfcc"], range(_MFCC_COUNT)),
    shape=build_column_names(_STATISTICS, ["centroid", "rolloff", "flux", "crossings"]),
    modulation=[
        *build_column_names(["modulation"], _EXTREMES, ["mean", "deviation"], _OCTAVES),
        "low_energy",
        *build_column_names(["modulation"], ["flatness", "crest"], _OCTAVES),
    ],
)


class SturmMean(ChunkwiseFeatureSet):
    """The mean over all of a sound's windows, which is independent of their order."""

    def __init__(self) -> None:
        self.columns = [column for columns in _GROUP_COLUMNS.values() for column in columns]
        self.groups = [FeatureGroup(name, len(columns)) for name, columns in _GROUP_COLUMNS.items()]
        frequencies = banks.compute_bin_frequencies(FFT_SIZE, SAMPLE_RATE)
        mel_bank = banks.build_triangular_bank(
            frequencies, banks.compute_mel_edges(_MEL_BAND_COUNT, 0, SAMPLE_RATE / 2)
        )
        octave_bank = banks.build_rectangular_bank(frequencies, BAND_EDGES)
        self._spectrogram = Spectrogram(
            window=np.hamming(FFT_SIZE + 1)[:-1],
            fft_size=FFT_SIZE,
            bank=np.vstack([mel_bank, octave_bank, np.eye(len(frequencies))]),
        )
        self._modulation_spectrogram = Spectrogram(
            window=np.ones(_MODULATION_FFT_SIZE),
            fft_size=_MODULATION_FFT_SIZE,
            bank=_MODULATION_FFT_SIZE // 2 + 1,
        )
        self._contrast = SpectralContrast(np.searchsorted(frequencies, BAND_EDGES).tolist())
        self._dct_basis = banks.build_dct_basis(_MFCC_COUNT, _MEL_BAND_COUNT).astype(np.float32)

    def summarize_chunk(self, chunk: AudioChunk) -> Doubles:
        """Return shape (window_count, 115)."""
        windows = _split_into_windows(chunk)
        window_starts = np.arange(len(windows))[:, np.newaxis] * WINDOW_LENGTH
        frame_starts = (window_starts + np.arange(_FRAMES_PER_WINDOW) * HOP_LENGTH).ravel()
        frame_count = len(frame_starts)
        padded_starts = np.pad(frame_starts, (0, -frame_count % SIMD_WIDTH), "edge")
        bands = self._spectrogram.transform_frames(windows.ravel(), padded_starts)
        mel_powers, octave_powers, bin_powers = np.split(
            bands, [_MEL_BAND_COUNT, _MEL_BAND_COUNT + _OCTAVE_COUNT]
        )
        # A frame is two hops, so sums over hops give its zero crossings and its energy.
        hops = windows[:, : (_FRAMES_PER_WINDOW + 1) * HOP_LENGTH].reshape(
            len(windows), -1, HOP_LENGTH
        )

        extremes = self._contrast.compute_extremes(bin_powers)[..., :frame_count]
        valleys, peaks = np.log10(extremes + _EPSILON)
        mfccs = self._dct_basis @ np.log(mel_powers[:, :frame_count] + _EPSILON)
        spectral_shape = compute_spectral_shape(bin_powers, _ROLLOFF_FRACTION)
        centroid, rolloff, flux = spectral_shape[:, :frame_count]
        # The first frame of a window has no predecessor.
        flux[::_FRAMES_PER_WINDOW] = flux[1::_FRAMES_PER_WINDOW]
        crossings = _count_zero_crossings(hops).ravel()
        frame_features = [
            np.vstack([valleys, peaks - valleys]),
            mfccs,
            np.vstack([centroid * _HERTZ_PER_BIN, rolloff * _HERTZ_PER_BIN, flux, crossings]),
        ]

        frame_index = RaggedIndex([_FRAMES_PER_WINDOW] * len(windows))
        rows = []
        for values in frame_features:
            mean, deviation, _, _ = compute_moments(compute_power_sums(values, frame_index))
            rows += [mean, deviation**2]
        rows += self._compute_window_features(octave_powers[:, :frame_count], hops)
        return np.vstack(rows).T

    def combine_summaries(self, summaries: Sequence[Doubles]) -> Doubles:
        return np.concatenate(summaries).mean(axis=0)

    def _compute_window_features(self, octave_powers: Floats, hops: Floats) -> list[Doubles]:
        """Return the rows of the group ``modulation``, with one column for each window."""
        envelopes = octave_powers.reshape(-1, _FRAMES_PER_WINDOW)
        centered = envelopes - envelopes.mean(axis=1, keepdims=True)
        spectra = self._modulation_spectrogram.transform_rows(centered)[1:] + _EPSILON
        log_spectra = np.log10(spectra)
        mean_power = spectra.mean(axis=0)
        valleys = np.minimum.reduceat(log_spectra, MODULATION_EDGES)
        contrasts = np.maximum.reduceat(log_spectra, MODULATION_EDGES) - valleys
        hop_energies = np.vecdot(hops, hops)
        amplitudes = np.sqrt(hop_energies[:, 1:] + hop_energies[:, :-1])
        low_energy = (amplitudes < amplitudes.mean(axis=1, keepdims=True)).mean(axis=1)
        flatness = 10 ** log_spectra.mean(axis=0) / mean_power
        crest = spectra.max(axis=0) / mean_power
        features = [
            valleys.mean(axis=0),
            valleys.std(axis=0),
            contrasts.mean(axis=0),
            contrasts.std(axis=0),
            low_energy,
            flatness,
            crest,
        ]
        return [values.reshape(-1, len(hops)) for values in features]


class Sturm(SturmMean):
    """The ten windows of the middle 30 seconds, concatenated."""

    def __init__(self) -> None:
        super().__init__()
        self.columns = build_column_names(["window"], range(1, WINDOW_COUNT + 1), self.columns)
        self.groups = self.groups * WINDOW_COUNT

    def combine_summaries(self, summaries: Sequence[Doubles]) -> Doubles:
        windows = np.concatenate(summaries)
        first_index = max(0, len(windows) - WINDOW_COUNT) // 2
        return windows[(first_index + np.arange(WINDOW_COUNT)) % len(windows)].ravel()


def _split_into_windows(chunk: AudioChunk) -> Floats:
    """Return the centered 3 s windows, one a row. A sound under 30 s is looped to that duration."""
    samples = chunk.resample_to(SAMPLE_RATE)
    min_length = WINDOW_COUNT * WINDOW_LENGTH
    if chunk.start == 0 and len(samples) < min_length:
        samples = np.tile(samples, -(-min_length // len(samples)))[:min_length]
    window_count, remainder = divmod(len(samples), WINDOW_LENGTH)
    start = remainder // 2
    return samples[start : start + window_count * WINDOW_LENGTH].reshape(
        window_count, WINDOW_LENGTH
    )


def _count_zero_crossings(hops: Floats) -> Floats:
    """Count the sign changes in each pair of consecutive ``hops``.

    Shape (window_count, hop_count, hop_length) gives (window_count, hop_count - 1).
    """
    is_negative = hops < 0
    is_crossing = is_negative[..., 1:] != is_negative[..., :-1]
    hop_counts = np.bitwise_count(np.packbits(is_crossing, axis=2)).sum(axis=2)
    boundary_counts = is_negative[:, :-1, -1] != is_negative[:, 1:, 0]
    return hop_counts[:, :-1] + hop_counts[:, 1:] + boundary_counts
