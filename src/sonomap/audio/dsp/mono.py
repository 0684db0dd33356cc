"""Downmixing to one channel, without cancellation between channels of opposite polarity."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.dsp.resample import resample
from sonomap.audio.io.decode import AudioBlock
from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import create_shape, load, zeros
from sonomap.kernels.simd import SIMD_WIDTH, reduce_add

_ONE_ROW = create_shape(1)
_MAX_SAMPLE_VALUE = 1e12
# A channel is inverted if its correlation with the loudest channel is below this.
_INVERSION_THRESHOLD = -0.1


class MonoStream:
    """Iterate over the blocks of a recording as one channel, at the sample rate of the first.

    ``on_block`` receives each block, with its non-finite samples repaired, and its length at that
    rate.
    """

    def __init__(
        self,
        blocks: Iterable[AudioBlock],
        on_block: Callable[[AudioBlock, int], None] | None = None,
    ) -> None:
        self._blocks = blocks
        self._on_block = on_block
        self._scatter_matrix = np.zeros((0, 0))
        self.rate = 0
        """In Hz. It is 0 until the first block has been read."""
        self.sample_count = 0
        """The number of samples yielded so far."""
        self.repaired_sample_count = 0
        """The number of non-finite or out-of-range samples repaired so far."""

    def __iter__(self) -> Iterator[Floats]:
        for block in self._blocks:
            self.rate = self.rate or block.rate
            mono = resample(self._mix_channels(block.samples), block.rate, self.rate)
            self.sample_count += len(mono)
            if self._on_block:
                self._on_block(block, len(mono))
            yield mono

    def _mix_channels(self, samples: Floats) -> Floats:
        channel_count = len(samples)
        scatter_matrix = np.empty((channel_count, channel_count))
        _compute_scatter_matrix(samples, scatter_matrix)
        if not scatter_matrix.trace() < _MAX_SAMPLE_VALUE**2:  # also true for NaN
            self._repair_samples(samples)
            _compute_scatter_matrix(samples, scatter_matrix)
        if len(self._scatter_matrix) == channel_count:
            # Accumulated over the stream, so that a channel's polarity seldom changes.
            scatter_matrix += self._scatter_matrix
        self._scatter_matrix = scatter_matrix
        if channel_count == 1:
            return samples[0]
        powers = scatter_matrix.diagonal()
        loudest_channel = powers.argmax()
        norms = np.sqrt(abs(powers * powers[loudest_channel]))
        weights = np.full(channel_count, 1 / channel_count, np.float32)
        weights[scatter_matrix[loudest_channel] < _INVERSION_THRESHOLD * norms] *= -1
        return weights @ samples

    def _repair_samples(self, samples: Floats) -> None:
        """Interpolate linearly over invalid samples, in place. Zeros would cause clicks."""
        indices = np.arange(samples.shape[1])
        for channel in samples:
            is_valid = np.abs(channel) < _MAX_SAMPLE_VALUE
            self.repaired_sample_count += int((~is_valid).sum())
            if is_valid.any():
                channel[:] = np.interp(indices, indices[is_valid], channel[is_valid])
            else:
                channel[:] = 0


@kernel
def _compute_scatter_matrix(samples: Floats, scatter_matrix: NDArray[np.float64]) -> None:
    """Write Σ(x - mean(x))(y - mean(y)) for each pair of channels x and y.

    ``samples`` has shape (channel_count, sample_count).
    """
    channel_count, sample_count = samples.shape
    vectorized_count = sample_count - sample_count % SIMD_WIDTH
    for row in range(channel_count):
        for column in range(row + 1):
            # Subtract the first sample, because a DC offset would cost float32 sums their accuracy.
            x_origin = samples[row, 0]
            y_origin = samples[column, 0]
            x_lanes = y_lanes = product_lanes = zeros(_ONE_ROW)
            for offset in range(0, vectorized_count, SIMD_WIDTH):
                x_vector = load(samples, row * sample_count + offset) - x_origin
                y_vector = load(samples, column * sample_count + offset) - y_origin
                x_lanes += x_vector
                y_lanes += y_vector
                product_lanes += x_vector * y_vector
            x_sum = np.float64(reduce_add(x_lanes))
            y_sum = np.float64(reduce_add(y_lanes))
            product_sum = np.float64(reduce_add(product_lanes))
            for offset in range(vectorized_count, sample_count):
                x = samples[row, offset] - x_origin
                y = samples[column, offset] - y_origin
                x_sum += x
                y_sum += y
                product_sum += x * y
            scatter_matrix[row, column] = product_sum - x_sum * y_sum / sample_count
            scatter_matrix[column, row] = scatter_matrix[row, column]
