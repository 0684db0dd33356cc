import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import manifold
from zadu.measures import trustworthiness_continuity

from sonomap.errors import InputError, InvalidParameterError
from sonomap.metrics import continuity, ranks, trustworthiness
from sonomap.metrics.neighborhoods import score_embeddings
from tests.support import generate_blobs


@st.composite
def generate_cases(draw):
    """Draw a matrix, a noisy 2-D embedding of it, and a valid neighbor count."""
    row_count = draw(st.integers(5, 400))
    matrix = np.random.default_rng(draw(st.integers(0, 99))).standard_normal((row_count, 8))
    return matrix, matrix[:, :2] + 0.3 * matrix[:, 2:4], draw(st.integers(1, (row_count - 1) // 2))


@given(generate_cases())
def test_trustworthiness_equals_scikit_learn(case):
    matrix, embedding, k = case
    expected = manifold.trustworthiness(matrix, embedding, n_neighbors=k)
    assert trustworthiness(matrix, embedding, n_neighbors=k) == pytest.approx(expected, abs=1e-9)


@given(generate_cases())
def test_continuity_equals_scikit_learn_with_swapped_arguments(case):
    matrix, embedding, k = case
    expected = manifold.trustworthiness(embedding, matrix, n_neighbors=k)
    assert continuity(matrix, embedding, n_neighbors=k) == pytest.approx(expected, abs=1e-9)


def test_batched_scores_equal_individual_scores():
    matrix, _ = generate_blobs(400)
    embeddings = [matrix[:, :2], matrix[:, 2:5], matrix[:, ::-1]]
    neighbor_counts = [5, 40]
    expected = [
        (
            trustworthiness(matrix, embedding, n_neighbors=neighbor_counts),
            continuity(matrix, embedding, n_neighbors=neighbor_counts),
        )
        for embedding in embeddings
    ]
    assert score_embeddings(matrix, embeddings, neighbor_counts, sample=None, seed=0) == expected


def test_per_point_scores_equal_zadu_for_several_neighbor_counts():
    matrix = generate_blobs(1500)[0].astype(float)
    embedding = matrix[:, :2].copy()
    neighbor_counts = [3, 20, 200]
    references = [
        trustworthiness_continuity.measure(matrix, embedding, k=k, return_local=True)[1]
        for k in neighbor_counts
    ]
    for metric in (trustworthiness, continuity):
        actual = metric(matrix, embedding, n_neighbors=neighbor_counts, per_point=True)
        expected = [reference[f"local_{metric.__name__}"] for reference in references]
        assert_allclose(actual, expected, atol=1e-9)


@given(st.integers(0, 99), st.sampled_from([1e-20, 1, 1e20]))
def test_identity_embedding_scores_one_despite_ties(seed, scale):
    matrix = np.random.default_rng(seed).integers(4, size=(90, 2)) * scale
    assert trustworthiness(matrix, matrix, n_neighbors=[1, 7, 40]) == [1, 1, 1]


def test_ranks_accumulate_across_tiles(monkeypatch):
    monkeypatch.setattr(ranks, "_SORTING_TILE_WIDTH", 70)
    matrix = np.random.default_rng(0).standard_normal((300, 8))
    expected = manifold.trustworthiness(matrix, matrix[:, :2], n_neighbors=100)
    assert trustworthiness(matrix, matrix[:, :2], n_neighbors=100) == pytest.approx(expected)


def test_exact_score_has_no_interval():
    matrix, _ = generate_blobs(100)
    assert trustworthiness(matrix, matrix[:, :2], sample=None).interval is None


def test_interval_of_sampled_score_contains_exact_score():
    matrix, _ = generate_blobs(3000)
    exact_score = trustworthiness(matrix, matrix[:, :2], sample=None)
    lower_bound, upper_bound = trustworthiness(matrix, matrix[:, :2], sample=500).interval
    assert lower_bound < exact_score < upper_bound < exact_score + 0.01


@pytest.mark.parametrize(
    ("parameter", "value", "requirement"),
    [
        ("n_neighbors", 50, "half"),
        ("n_neighbors", [5, 0], "at least 1"),
        ("n_neighbors", 2.5, "integers"),
        ("sample", 0, "at least 1"),
        ("sample", "all", "'auto' or None"),
    ],
)
def test_invalid_parameter_is_rejected(parameter, value, requirement):
    matrix, _ = generate_blobs(100)
    with pytest.raises(InvalidParameterError, match=requirement) as error:
        trustworthiness(matrix, matrix, **{parameter: value})
    assert error.value.parameter == parameter


def test_unequal_row_counts_are_rejected():
    matrix, _ = generate_blobs(100)
    with pytest.raises(InputError, match="got 100 and 99"):
        continuity(matrix, matrix[1:])
