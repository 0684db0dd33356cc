"""The K-weighting filter of ITU-R BS.1770, at any sample rate.

A recursive filter cannot be vectorized sample by sample. In state-space form, the next
``SIMD_WIDTH`` outputs and the next state are one linear function of the next ``SIMD_WIDTH`` inputs
and the state.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import (
    allocate_aligned,
    create_shape,
    extract_row,
    load_rows,
    splat,
    store,
    zeros,
)
from sonomap.kernels.simd import SIMD_WIDTH

_STATE_SIZE = 4
_ONE_ROW = create_shape(1)
_TWO_ROWS = create_shape(2)
# The analog prototypes of the two filters, whose coefficients the standard gives for 48 kHz only.
_SHELF_FREQUENCY = 1681.974450955533
_SHELF_Q = 0.7071752369554196
_SHELF_GAIN = 10 ** (3.999843853973347 / 20)
_SHELF_BAND_GAIN = _SHELF_GAIN**0.4996667741545416
_HIGH_PASS_FREQUENCY = 38.13547087602444
_HIGH_PASS_Q = 0.5003270373238773
# In digital silence the state would decay into subnormal numbers, which are slow.
_SUBNORMAL_GUARD = np.float32(1e-15)


class KWeightingFilter:
    """Filter consecutive blocks of audio, keeping each channel's state between them."""

    def __init__(self, rate: int, channel_weights: tuple[float, ...]) -> None:
        self.rate = rate
        self.channel_weights = channel_weights
        self._weights = np.array(channel_weights, np.float32)
        self._states = np.zeros((len(channel_weights), SIMD_WIDTH), np.float32)

    def compute_power(self, samples: Floats) -> Floats:
        """Return the weighted sum over channels of each squared output sample.

        ``samples`` has shape (channel_count, sample_count).
        """
        power = np.empty(samples.shape[1], np.float32)
        samples = np.ascontiguousarray(samples, np.float32)
        _accumulate_power(samples, self._weights, *_design_filter(self.rate), self._states, power)
        return power


@lru_cache(32)
def _design_filter(rate: int) -> tuple[Floats, Floats]:
    """Return the matrices that advance the filter by ``SIMD_WIDTH`` samples and by one sample."""
    return _compute_step_matrix(rate, SIMD_WIDTH), _compute_step_matrix(rate, 1)


def _compute_step_matrix(rate: int, sample_count: int) -> Floats:
    """Return the response to each input sample, then to each state variable.

    The shape is (sample_count + _STATE_SIZE, 2, SIMD_WIDTH): the outputs, then the next states.
    """
    basis = np.eye(sample_count + _STATE_SIZE)
    state = basis[sample_count:].copy()
    matrix = allocate_aligned((len(basis), 2, SIMD_WIDTH))
    matrix[:] = 0
    # FFmpeg keeps the standard's high-pass numerator, (1, -2, 1), instead of unit gain.
    tangent = np.tan(np.pi * _HIGH_PASS_FREQUENCY / rate)
    high_pass_gain = 1 + tangent / _HIGH_PASS_Q + tangent**2
    for index in range(sample_count):
        signal = basis[index]
        if rate > 2 * _SHELF_FREQUENCY:  # the shelf is unstable above the Nyquist frequency
            low, band, high = _step_section(signal, state[:2], _SHELF_FREQUENCY / rate, _SHELF_Q)
            signal = high_pass_gain * (
                low + _SHELF_BAND_GAIN / _SHELF_Q * band + _SHELF_GAIN * high
            )
        *_, high = _step_section(signal, state[2:], _HIGH_PASS_FREQUENCY / rate, _HIGH_PASS_Q)
        matrix[:, 0, index] = high
    matrix[:, 1, :_STATE_SIZE] = state.T
    return matrix


def _step_section(
    signal: NDArray[np.float64], state: NDArray[np.float64], frequency: float, q: float
) -> tuple[NDArray[np.float64], ...]:
    """Advance ``state`` by one sample, and return the low-, band- and high-pass outputs.

    ``frequency`` is in cycles per sample. A state-variable section has the response of a biquad,
    but stays accurate in float32 when its poles are near 1.
    """
    tangent = np.tan(np.pi * frequency)
    high = (signal - (1 / q + tangent) * state[0] - state[1]) / (1 + tangent / q + tangent**2)
    band = tangent * high + state[0]
    low = tangent * band + state[1]
    state[0] = band + tangent * high
    state[1] = low + tangent * band
    return low, band, high


@kernel
def _accumulate_power(
    samples: Floats,
    weights: Floats,
    vector_matrix: Floats,
    scalar_matrix: Floats,
    states: Floats,
    power: Floats,
) -> None:
    """Filter ``samples``, advance ``states``, and write the weighted sum of squares to ``power``.

    ``samples`` has shape (channel_count, sample_count), and ``states`` (channel_count, SIMD_WIDTH).
    The matrices are those of ``_design_filter``.
    """
    channel_count, sample_count = samples.shape
    vectorized_count = sample_count - sample_count % SIMD_WIDTH
    output = np.empty(SIMD_WIDTH, np.float32)
    # Channels alternate, so that the processor overlaps their independent recursions.
    for offset in range(0, vectorized_count, SIMD_WIDTH):
        total = zeros(_ONE_ROW)
        for channel in range(channel_count):
            sums = zeros(_TWO_ROWS) + _SUBNORMAL_GUARD
            for index in range(SIMD_WIDTH):
                sample = splat(samples, channel * sample_count + offset + index, 0, _ONE_ROW)
                sums += sample * load_rows(
                    vector_matrix, 2 * SIMD_WIDTH * index, SIMD_WIDTH, _TWO_ROWS
                )
            for index in range(_STATE_SIZE):
                value = splat(states, channel * SIMD_WIDTH + index, 0, _ONE_ROW)
                sums += value * load_rows(
                    vector_matrix, 2 * SIMD_WIDTH * (SIMD_WIDTH + index), SIMD_WIDTH, _TWO_ROWS
                )
            store(states, channel * SIMD_WIDTH, extract_row(sums, 1))
            total += extract_row(sums, 0) * extract_row(sums, 0) * weights[channel]
        store(power, offset, total)
    for offset in range(vectorized_count, sample_count):
        power[offset] = 0
        for channel in range(channel_count):
            sums = samples[channel, offset] * load_rows(scalar_matrix, 0, SIMD_WIDTH, _TWO_ROWS)
            for index in range(_STATE_SIZE):
                value = splat(states, channel * SIMD_WIDTH + index, 0, _ONE_ROW)
                sums += value * load_rows(
                    scalar_matrix, 2 * SIMD_WIDTH * (1 + index), SIMD_WIDTH, _TWO_ROWS
                )
            store(states, channel * SIMD_WIDTH, extract_row(sums, 1))
            store(output, 0, extract_row(sums, 0))
            power[offset] += output[0] * output[0] * weights[channel]
