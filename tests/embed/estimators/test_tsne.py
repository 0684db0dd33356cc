import inspect

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import manifold
from sklearn.datasets import load_digits

from sonomap import TSNE
from sonomap.metrics import knn_error, trustworthiness
from sonomap.neighbors.search import find_nearest_neighbors
from tests.support import generate_blobs

DUPONT_PARAMETERS = {
    "perplexity": 20,
    "max_iter": 2000,
    "early_exaggeration": 4,
    "early_exaggeration_iter": 50,
    "learning_rate": 100,
    "momentum": (0.5, 0.8),
    "early_compression": 5e-5,
}


def test_every_scikit_learn_parameter_is_accepted():
    assert set(inspect.signature(manifold.TSNE).parameters) <= set(TSNE().get_params())


def test_quality_matches_scikit_learn():
    digits = load_digits().data[:500]
    model = TSNE(random_state=0).fit(digits)
    reference = manifold.TSNE(random_state=0).fit(digits)
    assert model.kl_divergence_ < 1.03 * reference.kl_divergence_
    reference_score = trustworthiness(digits, reference.embedding_)
    assert trustworthiness(digits, model.embedding_) > reference_score - 0.003


def embed_large_matrix(seed, thread_count):
    matrix = generate_blobs(9000, 20, 30)[0]
    return TSNE(random_state=seed, n_jobs=thread_count, max_iter=60).fit_transform(matrix)


@pytest.fixture(scope="module")
def single_thread_positions():
    return embed_large_matrix(seed=1, thread_count=1)


def test_result_is_independent_of_thread_count(single_thread_positions):
    assert (embed_large_matrix(seed=1, thread_count=3) == single_thread_positions).all()


def test_result_depends_on_seed(single_thread_positions):
    assert (embed_large_matrix(seed=2, thread_count=3) != single_thread_positions).any()


@pytest.mark.parametrize(
    "parameters",
    [
        {"n_components": 1},
        {"n_components": 3},
        {"n_components": 10},
        {"metric": "cosine"},
        {"metric": "manhattan"},
        {"perplexity": [5, 50]},
        {"method": "exact", "init": "random"},
        DUPONT_PARAMETERS,
    ],
    ids=str,
)
def test_parameters_preserve_clusters(parameters):
    matrix, labels = generate_blobs(240)
    assert knn_error(TSNE(random_state=0, **parameters).fit_transform(matrix), labels) < 0.02


def compute_distance_matrix(matrix):
    return cdist(matrix, matrix)


def build_distance_graph(matrix):
    neighbors = find_nearest_neighbors(matrix, 100)
    row_offsets = np.arange(len(matrix) + 1) * 100
    return sparse.csr_array((neighbors.distances.ravel(), neighbors.indices.ravel(), row_offsets))


def append_sparse_columns(matrix):
    empty_columns = sparse.csr_array((len(matrix), 100_000))
    return sparse.hstack([sparse.csr_array(matrix), empty_columns], "csr")


@pytest.mark.parametrize(
    ("metric", "convert_input"),
    [
        ("precomputed", compute_distance_matrix),
        ("precomputed", build_distance_graph),
        ("euclidean", append_sparse_columns),
        ("cosine", append_sparse_columns),
    ],
)
def test_precomputed_or_sparse_input_preserves_clusters(metric, convert_input):
    matrix, labels = generate_blobs(300)
    positions = TSNE(metric=metric, random_state=0).fit_transform(convert_input(matrix))
    assert knn_error(positions, labels) == 0


def test_early_compression_shrinks_the_embedding():
    def compute_standard_deviation(compression):
        model = TSNE(
            max_iter=50, early_exaggeration=1, early_compression=compression, random_state=0
        )
        return model.fit_transform(generate_blobs(200)[0]).std()

    assert compute_standard_deviation(1e-3) < compute_standard_deviation(0) / 2


@pytest.fixture(scope="module")
def cancelled_fit():
    """A model whose callback returned True at step 50, and the arguments of each call."""
    calls = []

    def record_call(step, divergence, positions):
        calls.append({"step": step, "divergence": divergence, "shape": positions.shape})
        return step >= 50

    return TSNE(callback=record_call).fit(generate_blobs(100)[0]), calls


def test_callback_receives_positions_every_25_steps(cancelled_fit):
    _, calls = cancelled_fit
    assert [call["step"] for call in calls] == [25, 50]
    assert {call["shape"] for call in calls} == {(100, 2)}


def test_true_callback_result_stops_the_fit(cancelled_fit):
    model, calls = cancelled_fit
    assert model.n_iter_ == 50
    assert model.kl_divergence_ == calls[-1]["divergence"]
