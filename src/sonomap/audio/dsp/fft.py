"""Windowing, the real FFT and a filter bank in one kernel, with one frame in each SIMD lane.

Only the bands leave the processor's cache, which is several times faster than a library FFT
followed by a matrix product. The suffixes ``_re`` and ``_im`` are real and imaginary parts.
"""

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel, kernel_helper
from sonomap.kernels.memory import create_shape, extract_row, gather, load, store, zeros
from sonomap.kernels.simd import SIMD_WIDTH, log

_ONE_ROW = create_shape(1)
_TWO_ROWS = create_shape(2)
_COMPLEX_SIZE = 2 * SIMD_WIDTH  # a vector of real parts, then a vector of imaginary parts
_CACHE_LINE_BYTES = 64
_FLOAT_BYTES = 4


def compute_twiddle_factors(fft_size: int) -> Floats:
    """Return exp(-2πik / fft_size) for each k, with real and imaginary parts interleaved."""
    factors = np.exp(-2j * np.pi * np.arange(fft_size) / fft_size)
    return factors.astype(np.complex64).view(np.float32)


def compute_bit_reversal(count: int) -> NDArray[np.int64]:
    """Return the bit-reversal permutation of ``count`` indices, a power of two."""
    indices = np.zeros(1, np.int64)
    while len(indices) < count:
        indices = np.concatenate([2 * indices, 2 * indices + 1])
    return indices


@kernel
def compute_band_powers(
    samples: Floats,
    frame_starts: NDArray[np.uint32],
    window: Floats,
    twiddles: Floats,
    bit_reversal: NDArray[np.int64],
    band_offsets: NDArray[np.int64],
    bin_offsets: NDArray[np.int64],
    weights: Floats,
    linear_band_count: int,
    power_floor: float,
    keep_real_part: bool,
    output: Floats,
) -> None:
    """Fill ``output``, of shape (band_count, frame_count), with weighted sums of 4·|X[k]|².

    Args:
        samples: The signal, which contains every frame.
        frame_starts: Each frame's first sample. frame_count is a multiple of ``SIMD_WIDTH``.
        window: An even number of weights. Frames are padded with zeros to the FFT size.
        twiddles: ``compute_twiddle_factors(fft_size)``.
        bit_reversal: ``compute_bit_reversal(fft_size // 2)``.
        band_offsets: The row pointers of the filter bank, as a CSR matrix.
        bin_offsets: Its column indices, multiplied by ``SIMD_WIDTH``.
        weights: Its values.
        linear_band_count: The bands from this index on sum ln(power + ``power_floor``).
        power_floor: Keeps that logarithm finite.
        keep_real_part: Whether to use 2·Re X[k] in place of the power.
    """
    half_size = len(bit_reversal)
    unsigned = np.uint64  # an unsigned index needs no check for negative values
    buffer_size = half_size * _COMPLEX_SIZE + (half_size + 1) * SIMD_WIDTH
    buffer = np.empty(buffer_size + _CACHE_LINE_BYTES // _FLOAT_BYTES, np.float32)
    fft_start = np.int64(-np.int64(buffer.ctypes.data) % _CACHE_LINE_BYTES // _FLOAT_BYTES)
    power_start = fft_start + half_size * _COMPLEX_SIZE
    for frame in range(0, len(frame_starts), SIMD_WIDTH):
        # Pack a real frame as a complex one of half the length: even samples, then odd ones.
        for pair in range(half_size):
            offset = fft_start + bit_reversal[pair] * _COMPLEX_SIZE
            real = imaginary = zeros(_ONE_ROW)
            if 2 * pair < len(window):
                sample_pair = gather(samples, 2 * pair, frame_starts, frame, _TWO_ROWS)
                real = extract_row(sample_pair, 0) * window[unsigned(2 * pair)]
                imaginary = extract_row(sample_pair, 1) * window[unsigned(2 * pair + 1)]
            store(buffer, offset, real)
            store(buffer, offset + SIMD_WIDTH, imaginary)
        _transform_in_place(buffer, fft_start, half_size, twiddles)
        # Unpack bins k and half_size - k from the transforms of the even and odd samples.
        for k in range(half_size // 2 + 1):
            low_offset = fft_start + k * _COMPLEX_SIZE
            high_offset = fft_start + ((half_size - k) & (half_size - 1)) * _COMPLEX_SIZE
            a_re, a_im = load(buffer, low_offset), load(buffer, low_offset + SIMD_WIDTH)
            b_re, b_im = load(buffer, high_offset), load(buffer, high_offset + SIMD_WIDTH)
            even_re, even_im = a_re + b_re, a_im - b_im
            odd_re, odd_im = a_im + b_im, b_re - a_re
            twiddle_re, twiddle_im = twiddles[unsigned(2 * k)], twiddles[unsigned(2 * k + 1)]
            rotated_re = odd_re * twiddle_re - odd_im * twiddle_im
            rotated_im = odd_re * twiddle_im + odd_im * twiddle_re
            low_re, low_im = even_re + rotated_re, even_im + rotated_im
            high_re, high_im = even_re - rotated_re, even_im - rotated_im
            low_value = low_re if keep_real_part else low_re * low_re + low_im * low_im
            store(buffer, power_start + k * SIMD_WIDTH, low_value)
            high_value = high_re if keep_real_part else high_re * high_re + high_im * high_im
            store(buffer, power_start + (half_size - k) * SIMD_WIDTH, high_value)
        for band in range(len(output)):
            band_sum = zeros(_ONE_ROW)
            for entry in range(band_offsets[band], band_offsets[band + 1]):
                power = load(buffer, power_start + bin_offsets[unsigned(entry)])
                term = power if band < linear_band_count else log(power + power_floor)
                band_sum += term * weights[unsigned(entry)]
            store(output, band * len(frame_starts) + frame, band_sum)


@kernel_helper
def _transform_in_place(buffer: Floats, start: int, size: int, twiddles: Floats) -> None:
    """Compute the FFT of the ``size`` complex vectors at ``start``, given in bit-reversed order.

    The stages are radix-4, after one radix-2 stage if ``size`` is not a power of four.
    """
    end = start + size * _COMPLEX_SIZE
    span = size
    while span > 2:
        span //= 4
    if span == 2:
        for pair_start in range(start, end, 2 * _COMPLEX_SIZE):
            for offset in range(pair_start, pair_start + _COMPLEX_SIZE, SIMD_WIDTH):
                first = load(buffer, offset)
                second = load(buffer, offset + _COMPLEX_SIZE)
                store(buffer, offset, first + second)
                store(buffer, offset + _COMPLEX_SIZE, first - second)
    while span < size:
        stride = span * _COMPLEX_SIZE
        twiddle_step = size // span
        for group_start in range(start, end, 4 * stride):
            for k in range(span):
                offset = group_start + k * _COMPLEX_SIZE
                twiddle_offset = k * twiddle_step
                a_re, a_im = load(buffer, offset), load(buffer, offset + SIMD_WIDTH)
                b_re, b_im = _load_rotated(buffer, offset + stride, twiddles, 2 * twiddle_offset)
                c_re, c_im = _load_rotated(buffer, offset + 2 * stride, twiddles, twiddle_offset)
                d_re, d_im = _load_rotated(
                    buffer, offset + 3 * stride, twiddles, 3 * twiddle_offset
                )
                ab_sum_re, ab_sum_im = a_re + b_re, a_im + b_im
                ab_diff_re, ab_diff_im = a_re - b_re, a_im - b_im
                cd_sum_re, cd_sum_im = c_re + d_re, c_im + d_im
                cd_diff_re, cd_diff_im = c_re - d_re, c_im - d_im
                store(buffer, offset, ab_sum_re + cd_sum_re)
                store(buffer, offset + SIMD_WIDTH, ab_sum_im + cd_sum_im)
                store(buffer, offset + stride, ab_diff_re + cd_diff_im)
                store(buffer, offset + stride + SIMD_WIDTH, ab_diff_im - cd_diff_re)
                store(buffer, offset + 2 * stride, ab_sum_re - cd_sum_re)
                store(buffer, offset + 2 * stride + SIMD_WIDTH, ab_sum_im - cd_sum_im)
                store(buffer, offset + 3 * stride, ab_diff_re - cd_diff_im)
                store(buffer, offset + 3 * stride + SIMD_WIDTH, ab_diff_im + cd_diff_re)
        span *= 4


@kernel_helper
def _load_rotated(
    buffer: Floats, offset: int, twiddles: Floats, twiddle_offset: int
) -> tuple[Floats, Floats]:
    """Return the complex vector at ``offset``, multiplied by a twiddle factor."""
    real, imaginary = load(buffer, offset), load(buffer, offset + SIMD_WIDTH)
    twiddle_re = twiddles[np.uint64(twiddle_offset)]
    twiddle_im = twiddles[np.uint64(twiddle_offset + 1)]
    return real * twiddle_re - imaginary * twiddle_im, real * twiddle_im + imaginary * twiddle_re
