import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from sonomap.neighbors.search import find_nearest_neighbors, query_nearest
from tests.oracles import compute_recall
from tests.support import generate_blobs


@given(st.integers(2, 300), st.integers(1, 40), st.integers(1, 120), st.integers(0, 9))
def test_exact_search_equals_brute_force_with_ties_to_the_lower_index(
    row_count, column_count, k, seed
):
    matrix = np.random.default_rng(seed).integers(-3, 4, (row_count, column_count))
    distances = cdist(matrix, matrix)
    np.fill_diagonal(distances, np.inf)
    k = min(k, row_count - 1)
    neighbors = find_nearest_neighbors(matrix.astype(np.float32), k)
    assert_array_equal(neighbors.indices, distances.argsort(axis=1, kind="stable")[:, :k])
    assert_allclose(neighbors.distances, np.sort(distances)[:, :k], rtol=1e-5)


@pytest.mark.parametrize("spread", [0, 6], ids=["no clusters", "clusters"])
def test_approximate_search_reaches_the_default_recall(spread):
    matrix, _ = generate_blobs(12_000, 30, 40, spread)
    actual = find_nearest_neighbors(matrix, 40).indices[:400]
    expected = cdist(matrix[:400], matrix).argsort()[:, 1:41]
    assert compute_recall(actual, expected) > 0.98


def test_approximate_search_handles_thousands_of_duplicates():
    matrix = np.vstack([np.zeros((9000, 5), np.float32), generate_blobs(500, 5)[0]])
    neighbors = find_nearest_neighbors(matrix, 20)
    assert neighbors.indices.max() < len(matrix)
    assert not neighbors.distances[:9000].any()


def test_query_result_is_independent_of_the_batch():
    matrix, _ = generate_blobs(900, 33)
    batch_result = query_nearest(matrix[:50], matrix[50:], 5)
    single_result = query_nearest(matrix[17:18], matrix[50:], 5)
    assert_array_equal(batch_result.distances[17], single_result.distances[0])
