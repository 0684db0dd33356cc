"""Sample rate conversion with a polyphase windowed-sinc filter.

FFmpeg's resampler designs its filter again for each file, which takes longer than analyzing a
short one. Here a filter is designed once for each pair of rates.

The fractional input positions of the outputs repeat in a cycle. Each SIMD lane computes one output
of a cycle, and each row one cycle, so a load of weights serves several cycles and no sum crosses
lanes.
"""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import allocate_aligned, create_shape, load, splat, store_rows, zeros
from sonomap.kernels.simd import SIMD_WIDTH, round_up

_CYCLES_PER_BLOCK = 8
_BLOCK_SHAPE = create_shape(_CYCLES_PER_BLOCK)
_MAX_PHASE_COUNT = 1000
_ZERO_CROSSINGS = 11.5  # on each side
_KAISER_BETA = 7.0  # about 70 dB of stopband attenuation
_SINC_TIMES = np.linspace(-_ZERO_CROSSINGS, _ZERO_CROSSINGS, 16_385)
_WINDOWED_SINC = np.sinc(_SINC_TIMES) * np.kaiser(len(_SINC_TIMES), _KAISER_BETA)


class _PolyphaseFilter(NamedTuple):
    weights: Floats
    """Shape (vector_count, tap_count, SIMD_WIDTH). A vector is ``SIMD_WIDTH`` outputs."""
    input_offsets: NDArray[np.int64]
    """The first input sample of each vector, from the start of the cycle."""
    delay: int
    """In input samples."""
    inputs_per_cycle: int


def resample(samples: Floats, rate: int, new_rate: int) -> Floats:
    """Convert mono ``samples`` from ``rate`` to ``new_rate``, in Hz. Equal rates make no copy."""
    if rate == new_rate:
        return samples
    weights, input_offsets, delay, inputs_per_cycle = _design_filter(rate, new_rate)
    outputs_per_cycle = len(weights) * SIMD_WIDTH
    cycle_count = round_up(-(-len(samples) // inputs_per_cycle), _CYCLES_PER_BLOCK)
    padded = np.empty(cycle_count * inputs_per_cycle + weights.shape[1], np.float32)
    padded[:delay] = 0
    padded[delay : delay + len(samples)] = samples
    padded[delay + len(samples) :] = 0
    output = np.empty((cycle_count, outputs_per_cycle), np.float32)
    _apply_filter(padded, weights, input_offsets, inputs_per_cycle, output)
    output_length = -(-len(samples) * outputs_per_cycle // inputs_per_cycle)
    return output.ravel()[:output_length]


@lru_cache(32)
def _design_filter(rate: int, new_rate: int) -> _PolyphaseFilter:
    ratio = Fraction(rate, new_rate).limit_denominator(_MAX_PHASE_COUNT)
    outputs_per_cycle = math.lcm(ratio.denominator, SIMD_WIDTH)
    time_scale = max(1.0, float(ratio))  # lowers the cutoff to the new Nyquist frequency
    delay = math.ceil(_ZERO_CROSSINGS * time_scale)
    positions = np.arange(outputs_per_cycle) * ratio.numerator / ratio.denominator
    positions = positions.reshape(-1, 1, SIMD_WIDTH)
    input_offsets = positions[:, :, :1].astype(np.int64)
    taps = np.arange(2 * delay + math.ceil((SIMD_WIDTH - 1) * ratio) + 1)[:, np.newaxis]
    weights = allocate_aligned((len(positions), len(taps), SIMD_WIDTH))
    for vector_weights, offset, centers in zip(weights, input_offsets, positions, strict=True):
        times = (offset + taps - delay - centers) / time_scale
        response = np.interp(times, _SINC_TIMES, _WINDOWED_SINC, left=0, right=0)
        vector_weights[:] = response / response.sum(axis=0)
    return _PolyphaseFilter(weights, input_offsets.ravel(), delay, int(outputs_per_cycle * ratio))


@kernel
def _apply_filter(
    samples: Floats,
    weights: Floats,
    input_offsets: NDArray[np.int64],
    inputs_per_cycle: int,
    output: Floats,
) -> None:
    """Fill ``output``, of shape (cycle_count, outputs_per_cycle), from padded ``samples``."""
    vector_count, tap_count, _ = weights.shape
    for cycle in range(0, len(output), _CYCLES_PER_BLOCK):
        for vector in range(vector_count):
            input_offset = cycle * inputs_per_cycle + input_offsets[vector]
            sums = zeros(_BLOCK_SHAPE)
            for tap in range(tap_count):
                weight = load(weights, (vector * tap_count + tap) * SIMD_WIDTH)
                sums += splat(samples, input_offset + tap, inputs_per_cycle, _BLOCK_SHAPE) * weight
            output_offset = (cycle * vector_count + vector) * SIMD_WIDTH
            store_rows(output, output_offset, vector_count * SIMD_WIDTH, sums)
