"""Labels with very many classes, such as a column of identifiers."""

import tracemalloc

import numpy as np
import pytest

from sonomap.embed.embedding import fit_embedding
from sonomap.embed.hda import check_hda_size
from sonomap.embed.method import MethodConfig
from sonomap.errors import LimitError
from sonomap.labels.propagate import Propagator, check_class_count
from sonomap.metrics import class_separation, knn_error
from sonomap.neighbors.search import find_nearest_neighbors
from sonomap.report.study import Study
from tests.support import generate_blobs

IDENTIFIERS = np.arange(10_000, dtype=np.int32)
LIMIT_MESSAGE = "at most 5,000 classes, got 10,000"


@pytest.fixture(scope="module")
def matrix():
    return generate_blobs(len(IDENTIFIERS), columns=2)[0]


@pytest.fixture(scope="module")
def propagator(matrix):
    return Propagator(matrix, find_nearest_neighbors(matrix, 8))


def measure_peak_megabytes(function, *arguments):
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("row_count", "limit"), [(10_000, 5000), (1_000_000, 2000)])
def test_class_limit_depends_on_row_count(row_count, limit):
    check_class_count(limit, row_count)
    with pytest.raises(LimitError, match=f"at most {limit:,} classes, got {limit + 1:,}"):
        check_class_count(limit + 1, row_count)


def test_propagation_rejects_too_many_classes(propagator):
    with pytest.raises(LimitError, match=LIMIT_MESSAGE):
        propagator.predict(IDENTIFIERS)


def test_propagation_memory_is_bounded_at_the_class_limit(propagator):
    # One dense 10,000 × 5,000 score matrix takes 200 MB, and a softmax needs three.
    assert measure_peak_megabytes(propagator.predict, IDENTIFIERS // 2) < 400


@pytest.mark.parametrize(
    "method",
    [
        MethodConfig("lda"),
        MethodConfig("hda"),
        MethodConfig("tsne", supervised=True),
        MethodConfig("isomap", supervised=True),
    ],
    ids=lambda method: method.name,
)
def test_supervised_layout_rejects_too_many_classes(matrix, method):
    with pytest.raises(LimitError, match=LIMIT_MESSAGE):
        fit_embedding(matrix, method, classes=IDENTIFIERS)


def test_hda_class_limit_falls_with_column_count():
    with pytest.raises(LimitError, match="1,000 columns supports at most 250 classes"):
        check_hda_size(251, row_count=10_000, column_count=1000)


def test_network_training_rejects_too_many_classes(matrix):
    pytest.importorskip("torch")
    from sonomap.network.autoencoder import train_autoencoder

    rows = np.arange(len(matrix))
    with pytest.raises(LimitError, match=LIMIT_MESSAGE):
        train_autoencoder(
            matrix, IDENTIFIERS, rows, rows, hidden_sizes=[4], seed=0, max_epoch_count=1
        )


def test_supervised_study_rejects_too_many_classes(matrix):
    with pytest.raises(LimitError, match=LIMIT_MESSAGE):
        Study(matrix, IDENTIFIERS).evaluate_supervised()


def test_study_omits_classification_errors_for_identifier_labels(matrix):
    layouts = dict.fromkeys(["pca", "isomap", "tsne"], lambda features, _: features)
    scores, _ = Study(matrix[:50], IDENTIFIERS[:50], layouts=layouts).run()
    assert "knn_error" not in scores
    assert "No two items have the same label" in scores["notes"][0]


@pytest.mark.parametrize("metric", [knn_error, class_separation])
def test_class_metric_memory_is_bounded_with_many_classes(matrix, metric):
    assert measure_peak_megabytes(metric, matrix, IDENTIFIERS // 2) < 400
