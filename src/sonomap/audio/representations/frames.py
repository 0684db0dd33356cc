"""The spectrum every 10 ms, with leading and trailing silence trimmed."""

from functools import cache

import numpy as np

from sonomap.audio.chunks import ChunkBatch
from sonomap.audio.dsp import banks
from sonomap.audio.dsp.ragged import RaggedIndex, sum_columns
from sonomap.audio.dsp.spectrum import Spectrogram, build_hann_window
from sonomap.dataset import Floats

SAMPLE_RATE = 32_000
FRAMES_PER_SECOND = 100
MEL_BAND_COUNT = 64
OCTAVE_EDGES = (30, 125, 250, 500, 1000, 2000, 4000, 8000, 15_000)
OCTAVE_COUNT = len(OCTAVE_EDGES) - 1
MARGIN_FRAME_COUNT = 2
"""The frames that a trimmed signal keeps before its first audible frame."""

# The power of one bin, relative to the chunk's level. A codec's noise mostly lies below it.
_POWER_FLOOR = np.float32(1e-8)
_MIN_AUDIBLE_ENERGY = 1e-5  # relative to the loudest frame
_MIN_MEL_FREQUENCY = 20
_FFT_SIZE = 1024
_HOP_LENGTH = SAMPLE_RATE // FRAMES_PER_SECOND
_FREQUENCIES = banks.compute_bin_frequencies(_FFT_SIZE, SAMPLE_RATE)
_OCTAVE_MASKS = banks.build_rectangular_bank(_FREQUENCIES, OCTAVE_EDGES)
_OCTAVE_BIN_COUNTS = _OCTAVE_MASKS.sum(axis=1, keepdims=True).astype(np.float32)
# The spectrogram's rows: mel bands, octaves, Σ frequency·power, and each octave's mean log power.
_CENTROID_ROW = MEL_BAND_COUNT + OCTAVE_COUNT


class MelFrames:
    """The audible frames of a batch. Powers are relative to each chunk's level.

    Attributes:
        frame_index: Maps the audible frames to chunks.
        start_frames: Each chunk's first audible frame, counted from the start of the chunk.
        end_frames: One past each chunk's last audible frame.
        untrimmed_frame_counts: Each chunk's number of frames, including silent ones.
        centroid: Each chunk's spectral centroid, in Hz.
        signals: Each chunk's trimmed samples, at ``SAMPLE_RATE``.
        mel_powers, log_mel_powers: Shape (MEL_BAND_COUNT, frame_count).
        octave_powers: The total power of each octave, of shape (OCTAVE_COUNT, frame_count).
        log_octave_powers: The logarithm of each octave's mean power, of the same shape.
        log_flatness: ln(geometric mean / arithmetic mean) of each octave, of the same shape.
        energy: Relative to the chunk's loudest frame, of shape (frame_count,).
        weights: The fourth root of ``energy``.
    """

    def __init__(self, batch: ChunkBatch) -> None:
        signals = batch.resample_to(SAMPLE_RATE)
        bands, untrimmed_index = _get_spectrogram().transform_signals(signals)
        energy = sum_columns(_compute_octave_powers(bands))
        self.centroid = untrimmed_index.sum(bands[_CENTROID_ROW]) / untrimmed_index.sum(energy)
        self.untrimmed_frame_counts = untrimmed_index.lengths.tolist()

        energy = energy / untrimmed_index.broadcast_to_frames(untrimmed_index.max(energy))
        is_audible = energy > _MIN_AUDIBLE_ENERGY
        self.start_frames = untrimmed_index.find_first(is_audible)
        self.end_frames = untrimmed_index.find_last(is_audible) + 1
        self.frame_index = RaggedIndex(self.end_frames - self.start_frames)
        spans = list(zip(self.start_frames.tolist(), self.end_frames.tolist(), strict=True))
        self.signals = [
            samples[max(0, (start - MARGIN_FRAME_COUNT) * _HOP_LENGTH) : (end + 1) * _HOP_LENGTH]
            for samples, (start, end) in zip(signals, spans, strict=True)
        ]
        trimmed_bands = [
            chunk_bands[:, start:end]
            for chunk_bands, (start, end) in zip(untrimmed_index.split(bands), spans, strict=True)
        ]
        bands = np.concatenate(trimmed_bands, axis=1)
        offsets = self.frame_index.broadcast_to_frames(untrimmed_index.starts + self.start_frames)

        self.energy = energy[offsets + self.frame_index.local_indices]
        self.weights = np.sqrt(np.sqrt(self.energy))
        self.mel_powers = bands[:MEL_BAND_COUNT]
        self.octave_powers = _compute_octave_powers(bands)
        log_powers = np.log(bands[:_CENTROID_ROW] + _POWER_FLOOR)
        self.log_mel_powers = log_powers[:MEL_BAND_COUNT]
        self.log_octave_powers = log_powers[MEL_BAND_COUNT:]
        self.log_flatness = bands[_CENTROID_ROW + 1 :] - self.log_octave_powers


@cache
def _get_spectrogram() -> Spectrogram:
    mel_edges = banks.compute_mel_edges(MEL_BAND_COUNT, _MIN_MEL_FREQUENCY, OCTAVE_EDGES[-1])
    mel_bank = banks.normalize_rows(banks.build_triangular_bank(_FREQUENCIES, mel_edges))
    octave_bank = banks.normalize_rows(_OCTAVE_MASKS)
    return Spectrogram(
        window=build_hann_window(3 * _HOP_LENGTH),
        hop_length=_HOP_LENGTH,
        fft_size=_FFT_SIZE,
        bank=np.vstack([mel_bank, octave_bank, _FREQUENCIES]),
        log_bank=octave_bank,
        power_floor=float(_POWER_FLOOR),
    )


def _compute_octave_powers(bands: Floats) -> Floats:
    return bands[MEL_BAND_COUNT:_CENTROID_ROW] * _OCTAVE_BIN_COUNTS + np.float32(1e-14)
