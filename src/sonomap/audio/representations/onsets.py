"""The onset strength envelope, its autocorrelation, and onset detection."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.chunks import AudioChunk, ChunkBatch
from sonomap.audio.dsp import banks
from sonomap.audio.dsp.spectrum import Autocorrelation, Spectrogram
from sonomap.audio.representations.frames import FRAMES_PER_SECOND, MEL_BAND_COUNT, MelFrames
from sonomap.dataset import Floats

LAG_COUNT = 4 * FRAMES_PER_SECOND
ATTACK_FRAME_COUNT = 2
"""The lag over which a rise in power is measured."""

_LOG_POWER_FLOOR = np.float32(np.log(1e-6))
_REGISTER_EDGES = (0, 6, 20, 42, MEL_BAND_COUNT)  # mel bands
_REGISTER_MEANS = banks.normalize_rows(
    banks.build_rectangular_bank(np.arange(MEL_BAND_COUNT, dtype=float), _REGISTER_EDGES)
)
_FLUX_BANK = np.vstack([_REGISTER_MEANS, _REGISTER_MEANS.mean(axis=0)]).astype(np.float32)
_HALF_DAMPING_VARIANCE = 0.003  # a flux of this variance has its autocorrelation halved
_MIN_FFT_SIZE = 1024

# Peak picking. Distances are in frames, and energies are relative to the loudest frame.
_START_MARGIN = 6
_END_MARGIN = 4
_MAXIMUM_RADIUS = 5
_MEAN_RADIUS = 10
_MIN_FLUX = 0.6
_MIN_FLUX_ABOVE_MEAN = 0.5
_MIN_ENERGY_RATIO = 0.25
_MIN_ENERGY = 1e-4


class OnsetEnvelope:
    """The spectral flux of four registers from low to high, and then of their mean.

    Attributes:
        flux: The mean rise of log power over 20 ms, of shape (5, frame_count), in the frames of
            ``MelFrames``.
        autocorrelation: That of ``flux`` up to 4 s, of shape (chunk_count, 5, LAG_COUNT). It is at
            most 1 at lag 0, and is damped where the flux is weak.
    """

    def __init__(self, batch: ChunkBatch) -> None:
        frames = batch.get_or_compute(MelFrames)
        frame_index = frames.frame_index
        log_powers = np.maximum(frames.log_mel_powers, _LOG_POWER_FLOOR)
        lag = ATTACK_FRAME_COUNT
        rises = np.empty(log_powers.shape, np.float32)
        np.subtract(log_powers[:, lag:], log_powers[:, :-lag], out=rises[:, lag:])
        rises[:, frame_index.local_indices < lag] = 0
        np.maximum(rises, 0, out=rises)
        self.flux = frame_index.apply_matrix(_FLUX_BANK, rises)

        centered = self.flux - frame_index.broadcast_to_frames(frame_index.mean(self.flux))
        autocorrelation = _compute_autocorrelations(list(frame_index.split(centered)))
        energies = frame_index.sum(centered * centered).T
        damping_energies = _HALF_DAMPING_VARIANCE * frame_index.lengths[:, np.newaxis] + 1
        damping = energies / (energies + damping_energies.astype(np.float32))
        scales = damping / (autocorrelation[..., 0] + 1e-20)
        self.autocorrelation = autocorrelation * scales[..., np.newaxis]


def _compute_autocorrelations(fluxes: list[Floats]) -> Floats:
    """Return shape (chunk_count, 5, LAG_COUNT). Chunks with one FFT size share a transform."""
    fft_sizes = np.array(
        [max(_MIN_FFT_SIZE, 1 << (flux.shape[1] + LAG_COUNT).bit_length()) for flux in fluxes]
    )
    output = np.empty((len(fluxes), len(_FLUX_BANK), LAG_COUNT), np.float32)
    for fft_size in set(fft_sizes.tolist()):
        chunk_indices = np.flatnonzero(fft_sizes == fft_size)
        spectrogram, autocorrelation = _get_transforms(fft_size)
        max_length = max(fluxes[index].shape[1] for index in chunk_indices)
        padded = np.zeros((len(chunk_indices), len(_FLUX_BANK), max_length), np.float32)
        for rows, index in zip(padded, chunk_indices.tolist(), strict=True):
            rows[:, : fluxes[index].shape[1]] = fluxes[index]
        powers = spectrogram.transform_rows(padded.reshape(-1, max_length))
        lagged_products = autocorrelation.transform_rows(powers.T).T
        output[chunk_indices] = lagged_products.reshape(len(chunk_indices), -1, LAG_COUNT)
    return output


@cache
def _get_transforms(fft_size: int) -> tuple[Spectrogram, Autocorrelation]:
    bin_count = fft_size // 2 + 1
    return (
        Spectrogram(window=np.ones(fft_size - LAG_COUNT), fft_size=fft_size, bank=bin_count),
        Autocorrelation(bin_count=bin_count, fft_size=fft_size, lag_count=LAG_COUNT),
    )


def detect_onset_frames(flux: Floats, energy: Floats) -> NDArray[np.intp]:
    """Return the frames at which an event begins, except the first event.

    ``flux`` and ``energy`` are those of one chunk's audible frames, of shape (frame_count,).
    """
    candidates = (flux[_START_MARGIN:-_END_MARGIN] > _MIN_FLUX).nonzero()[0] + _START_MARGIN
    if not len(candidates):
        return candidates
    offsets = np.arange(-_MEAN_RADIUS, _MEAN_RADIUS + 1)
    windows = flux.take(candidates[:, np.newaxis] + offsets, mode="clip")
    inner_windows = windows[:, _MEAN_RADIUS - _MAXIMUM_RADIUS : _MEAN_RADIUS + _MAXIMUM_RADIUS + 1]
    is_local_maximum = inner_windows.argmax(axis=1) == _MAXIMUM_RADIUS
    is_prominent = flux[candidates] > windows.mean(axis=1) + _MIN_FLUX_ABOVE_MEAN
    peaks = candidates[is_local_maximum & is_prominent]
    # An abrupt end causes broadband flux too, but no energy follows it.
    energy_before = energy[peaks - ATTACK_FRAME_COUNT]
    energy_after = energy[peaks + ATTACK_FRAME_COUNT]
    return peaks[(energy_after > _MIN_ENERGY_RATIO * energy_before) & (energy_after > _MIN_ENERGY)]


def detect_onset_times(chunk: AudioChunk) -> NDArray[np.float64]:
    """Return the time just before each event's attack, in seconds from the start of ``chunk``."""
    batch = ChunkBatch([chunk])
    frames = batch.get_or_compute(MelFrames)
    mean_flux = batch.get_or_compute(OnsetEnvelope).flux[-1]
    onsets = frames.start_frames + np.append(1, detect_onset_frames(mean_flux, frames.energy))
    return np.maximum(onsets - 1, 0) / FRAMES_PER_SECOND
