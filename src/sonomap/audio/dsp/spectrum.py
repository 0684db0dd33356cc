"""Power spectrograms, reduced by a filter bank, and autocorrelations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.dsp.fft import (
    compute_band_powers,
    compute_bit_reversal,
    compute_twiddle_factors,
)
from sonomap.audio.dsp.ragged import RaggedIndex
from sonomap.dataset import Floats
from sonomap.kernels.simd import SIMD_WIDTH, round_up


def build_hann_window(length: int) -> NDArray[np.float64]:
    """Return the periodic Hann window."""
    return np.hanning(length + 1)[:-1]


class _SparseBank(NamedTuple):
    """A filter bank as ``compute_band_powers`` takes it."""

    band_offsets: NDArray[np.int64]
    bin_offsets: NDArray[np.int64]
    weights: Floats
    linear_band_count: int


def _compress_bank(
    bank: NDArray[np.floating] | int, log_bank: NDArray[np.floating] | None
) -> _SparseBank:
    if isinstance(bank, int):
        bin_offsets = np.arange(bank) * SIMD_WIDTH
        return _SparseBank(np.arange(bank + 1), bin_offsets, np.ones(bank, np.float32), bank)
    matrix = bank if log_bank is None else np.vstack([bank, log_bank])
    bands, bins = np.nonzero(matrix)
    band_offsets = np.searchsorted(bands, np.arange(len(matrix) + 1))
    weights = matrix[bands, bins].astype(np.float32)
    return _SparseBank(band_offsets, bins * SIMD_WIDTH, weights, len(bank))


class Spectrogram:
    """Transform samples to band powers, of shape (band_count, frame_count).

    Power is scaled so that a frame's bins sum to its mean square.

    Args:
        window: The weights of a frame, at most ``fft_size`` of them.
        hop_length: The samples between frames, in ``transform_signals``.
        fft_size: A power of two.
        bank: Weights on the power spectrum, of shape (band_count, fft_size // 2 + 1), or the number
            of bins to keep unchanged.
        log_bank: Weights on ln(power + ``power_floor``). Its bands follow those of ``bank``.
        power_floor: Keeps that logarithm finite.
    """

    _keep_real_part = False

    def __init__(
        self,
        *,
        window: NDArray[np.floating],
        hop_length: int = 1,
        fft_size: int,
        bank: NDArray[np.floating] | int,
        log_bank: NDArray[np.floating] | None = None,
        power_floor: float = 1e-10,
    ) -> None:
        self._hop_length = hop_length
        self._power_floor = power_floor
        self._bank = _compress_bank(bank, log_bank)
        scale = np.sqrt(0.5 / (fft_size * np.square(window).sum()))
        self._frame_length = round_up(len(window), 2)
        self._window = np.zeros(self._frame_length, np.float32)
        self._window[: len(window)] = scale * window
        self._twiddles = compute_twiddle_factors(fft_size)
        self._bit_reversal = compute_bit_reversal(fft_size // 2)

    def transform_signals(self, signals: Sequence[Floats]) -> tuple[Floats, RaggedIndex]:
        """Return the concatenated frames of ``signals``, and their index.

        Frame t is centered on sample ``t * hop_length``. Signals are padded with zeros.
        """
        frame_index = RaggedIndex([len(samples) // self._hop_length + 1 for samples in signals])
        padded, offsets = self.concatenate_signals(signals)
        local_starts = frame_index.local_indices * self._hop_length
        frame_starts = frame_index.broadcast_to_frames(offsets) + local_starts
        return self.transform_frames(padded, frame_starts), frame_index

    def concatenate_signals(self, signals: Sequence[Floats]) -> tuple[Floats, NDArray[np.int64]]:
        """Join ``signals`` with half a frame of zeros around each.

        Return the samples, and for each signal the start of the frame centered on its first sample.
        """
        padding = np.zeros(self._frame_length // 2, np.float32)
        parts = [padding]
        for samples in signals:
            parts += [samples, padding]
        offsets = np.cumsum([0, *(len(samples) + len(padding) for samples in signals[:-1])])
        return np.concatenate(parts), offsets

    def transform_rows(self, rows: NDArray[np.floating]) -> Floats:
        """Transform each row as one frame. Rows may be shorter than the window."""
        padded = np.zeros((len(rows), self._frame_length), np.float32)
        padded[:, : rows.shape[1]] = rows
        return self.transform_frames(padded.ravel(), np.arange(0, padded.size, self._frame_length))

    def transform_frames(self, samples: Floats, frame_starts: NDArray[np.integer]) -> Floats:
        """Transform the frames of ``samples`` that begin at the ascending ``frame_starts``."""
        end = frame_starts[-1] + self._frame_length
        if frame_starts[0] < 0 or end > len(samples):
            raise ValueError(
                f"frames must lie in samples [0, {len(samples)}), got [{frame_starts[0]}, {end})"
            )
        frame_count = len(frame_starts)
        padded_starts = np.zeros(round_up(frame_count), np.uint32)
        padded_starts[:frame_count] = frame_starts
        output = np.empty((len(self._bank.band_offsets) - 1, len(padded_starts)), np.float32)
        compute_band_powers(
            samples,
            padded_starts,
            self._window,
            self._twiddles,
            self._bit_reversal,
            *self._bank,
            self._power_floor,
            self._keep_real_part,
            output,
        )
        return output[:, :frame_count]


class Autocorrelation(Spectrogram):
    """Transform power spectra to autocorrelations, up to a factor, by a cosine transform.

    ``transform_rows`` maps shape (row_count, bin_count) to (lag_count, row_count). An ``fft_size``
    above that of the spectra interpolates between lags.
    """

    _keep_real_part = True

    def __init__(self, *, bin_count: int, fft_size: int, lag_count: int) -> None:
        window = np.r_[0.5, np.ones(bin_count - 2), 0.5]
        super().__init__(window=window, fft_size=fft_size, bank=lag_count)
