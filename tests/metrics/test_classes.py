import numpy as np
import pytest
from sklearn.metrics import silhouette_score
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from sonomap.errors import InputError, InvalidParameterError
from sonomap.metrics import class_separation, knn_error
from tests.support import generate_blobs

MATRIX, LABELS = generate_blobs(150, classes=2, spread=0.4)


def test_knn_error_equals_leave_one_out():
    accuracies = cross_val_score(KNeighborsClassifier(5), MATRIX, LABELS, cv=LeaveOneOut())
    assert knn_error(MATRIX, LABELS) == pytest.approx(1 - accuracies.mean())


def test_knn_error_with_groups_equals_leave_one_group_out():
    groups = np.arange(150) // 30
    accuracies = cross_val_score(
        KNeighborsClassifier(5), MATRIX, LABELS, groups=groups, cv=LeaveOneGroupOut()
    )
    assert knn_error(MATRIX, LABELS, groups=groups) == pytest.approx(1 - accuracies.mean())


def test_knn_error_is_significantly_higher_with_few_labels():
    error = knn_error(MATRIX, LABELS, labelled=0.05, draws=30)
    assert knn_error(MATRIX, LABELS) < error.interval[0] < error < error.interval[1]


@pytest.mark.parametrize("parameter", ["labelled", "n_neighbors", "draws"])
def test_knn_error_rejects_a_parameter_of_zero(parameter):
    with pytest.raises(InvalidParameterError, match=f"`{parameter}` must be .*, got 0"):
        knn_error(MATRIX, LABELS, **{parameter: 0})


def test_knn_error_rejects_groups_of_another_length():
    with pytest.raises(InputError, match="`groups` .* 150 rows, got 149"):
        knn_error(MATRIX, LABELS, groups=LABELS[1:])


@pytest.mark.parametrize("metric", [knn_error, class_separation])
def test_labels_of_another_length_are_rejected(metric):
    with pytest.raises(InputError, match="`labels` .* 150 rows, got 149"):
        metric(MATRIX, LABELS[1:])


def test_class_separation_equals_the_silhouette_of_labeled_rows():
    labels = np.where(np.arange(150) < 100, LABELS, -1)
    expected = silhouette_score(MATRIX[:100], LABELS[:100])
    assert class_separation(MATRIX, labels) == pytest.approx(expected)
