import numpy as np
import pytest

from sonomap.labels.propagate import Propagator
from sonomap.neighbors.search import find_nearest_neighbors
from tests.support import generate_blobs


def predict_classes(matrix, classes):
    propagator = Propagator(matrix, find_nearest_neighbors(matrix, 32))
    return propagator.predict(classes.astype(np.int32))


@pytest.fixture(scope="module")
def overlapping_outcome():
    """The estimated accuracy, and the correctness and confidence of each prediction."""
    matrix, labels = generate_blobs(3000, spread=0.55)
    prediction = predict_classes(matrix, np.where(np.arange(3000) < 600, labels, -1))
    rows = np.flatnonzero(prediction.codes >= 0)[600:]
    return prediction.accuracy, (prediction.codes == labels)[rows], prediction.confidence[rows]


def test_estimated_accuracy_matches_actual_accuracy(overlapping_outcome):
    accuracy, is_correct, _ = overlapping_outcome
    assert accuracy == pytest.approx(is_correct.mean(), abs=0.05)


def test_confidence_is_calibrated_in_each_quartile(overlapping_outcome):
    _, is_correct, confidence = overlapping_outcome
    for rows in np.array_split(confidence.argsort(), 4):
        assert confidence[rows].mean() == pytest.approx(is_correct[rows].mean(), abs=0.07)


@pytest.fixture(scope="module", params=[4, 80])
def missing_class_outcome(request):
    """The prediction and the true labels, when class 3 has no labeled row."""
    matrix, labels = generate_blobs(800)
    is_labeled = (np.arange(800) < request.param) & (labels < 3)
    return predict_classes(matrix, np.where(is_labeled, labels, -1)), labels


def test_class_without_labels_is_not_predicted(missing_class_outcome):
    prediction, labels = missing_class_outcome
    assert (prediction.codes == np.where(labels < 3, labels, -1)).mean() > 0.99


def test_class_without_labels_is_suggested_first(missing_class_outcome):
    prediction, labels = missing_class_outcome
    assert labels[prediction.suggestions[0]] == 3


@pytest.fixture(scope="module")
def mislabeled_prediction():
    """The prediction when row 8, of class 0, is labeled 1."""
    matrix, labels = generate_blobs(400)
    classes = np.where(np.arange(400) < 60, labels, -1)
    classes[8] = 1
    return predict_classes(matrix, classes)


def test_incorrect_label_is_the_only_suspect(mislabeled_prediction):
    assert [(row, code) for row, code, _ in mislabeled_prediction.suspects] == [(8, 0)]


def test_incorrect_label_is_kept(mislabeled_prediction):
    assert mislabeled_prediction.codes[8] == 1
