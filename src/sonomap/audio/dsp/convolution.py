"""FIR filtering along time."""

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import create_shape, load_rows, store_rows, zeros
from sonomap.kernels.simd import SIMD_WIDTH, round_up

_VECTORS_PER_BLOCK = 4
_BLOCK_LENGTH = _VECTORS_PER_BLOCK * SIMD_WIDTH
_BLOCK_SHAPE = create_shape(_VECTORS_PER_BLOCK)


def convolve_rows(values: Floats, taps: NDArray[np.floating], *, causal: bool = False) -> Floats:
    """Convolve each row of ``values``, of shape (row_count, frame_count), with ``taps``.

    Rows are padded with zeros, and the result has the shape of ``values``. Unless ``causal``, the
    number of ``taps`` is odd and the filter is centered.
    """
    row_count, frame_count = values.shape
    left_padding = len(taps) - 1 if causal else len(taps) // 2
    output = np.empty((row_count, round_up(frame_count, _BLOCK_LENGTH)), np.float32)
    padded = np.zeros((row_count, output.shape[1] + len(taps)), np.float32)
    padded[:, left_padding : left_padding + frame_count] = values
    _correlate_rows(padded, taps[::-1].astype(np.float32), output)
    return output[:, :frame_count]


@kernel
def _correlate_rows(padded: Floats, taps: Floats, output: Floats) -> None:
    """Set ``output[r, t]`` to the sum over k of ``taps[k] * padded[r, t + k]``."""
    for row in range(len(output)):
        for frame in range(0, output.shape[1], _BLOCK_LENGTH):
            sums = zeros(_BLOCK_SHAPE)
            for tap in range(len(taps)):
                offset = row * padded.shape[1] + frame + tap
                sums += load_rows(padded, offset, SIMD_WIDTH, _BLOCK_SHAPE) * taps[tap]
            store_rows(output, row * output.shape[1] + frame, SIMD_WIDTH, sums)
