"""Statistics over time, of arrays of shape (row_count, frame_count)."""

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.dsp.ragged import RaggedIndex
from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel

type Doubles = NDArray[np.float64]

MOMENT_NAMES = ("mean", "deviation", "skewness", "kurtosis")
_POWER_COUNT = 5
# A smaller variance is rounding error: relative to the squared mean, and absolute.
_RELATIVE_VARIANCE_TOLERANCE = 1e-7
_ABSOLUTE_VARIANCE_TOLERANCE = 1e-12


def compute_power_sums(
    values: NDArray[np.floating], frame_index: RaggedIndex, weights: Floats | None = None
) -> Doubles:
    """Return Σw, Σwx, ... Σwx⁴ for each row and sequence, of shape (5, row_count, sequence_count).

    ``weights`` has shape (frame_count,), and is 1 by default. The sums of two time spans add up to
    those of their union.
    """
    values = np.ascontiguousarray(values, np.float32)
    if weights is None:
        weights = np.ones(values.shape[1], np.float32)
    power_sums = np.empty((_POWER_COUNT, len(values), len(frame_index.lengths)))
    _accumulate_power_sums(values, weights, frame_index.offsets, power_sums)
    return power_sums


@kernel
def _accumulate_power_sums(
    values: Floats, weights: Floats, offsets: NDArray[np.int64], power_sums: Doubles
) -> None:
    for row in range(len(values)):
        for sequence in range(len(offsets) - 1):
            sum0 = sum1 = sum2 = sum3 = sum4 = 0.0
            for frame in range(np.uint64(offsets[sequence]), np.uint64(offsets[sequence + 1])):
                weight = np.float64(weights[frame])
                value = np.float64(values[row, frame])
                weighted = weight * value
                square = value * value
                sum0 += weight
                sum1 += weighted
                sum2 += weighted * value
                sum3 += weighted * square
                sum4 += weighted * value * square
            power_sums[0, row, sequence] = sum0
            power_sums[1, row, sequence] = sum1
            power_sums[2, row, sequence] = sum2
            power_sums[3, row, sequence] = sum3
            power_sums[4, row, sequence] = sum4


def compute_moments(power_sums: Doubles) -> Doubles:
    """Return the mean, standard deviation, skewness and excess kurtosis, of shape (4, ...).

    ``power_sums`` has shape (5, ...). For a constant signal, all but the mean are 0.
    """
    moments = np.zeros((len(MOMENT_NAMES), *power_sums.shape[1:]))
    _convert_to_moments(
        np.ascontiguousarray(power_sums).reshape(_POWER_COUNT, -1),
        moments.reshape(len(MOMENT_NAMES), -1),
    )
    return moments


@kernel
def _convert_to_moments(power_sums: Doubles, moments: Doubles) -> None:
    for column in range(power_sums.shape[1]):
        total_weight = power_sums[0, column]
        mean = power_sums[1, column] / total_weight
        raw2 = power_sums[2, column] / total_weight
        raw3 = power_sums[3, column] / total_weight
        raw4 = power_sums[4, column] / total_weight
        squared_mean = mean * mean
        variance = raw2 - squared_mean
        moments[0, column] = mean
        if variance > _RELATIVE_VARIANCE_TOLERANCE * squared_mean + _ABSOLUTE_VARIANCE_TOLERANCE:
            deviation = np.sqrt(variance)
            central3 = raw3 - mean * (3 * raw2 - 2 * squared_mean)
            central4 = raw4 - mean * (4 * raw3 - mean * (6 * raw2 - 3 * squared_mean))
            moments[1, column] = deviation
            moments[2, column] = central3 / (variance * deviation)
            moments[3, column] = central4 / (variance * variance) - 3


def compute_deltas(values: Floats, frame_index: RaggedIndex) -> Floats:
    """Return the regression slope over five frames: (x[t+1] - x[t-1] + 2(x[t+2] - x[t-2])) / 10.

    Each sequence is padded with its first and last frames.
    """
    inner_difference = frame_index.delay_frames(values, -1) - frame_index.delay_frames(values, 1)
    outer_difference = frame_index.delay_frames(values, -2) - frame_index.delay_frames(values, 2)
    return (inner_difference + 2 * outer_difference) * np.float32(0.1)
