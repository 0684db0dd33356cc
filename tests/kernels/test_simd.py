"""SIMD arithmetic against NumPy."""

import operator
from pathlib import Path

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sonomap.kernels import simd
from sonomap.kernels.memory import load, load_rows, store
from sonomap.kernels.simd import SIMD_WIDTH
from tests.kernels.support import THREE_ROWS, create_random_array, evaluate_rows
from tests.support import run_python

SPECIAL_VALUES = np.float32([0, -0.0, 1, -1, np.inf, -np.inf, 1e-40, 3e38])


def create_operands():
    """Return two (n, SIMD_WIDTH) arrays that pair every two special values, then random ones."""
    special_pairs = np.reshape(np.meshgrid(SPECIAL_VALUES, SPECIAL_VALUES), (2, -1, SIMD_WIDTH))
    return np.concatenate([special_pairs, create_random_array(2, 8, SIMD_WIDTH)], axis=1)


def apply_unary(function, x):
    @numba.njit
    def run_loop(x, output):
        for offset in range(0, x.size, SIMD_WIDTH):
            store(output, offset, function(load(x, offset)))

    output = np.empty_like(x)
    run_loop(x, output)
    return output


def apply_binary(function, x, y):
    @numba.njit
    def run_loop(x, y, output):
        for offset in range(0, x.size, SIMD_WIDTH):
            store(output, offset, function(load(x, offset), load(y, offset)))

    output = np.empty_like(x)
    run_loop(x, y, output)
    return output


@pytest.mark.parametrize(
    ("function", "reference"),
    [
        (operator.add, np.add),
        (operator.sub, np.subtract),
        (operator.mul, np.multiply),
        (operator.truediv, np.divide),
        (operator.iadd, np.add),
        (operator.isub, np.subtract),
        (operator.imul, np.multiply),
        (operator.itruediv, np.divide),
        (simd.maximum, np.maximum),
        (simd.minimum, np.minimum),
        (simd.less, np.less),
    ],
)
def test_binary_operation_matches_numpy(function, reference):
    x, y = create_operands()
    with np.errstate(all="ignore"):
        expected = reference(x, y)
    assert_array_equal(apply_binary(function, x, y), expected)


@pytest.mark.parametrize("function", [simd.maximum, simd.minimum])
def test_extremum_with_nan_is_the_second_operand(function):
    x = np.resize(np.float32([np.nan, 1]), SIMD_WIDTH)
    y = np.resize(np.float32([2, np.nan]), SIMD_WIDTH)
    assert_array_equal(apply_binary(function, x, y), y)


@pytest.mark.parametrize(
    ("function", "reference"), [(operator.sub, np.subtract), (simd.less, np.less)]
)
def test_scalar_is_broadcast_on_either_side(function, reference):
    def apply_to_scalars(x):
        return function(0.25, load_rows(x, 0, SIMD_WIDTH, THREE_ROWS)) + 2 * function(load(x, 0), 1)

    x = create_random_array(3, SIMD_WIDTH)
    expected = reference(0.25, x) + 2 * reference(x[0], 1)
    assert_allclose(evaluate_rows(apply_to_scalars, 3, x), expected, atol=1e-6)


@pytest.mark.parametrize(("function", "reference"), [(simd.absolute, np.abs), (simd.sqrt, np.sqrt)])
def test_exact_unary_operation_matches_numpy(function, reference):
    x, _ = create_operands()
    with np.errstate(invalid="ignore"):
        expected = reference(x)
    assert_array_equal(apply_unary(function, x), expected)


def test_exp_matches_numpy():
    x = np.linspace(-60, 80, 1000 * SIMD_WIDTH, dtype=np.float32)
    assert_allclose(apply_unary(simd.exp, x), np.exp(x.astype(float)), rtol=1e-5)


def test_exp_clamps_its_argument_at_minus_60():
    x = np.resize(np.float32([-61, -1e3, -1e30, -np.inf]), SIMD_WIDTH)
    assert_allclose(apply_unary(simd.exp, x), np.exp(-60), rtol=1e-5)


def test_log_matches_numpy():
    x = np.float32(
        [np.geomspace(1e-37, 1e38, 500 * SIMD_WIDTH), np.linspace(0.5, 2, 500 * SIMD_WIDTH)]
    )
    assert_allclose(apply_unary(simd.log, x), np.log(x.astype(float)), rtol=5e-7)


@pytest.mark.parametrize(
    ("function", "reference"), [(simd.reduce_add, np.sum), (simd.reduce_min, np.min)]
)
def test_reduction_matches_numpy(function, reference):
    # The diagonal puts the minimum in each lane in turn.
    x = create_random_array(SIMD_WIDTH, SIMD_WIDTH) - 10 * np.eye(SIMD_WIDTH, dtype=np.float32)
    reduce_row = numba.njit(lambda row: function(load(row, 0)))
    assert_allclose([reduce_row(row) for row in x], reference(x, axis=1), atol=1e-5)


def test_add_squared_norm_adds_the_squares_of_all_rows():
    def add_squares(x):
        return simd.add_squared_norm(1.5, load_rows(x, 0, SIMD_WIDTH, THREE_ROWS))

    x = create_random_array(3, SIMD_WIDTH)
    assert_allclose(evaluate_rows(add_squares, 1, x)[0], 1.5 + (x**2).sum(axis=0), rtol=1e-6)


def test_mask_less_equal_sets_one_bit_for_each_lane():
    x = create_random_array(SIMD_WIDTH)
    x[1] = np.nan
    compute_mask = numba.njit(lambda x, limit: simd.mask_less_equal(load(x, 0), limit))
    for limit in np.float32([*x, -np.inf, np.inf]):
        assert compute_mask(x, limit) == (x <= limit) @ (1 << np.arange(SIMD_WIDTH))


def test_round_up_defaults_to_the_vector_width():
    counts = np.arange(3 * SIMD_WIDTH)
    assert_array_equal(
        [simd.round_up(count) for count in counts], np.ceil(counts / SIMD_WIDTH) * SIMD_WIDTH
    )


def test_trailing_zeros_gives_the_lowest_set_bit():
    count_zeros = numba.njit(lambda mask: simd.trailing_zeros(mask))
    actual = [count_zeros(0b101 << lane) for lane in range(SIMD_WIDTH)]
    assert actual == list(range(SIMD_WIDTH))


def test_intrinsics_match_numpy_at_the_other_vector_width():
    # The features only select SIMD_WIDTH. LLVM splits a row that is wider than a register.
    features, width = ("+avx512f", 16) if SIMD_WIDTH == 8 else ("", 8)
    test_paths = [__file__, str(Path(__file__).with_name("test_memory.py"))]
    script = f"""
from unittest.mock import patch
import pytest
with patch("numba.core.config.CPU_FEATURES", {features!r}):
    from sonomap.kernels.simd import SIMD_WIDTH
assert SIMD_WIDTH == {width}
raise SystemExit(pytest.main([*{test_paths!r}, "-q", "-k", "not other_vector_width"]))"""
    result = run_python("-c", script, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
