"""SIMD loads and stores against NumPy."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sonomap.kernels import memory, simd
from sonomap.kernels.memory import create_shape, load, load_rows, store, store_rows
from sonomap.kernels.simd import SIMD_WIDTH
from tests.kernels.support import SENTINEL, THREE_ROWS, create_random_array, evaluate_rows

# Neither is a multiple of the vector width, so accesses are unaligned.
OFFSET = 3
STRIDE = SIMD_WIDTH + 5


def test_zeros_fills_all_rows():
    assert_array_equal(
        evaluate_rows(lambda: memory.zeros(THREE_ROWS), 3), np.zeros((3, SIMD_WIDTH))
    )


def test_load_reads_consecutive_elements():
    x = create_random_array(2 * SIMD_WIDTH)
    assert_array_equal(evaluate_rows(lambda x: load(x, OFFSET), 1, x)[0], x[OFFSET:][:SIMD_WIDTH])


def test_load_rows_reads_strided_rows():
    x = create_random_array(3, STRIDE)
    actual = evaluate_rows(lambda x: load_rows(x, OFFSET, STRIDE, THREE_ROWS), 3, x)
    assert_array_equal(actual, x[:, OFFSET : OFFSET + SIMD_WIDTH])


def test_splat_repeats_strided_elements():
    x = create_random_array(3, STRIDE)
    actual = evaluate_rows(lambda x: memory.splat(x, OFFSET, STRIDE, THREE_ROWS), 3, x)
    assert_array_equal(actual, np.repeat(x[:, [OFFSET]], SIMD_WIDTH, axis=1))


def test_splat_indexed_repeats_indexed_elements():
    def splat_elements(x, indices):
        return memory.splat_indexed(x, OFFSET, indices, 1, THREE_ROWS)

    x = create_random_array(50)
    indices = np.int64([9, 40, -2, 17])
    expected = np.repeat(x[OFFSET + indices[1:], np.newaxis], SIMD_WIDTH, axis=1)
    assert_array_equal(evaluate_rows(splat_elements, 3, x, indices), expected)


@pytest.mark.parametrize("row_count", [1, 2, 3, 4])
def test_gather_reads_consecutive_elements_at_each_index(row_count):
    def gather_elements(x, indices, shape):
        return memory.gather(x, OFFSET, indices, 2, shape)

    x = create_random_array(200)
    indices = np.random.default_rng(0).integers(190, size=SIMD_WIDTH + 2, dtype=np.uint32)
    expected = x[OFFSET + indices[2:] + np.arange(row_count)[:, np.newaxis]]
    actual = evaluate_rows(gather_elements, row_count, x, indices, create_shape(row_count))
    assert_array_equal(actual, expected)


def test_extract_row_selects_by_literal_index():
    x = create_random_array(3, SIMD_WIDTH)
    actual = evaluate_rows(
        lambda x: memory.extract_row(load_rows(x, 0, SIMD_WIDTH, THREE_ROWS), 2), 1, x
    )
    assert_array_equal(actual[0], x[2])


def run_store(function, x):
    """Return a (3, STRIDE) array of SENTINEL after the call ``function(array, x)``."""
    output = np.full((3, STRIDE), SENTINEL, np.float32)
    numba.njit(function)(output, x)
    return output


def test_store_writes_one_row_and_nothing_else():
    x = create_random_array(SIMD_WIDTH)
    expected = np.full((3, STRIDE), SENTINEL)
    expected[0, OFFSET : OFFSET + SIMD_WIDTH] = x
    assert_array_equal(run_store(lambda output, x: store(output, OFFSET, load(x, 0)), x), expected)


def test_store_broadcasts_a_scalar():
    expected = np.full((3, STRIDE), SENTINEL)
    expected[0, OFFSET : OFFSET + SIMD_WIDTH] = 7
    assert_array_equal(run_store(lambda output, x: store(output, OFFSET, x), 7), expected)


def test_store_rows_writes_strided_rows_and_nothing_else():
    def copy_rows(output, x):
        store_rows(output, OFFSET, STRIDE, load_rows(x, 0, SIMD_WIDTH, THREE_ROWS))

    x = create_random_array(3, SIMD_WIDTH)
    expected = np.full((3, STRIDE), SENTINEL)
    expected[:, OFFSET : OFFSET + SIMD_WIDTH] = x
    assert_array_equal(run_store(copy_rows, x), expected)


def test_store_row_sums_writes_the_sums_and_nothing_else():
    def sum_rows(output, x):
        memory.store_row_sums(output, OFFSET, load_rows(x, 0, SIMD_WIDTH, THREE_ROWS))

    x = create_random_array(3, SIMD_WIDTH)
    expected = np.full((3, STRIDE), SENTINEL)
    expected[0, OFFSET : OFFSET + 3] = x.sum(axis=1)
    assert_allclose(run_store(sum_rows, x), expected, atol=1e-5)


@pytest.mark.parametrize(
    "array",
    [np.zeros(SIMD_WIDTH), np.zeros(2 * SIMD_WIDTH, np.float32)[::2]],
    ids=["float64", "strided"],
)
def test_load_rejects_an_array_of_another_type_or_layout(array):
    with pytest.raises(TypeError, match="C-contiguous float32"):
        numba.njit(lambda array: simd.reduce_add(load(array, 0)))(array)


@pytest.mark.parametrize("shape", [(1,), (7, 3), (2, 5, SIMD_WIDTH)])
def test_aligned_array_starts_on_a_cache_line(shape):
    array = memory.allocate_aligned(shape)
    assert array.shape == shape
    assert array.dtype == np.float32
    assert array.ctypes.data % 64 == 0
