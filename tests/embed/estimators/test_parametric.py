import numpy as np
import pytest
from sklearn.datasets import load_digits

from sonomap import ParametricTSNE
from sonomap.metrics.classes import find_misclassified

TRAIN_COUNT = 1200


@pytest.fixture(scope="module")
def digits():
    matrix, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    return matrix[order], labels[order].astype(np.int32)


@pytest.fixture(scope="module", params=[False, True], ids=["unsupervised", "supervised"])
def model(request, digits):
    matrix, labels = digits
    estimator = ParametricTSNE(supervised=request.param, random_state=0, max_iter=1000)
    return estimator.fit(matrix[:TRAIN_COUNT], labels[:TRAIN_COUNT])


def test_held_out_rows_are_embedded_with_their_class(model, digits):
    matrix, labels = digits
    train_rows, test_rows = np.split(np.arange(len(matrix)), [TRAIN_COUNT])
    is_misclassified = find_misclassified(model.transform(matrix), labels, train_rows, test_rows, 1)
    assert is_misclassified.mean() < 0.06


def test_training_reaches_a_low_divergence(model):
    assert model.kl_divergence_ < 1.0


def test_loaded_model_gives_identical_positions(model, digits, tmp_path):
    matrix, _ = digits
    model.save(tmp_path / "model.npz")
    loaded_model = ParametricTSNE.load(tmp_path / "model.npz")
    assert (loaded_model.transform(matrix) == model.transform(matrix)).all()
