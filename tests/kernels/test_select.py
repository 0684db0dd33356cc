import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sonomap.kernels.select import INDEX_MASK, pack_key, partition_keys


@numba.njit
def select_smallest_indices(values, count):
    keys = np.empty(len(values), np.int64)
    for index in range(len(values)):
        keys[index] = pack_key(values[index], index)
    partition_keys(keys, 0, len(keys), count - 1)
    return keys[:count] & INDEX_MASK


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=200), st.integers(1, 200))
def test_partition_selects_the_smallest_values_with_ties_to_the_lower_index(values, count):
    values = np.float32(values)
    count = min(count, len(values))
    expected = np.argsort(values, kind="stable")[:count]
    assert_array_equal(np.sort(select_smallest_indices(values, count)), np.sort(expected))
