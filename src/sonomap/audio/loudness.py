"""Integrated loudness by ITU-R BS.1770, from every channel at the file's own sample rate."""

from collections import deque
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.dsp.k_weighting import KWeightingFilter
from sonomap.audio.io.decode import AudioBlock
from sonomap.dataset import Floats

_HOPS_PER_SECOND = 10
_HOPS_PER_WINDOW = 4
_OFFSET_LU = -0.691
_ABSOLUTE_GATE = 10 ** ((-70 - _OFFSET_LU) / 10)
_RELATIVE_GATE = 0.1
_MIN_POWER = 1e-20  # -200 LUFS
_SURROUND_CHANNELS = ("BL", "BC", "BR", "SL", "SR", "TBL", "TBC", "TBR", "SDL", "SDR")
_CHANNEL_WEIGHTS = frozendict(dict.fromkeys(_SURROUND_CHANNELS, 1.41), LFE=0.0, LFE2=0.0)


class PowerBuffer:
    """The K-weighted power of each sample of a stream, kept until its span has been read."""

    def __init__(self) -> None:
        self._filter: KWeightingFilter | None = None
        self._blocks: deque[Floats] = deque()
        self._offset = 0  # the index in the stream of the first buffered sample

    def append_block(self, block: AudioBlock, sample_count: int) -> None:
        """Add ``block``, which has ``sample_count`` samples at the rate of the stream."""
        weights = _get_channel_weights(block)
        k_filter = self._filter
        if k_filter is None or (k_filter.rate, k_filter.channel_weights) != (block.rate, weights):
            k_filter = self._filter = KWeightingFilter(block.rate, weights)
        power = k_filter.compute_power(block.samples)
        if len(power) != sample_count:  # the sample rate changed within the file
            power = power[np.arange(sample_count) * len(power) // sample_count]
        self._blocks.append(power)

    def read_span(self, start: int, end: int) -> list[Floats]:
        """Return the samples in [start, end) as blocks, and discard the blocks before ``start``."""
        while self._blocks and self._offset + len(self._blocks[0]) <= start:
            self._offset += len(self._blocks.popleft())
        parts = []
        offset = self._offset
        for power in self._blocks:
            if offset >= end:
                break
            parts.append(power[max(0, start - offset) : end - offset])
            offset += len(power)
        return parts


class LoudnessMeter:
    """Gate and average the K-weighted power of one sound. It stores one number per 100 ms."""

    def __init__(self, rate: int) -> None:
        self._hop_length = round(rate / _HOPS_PER_SECOND)
        self._hop_energies: list[float] = []
        self._partial_energy = 0.0
        self._partial_length = 0

    def add_power(self, power: Floats) -> None:
        """Add the next samples, as ``KWeightingFilter.compute_power`` returns them."""
        missing_length = self._hop_length - self._partial_length
        if len(power) >= missing_length:
            hop_count = (len(power) - missing_length) // self._hop_length
            end = missing_length + hop_count * self._hop_length
            hops = power[missing_length:end].reshape(hop_count, self._hop_length)
            self._hop_energies.append(self._partial_energy + float(power[:missing_length].sum()))
            self._hop_energies += np.einsum("ij->i", hops).tolist()
            self._partial_energy = 0.0
            self._partial_length = 0
            power = power[end:]
        self._partial_energy += float(power.sum())
        self._partial_length += len(power)

    def compute_loudness(self) -> float:
        """Return LUFS, or NaN if no weighted channel has a signal.

        The standard gives no value below 400 ms or -70 LUFS. Such a sound is measured anyway,
        because previews and filters need a level for every one-shot.
        """
        windows = self._compute_window_powers()
        max_power = windows.max()
        if max_power < _MIN_POWER:
            return np.nan
        if max_power >= _ABSOLUTE_GATE:
            windows = windows[windows >= _ABSOLUTE_GATE]
        windows = windows[windows >= _RELATIVE_GATE * windows.sum() / len(windows)]
        return _OFFSET_LU + 10 * float(np.log10(windows.sum() / len(windows)))

    def _compute_window_powers(self) -> NDArray[np.float64]:
        """Return the mean power of each 400 ms window, or else of the whole sound."""
        if len(self._hop_energies) >= _HOPS_PER_WINDOW:
            energies = np.convolve(self._hop_energies, np.ones(_HOPS_PER_WINDOW), "valid")
            powers = energies / (_HOPS_PER_WINDOW * self._hop_length)
            if powers.max() >= _MIN_POWER:  # otherwise any signal follows the last window
                return powers
        sample_count = len(self._hop_energies) * self._hop_length + self._partial_length
        return np.array([(sum(self._hop_energies) + self._partial_energy) / max(1, sample_count)])


def measure_playback_loudness(blocks: Iterable[AudioBlock]) -> float:
    """Return the LUFS of mono or stereo ``blocks`` of one rate, as played on two loudspeakers.

    Mono is sent to both, so it is 3 LU louder than the standard's single channel.
    """
    meter = None
    for block in blocks:
        if meter is None:
            meter = LoudnessMeter(block.rate)
            weights = (2.0,) if len(block.samples) == 1 else (1.0, 1.0)
            k_filter = KWeightingFilter(block.rate, weights)
        meter.add_power(k_filter.compute_power(block.samples))
    return np.nan if meter is None else meter.compute_loudness()


def _get_channel_weights(block: AudioBlock) -> tuple[float, ...]:
    if not block.channel_names:
        return (1.0,) * len(block.samples)
    return tuple(_CHANNEL_WEIGHTS.get(name, 1.0) for name in block.channel_names)
