"""Propagation from one label per class."""

import pytest

import sonomap
from tests.support import get_labels


def get_instrument(item):
    """Return "kick" for "drums/kick 01.wav"."""
    return item.partition("/")[2].rpartition(" ")[0]


@pytest.fixture(scope="module")
def project(library, tmp_path_factory):
    return sonomap.build(library, tmp_path_factory.mktemp("propagation") / "project")


@pytest.fixture(scope="module")
def user_labels(project):
    return {item: get_instrument(item) for item in project.map().ids if item.endswith("01.wav")}


@pytest.fixture(scope="module", autouse=True)
def result(project, user_labels):
    project.label(user_labels)
    return project.propagate()


def test_accuracy_is_not_estimated(result):
    assert result.accuracy is None


def test_user_labels_are_unchanged(project, user_labels):
    assert get_labels(project) == user_labels


def test_ten_unlabeled_items_are_suggested(result, user_labels):
    assert len(result.label_next) == 10
    assert user_labels.keys().isdisjoint(result.label_next)


def test_labeled_items_have_no_prediction(project, user_labels):
    assert user_labels.keys().isdisjoint(get_labels(project, "predicted"))


def test_most_unlabeled_items_are_predicted_correctly(project):
    predictions = get_labels(project, "predicted")
    correct_count = sum(get_instrument(item) == label for item, label in predictions.items())
    assert correct_count > 0.85 * 80
