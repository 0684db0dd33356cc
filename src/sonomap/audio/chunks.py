"""The unit of analysis: a chunk of up to 45 seconds of one channel, in memory.

A longer sound is a stream of chunks, so memory use does not grow with its duration. Short chunks
are analyzed together, in batches.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from sonomap.audio.dsp.resample import resample
from sonomap.dataset import Floats

CHUNK_SECONDS = 30
_MAX_CHUNK_RATIO = 1.5
_BLOCKS_PER_SECOND = 20
_SILENCE_LEVEL = 1e-8  # RMS: 160 dB below full scale
_DC_RESIDUE_RATIO = 1e-5  # bounds the rounding error that subtracting a DC offset leaves


class AudioChunk:
    """Mono samples with their DC offset removed, divided by their ``level`` unless silent.

    Attributes:
        rate: The sample rate, in Hz.
        start: The time of the first sample, in seconds from the start of the item.
        seconds: The duration.
        level: The power-weighted RMS of 50 ms blocks, which leading and trailing silence does not
            change.
    """

    def __init__(self, samples: Floats, rate: int, start: float = 0.0) -> None:
        self.rate = rate
        self.start = start
        self.seconds = len(samples) / rate
        block_length = min(len(samples), rate // _BLOCKS_PER_SECOND)
        dc_offset = _estimate_dc_offset(samples, block_length)
        self.samples = samples - dc_offset
        self.level = _measure_level(self.samples, block_length)
        self.is_silent = self.level < _SILENCE_LEVEL + _DC_RESIDUE_RATIO * abs(dc_offset)
        if not self.is_silent:
            self.samples *= np.float32(1 / self.level)
        self._samples_by_rate: dict[int, Floats] = {}

    def resample_to(self, rate: int) -> Floats:
        """Return the samples at ``rate``. The result is cached, and must not be modified."""
        if rate not in self._samples_by_rate:
            self._samples_by_rate[rate] = resample(self.samples, self.rate, rate)
        return self._samples_by_rate[rate]


def _split_into_blocks(samples: Floats, block_length: int) -> tuple[Floats, Floats]:
    """Return the full blocks, of shape (block_count, block_length), and the remainder."""
    end = len(samples) - len(samples) % block_length
    return samples[:end].reshape(-1, block_length), samples[end:]


def _estimate_dc_offset(samples: Floats, block_length: int) -> np.float32:
    """Return the median of block means, so that an asymmetric transient does not offset silence."""
    blocks, _ = _split_into_blocks(samples, block_length)
    means = np.sort(blocks @ np.ones(block_length, np.float32)) / block_length
    return (means[len(means) // 2] + means[(len(means) - 1) // 2]) / 2


def _measure_level(samples: Floats, block_length: int) -> float:
    """Return sqrt(Σp² / Σp), where p is the mean power of each block."""
    blocks, remainder = _split_into_blocks(samples, block_length)
    energies = np.append(np.vecdot(blocks, blocks), remainder @ remainder)
    powers = energies.astype(float) / block_length
    total_power = powers.sum()
    return float(np.sqrt(powers @ powers / total_power)) if total_power else 0.0


class ChunkBatch:
    """Chunks that are not silent, with a cache of their representations."""

    def __init__(self, chunks: Sequence[AudioChunk]) -> None:
        self.chunks = chunks
        self.levels = np.array([chunk.level for chunk in chunks])
        self._representations: dict[Any, Any] = {}

    def resample_to(self, rate: int) -> list[Floats]:
        return [chunk.resample_to(rate) for chunk in self.chunks]

    def get_or_compute[T](self, compute: Callable[[ChunkBatch], T]) -> T:
        """Return ``compute(self)``, which is called at most once."""
        if compute not in self._representations:
            self._representations[compute] = compute(self)
        return self._representations[compute]


def split_into_chunks(blocks: Iterable[Floats], get_rate: Callable[[], int]) -> Iterator[Floats]:
    """Regroup ``blocks`` into arrays of 30 s. A remainder under 15 s is part of the last one.

    ``get_rate`` is a function because a stream's rate is known only after its first block.
    """
    buffer: list[Floats] = []
    buffered_count = 0
    for block in blocks:
        buffer.append(block)
        buffered_count += len(block)
        chunk_length = CHUNK_SECONDS * get_rate()
        while buffered_count >= _MAX_CHUNK_RATIO * chunk_length:
            samples = _join_blocks(buffer)
            yield samples[:chunk_length]
            buffer = [samples[chunk_length:]]
            buffered_count -= chunk_length
    if buffered_count:
        yield _join_blocks(buffer)


def _join_blocks(blocks: list[Floats]) -> Floats:
    """Concatenate ``blocks``, without a copy if there is only one."""
    return np.concatenate(blocks) if len(blocks) > 1 else blocks[0]
