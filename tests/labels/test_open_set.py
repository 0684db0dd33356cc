"""Propagation when some classes have no label."""

import numpy as np
import pytest

from sonomap.labels.examples import Examples
from sonomap.labels.open_set import _compute_held_out_affinities
from sonomap.labels.propagate import Propagator
from sonomap.neighbors.search import find_nearest_neighbors
from tests.support import generate_blobs

CLASS_COUNT = 8


def create_propagator(matrix, groups=None):
    return Propagator(matrix, find_nearest_neighbors(matrix, min(32, len(matrix) - 1)), groups)


def keep_labels(labels, codes, label_count):
    classes = np.full(len(labels), -1, np.int32)
    for code in codes:
        classes[np.flatnonzero(labels == code)[:label_count]] = code
    return classes


@pytest.fixture(scope="module")
def overlapping_blobs():
    matrix, labels = generate_blobs(800, classes=CLASS_COUNT, spread=1.5)
    return create_propagator(matrix), labels


@pytest.fixture(scope="module")
def one_class_predictions(overlapping_blobs):
    """Correctness and confidence of all predictions, with five labels of each class in turn."""
    propagator, labels = overlapping_blobs
    is_correct = []
    confidence = []
    for code in range(CLASS_COUNT):
        classes = keep_labels(labels, [code], 5)
        prediction = propagator.predict(classes, 0)
        is_predicted = (prediction.codes >= 0) & (classes < 0)
        is_correct.append((prediction.codes == labels)[is_predicted])
        confidence.append(prediction.confidence[is_predicted])
    return np.concatenate(is_correct), np.concatenate(confidence)


def test_one_class_predictions_are_precise(one_class_predictions):
    is_correct, _ = one_class_predictions
    assert is_correct.mean() >= 0.8


def test_one_class_predictions_find_a_third_of_the_class(one_class_predictions):
    is_correct, _ = one_class_predictions
    assert is_correct.sum() >= (800 - 5 * CLASS_COUNT) / 3


def test_one_class_confidence_approximates_precision(one_class_predictions):
    is_correct, confidence = one_class_predictions
    assert confidence.mean() == pytest.approx(is_correct.mean(), abs=0.15)


def test_one_class_has_no_accuracy_estimate(overlapping_blobs):
    propagator, labels = overlapping_blobs
    assert propagator.predict(keep_labels(labels, [0], 20)).accuracy is None


def test_most_rows_of_other_classes_stay_blank_with_two_labeled_classes(overlapping_blobs):
    propagator, labels = overlapping_blobs
    prediction = propagator.predict(keep_labels(labels, [0, 1], 5))
    assert (prediction.codes[labels > 1] == -1).mean() > 0.5


@pytest.mark.parametrize("class_count", [2, 3, 8])
def test_few_rows_stay_blank_when_every_class_has_labels(class_count):
    matrix, labels = generate_blobs(600, classes=class_count, spread=1.2)
    prediction = create_propagator(matrix).predict(keep_labels(labels, range(class_count), 5))
    assert (prediction.codes >= 0).mean() > 0.9


@pytest.mark.parametrize("codes", [[0], [0, 1, 2, 3]])
def test_predicted_confidence_is_below_one(codes):
    matrix, labels = generate_blobs(400, spread=100)
    classes = keep_labels(labels, codes, 50)
    prediction = create_propagator(matrix).predict(classes)
    assert 0.8 < np.nanmax(prediction.confidence[classes < 0]) < 0.995


def test_code_without_examples_is_never_predicted(overlapping_blobs):
    propagator, labels = overlapping_blobs
    prediction = propagator.predict(keep_labels(labels, [2, 5], 5))
    assert set(prediction.codes) == {-1, 2, 5}


@pytest.mark.parametrize("classes", [[0, -1], [0, 1], [0, 0, -1], [0, 1, -1]])
@pytest.mark.parametrize("scale", [0, 1])
def test_tiny_collection_has_nan_confidence_only_for_blanks(classes, scale):
    matrix = scale * generate_blobs(len(classes))[0]
    prediction = create_propagator(matrix).predict(np.array(classes, np.int32))
    np.testing.assert_array_equal(np.isnan(prediction.confidence), prediction.codes < 0)


def test_held_out_affinities_equal_refitting_without_each_group():
    rows = np.random.default_rng(0).standard_normal((12, 20))
    examples = Examples(np.arange(12), labels=np.arange(12) // 6, groups=np.arange(12) // 3)
    kernel = rows @ rows.T + np.eye(12)
    targets = np.eye(2)[examples.labels]
    expected = []
    for group in range(4):
        is_training = examples.groups != group
        weights = np.linalg.solve(kernel[is_training][:, is_training], targets[is_training])
        expected.extend((kernel[~is_training][:, is_training] @ weights).max(axis=1))

    precision = np.linalg.inv(kernel)
    affinities, _ = _compute_held_out_affinities(examples, precision, precision @ targets)

    np.testing.assert_allclose(affinities, expected)
