"""The 112 features of Dupont, Ravet, Picard-Limpens and Frisson (2013).

Frames are 30 ms long, every 10 ms. MFCCs 1 to 12, from 20 mel filters between 20 Hz and 16 kHz,
and the spectral flatness of four octaves from 250 Hz each have a mean, deviation, skewness and
kurtosis. The first and second derivatives of the MFCCs each have a mean and a deviation.
"""

from collections.abc import Sequence

import numpy as np

from sonomap.audio.chunks import ChunkBatch
from sonomap.audio.dsp import banks
from sonomap.audio.dsp.moments import (
    MOMENT_NAMES,
    Doubles,
    compute_deltas,
    compute_moments,
    compute_power_sums,
)
from sonomap.audio.dsp.spectrum import Spectrogram, build_hann_window
from sonomap.audio.features.base import FeatureSet, build_column_names
from sonomap.scaling import FeatureGroup

SAMPLE_RATE = 32_000
FRAME_LENGTH = 960
HOP_LENGTH = 320
FFT_SIZE = 1024
FLATNESS_EDGES = (250, 500, 1000, 2000, 4000)
POWER_FLOOR = 1e-9  # the power of one bin, relative to the chunk's level

_MEL_BAND_COUNT = 20
_MEL_EDGES = banks.compute_mel_edges(_MEL_BAND_COUNT, 20, 16_000)
_MFCC_COUNT = 12
_LINEAR_BAND_COUNT = _MEL_BAND_COUNT + len(FLATNESS_EDGES) - 1
_DELTA_MOMENT_COUNT = 2


class Dupont(FeatureSet):
    def __init__(self) -> None:
        orders = range(1, _MFCC_COUNT + 1)
        delta_moments = MOMENT_NAMES[:_DELTA_MOMENT_COUNT]
        group_columns = {
            "mfcc": build_column_names(["mfcc"], MOMENT_NAMES, orders),
            "delta": build_column_names(["delta", "delta2"], delta_moments, orders),
            "flatness": build_column_names(["flatness"], MOMENT_NAMES, FLATNESS_EDGES[:-1]),
        }
        self.columns = [column for columns in group_columns.values() for column in columns]
        self.groups = [FeatureGroup(name, len(columns)) for name, columns in group_columns.items()]
        frequencies = banks.compute_bin_frequencies(FFT_SIZE, SAMPLE_RATE)
        mel_bank = banks.normalize_rows(banks.build_triangular_bank(frequencies, _MEL_EDGES))
        octave_bank = banks.normalize_rows(
            banks.build_rectangular_bank(frequencies, FLATNESS_EDGES)
        )
        self._spectrogram = Spectrogram(
            window=build_hann_window(FRAME_LENGTH),
            hop_length=HOP_LENGTH,
            fft_size=FFT_SIZE,
            bank=np.vstack([mel_bank, octave_bank]),
            log_bank=octave_bank,
            power_floor=POWER_FLOOR,
        )
        dct_basis = banks.build_dct_basis(_MFCC_COUNT + 1, _MEL_BAND_COUNT)
        self._dct_basis = dct_basis[1:].astype(np.float32)

    def summarize_batch(self, batch: ChunkBatch) -> Doubles:
        """Return the power sums of each frame feature, of shape (chunk_count, 5, 40)."""
        bands, frame_index = self._spectrogram.transform_signals(batch.resample_to(SAMPLE_RATE))
        log_powers = np.log(bands[:_LINEAR_BAND_COUNT] + np.float32(POWER_FLOOR))
        mfccs = frame_index.apply_matrix(self._dct_basis, log_powers[:_MEL_BAND_COUNT])
        flatness = np.exp(bands[_LINEAR_BAND_COUNT:] - log_powers[_MEL_BAND_COUNT:])
        deltas = compute_deltas(mfccs, frame_index)
        rows = np.concatenate([mfccs, deltas, compute_deltas(deltas, frame_index), flatness])
        return compute_power_sums(rows, frame_index).transpose(2, 0, 1)

    def combine_summaries(self, summaries: Sequence[Doubles]) -> Doubles:
        moments = compute_moments(sum(summaries[1:], summaries[0]))
        mfccs = moments[:, :_MFCC_COUNT]
        deltas = moments[:_DELTA_MOMENT_COUNT, _MFCC_COUNT : 2 * _MFCC_COUNT]
        second_deltas = moments[:_DELTA_MOMENT_COUNT, 2 * _MFCC_COUNT : 3 * _MFCC_COUNT]
        flatness = moments[:, 3 * _MFCC_COUNT :]
        return np.concatenate([mfccs, deltas, second_deltas, flatness], axis=None)
