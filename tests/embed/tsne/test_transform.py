import pytest
from scipy.spatial.distance import cdist

from sonomap import TSNE
from tests.support import generate_blobs

MATRIX, LABELS = generate_blobs(700)
TRAIN_MATRIX = MATRIX[:500]
QUERIES = MATRIX[500:]


@pytest.fixture(scope="module")
def model():
    return TSNE(random_state=0).fit(TRAIN_MATRIX)


def test_new_rows_are_embedded_in_their_cluster(model):
    nearest_rows = cdist(model.transform(QUERIES), model.embedding_).argmin(axis=1)
    assert (LABELS[nearest_rows] == LABELS[500:]).all()


def test_position_is_independent_of_the_batch(model):
    assert (model.transform(QUERIES[13:14]) == model.transform(QUERIES)[13]).all()


def test_fitted_rows_get_their_stored_positions(model):
    assert (model.transform(TRAIN_MATRIX) == model.embedding_).all()
