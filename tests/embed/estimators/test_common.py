"""Behavior that several estimators share."""

import re

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from sonomap import HDA, SNE, TSNE, Isomap, ParametricTSNE
from sonomap.errors import InvalidParameterError, LimitError
from sonomap.metrics import knn_error
from tests.support import generate_blobs

NEIGHBOR_ESTIMATOR_CLASSES = [TSNE, SNE, Isomap]
ESTIMATOR_CLASSES = [*NEIGHBOR_ESTIMATOR_CLASSES, HDA, ParametricTSNE]

BASE_MATRIX = generate_blobs(120, 5, 3)[0].astype(float)
EXTREME_MATRICES = frozendict(
    constant_column=np.column_stack([BASE_MATRIX, np.full(120, 7)]),
    large_offset=BASE_MATRIX + 1e12,
    small_scale=BASE_MATRIX * 1e-20,
    large_scale=BASE_MATRIX * 1e20,
    large_scale_float32=(BASE_MATRIX * 1e20).astype(np.float32),
    distant_outlier=np.vstack([BASE_MATRIX, np.full(5, 1e9)]),
)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        TSNE(),
        SNE(),
        Isomap(),
        HDA(),
        TSNE(supervised=True),
        Isomap(supervised=True),
        ParametricTSNE(max_iter=5, hidden_layer_sizes=(8,)),
    ],
    ids=repr,
)
def test_estimator_passes_scikit_learn_checks(estimator):
    assert {result["status"] for result in check_estimator(estimator)} <= {"passed", "skipped"}


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
def test_docstring_documents_every_parameter_and_fitted_attribute(estimator_class):
    estimator = estimator_class()
    if estimator_class is ParametricTSNE:
        estimator.set_params(max_iter=1, hidden_layer_sizes=(2,))
    estimator.fit(*generate_blobs(20))
    public_names = {name for name in vars(estimator) if not name.startswith("_")}
    documented_names = set(re.findall(r"^(\w+) : ", estimator_class.__doc__, re.MULTILINE))
    assert documented_names == public_names | {"feature_names_in_"}


@pytest.mark.parametrize(
    ("estimator", "remedy"),
    [
        (Isomap(n_landmarks=None), "n_landmarks"),
        (SNE(), "t-SNE"),
        (TSNE(method="exact"), "barnes_hut"),
    ],
    ids=repr,
)
def test_oversized_input_is_rejected_with_a_remedy(estimator, remedy):
    with pytest.raises(LimitError, match=remedy):
        estimator.fit(generate_blobs(120_000, 2)[0])


@pytest.mark.parametrize(
    ("estimator_class", "parameter", "value"),
    [
        (TSNE, "n_components", 1.5),
        (TSNE, "perplexity", []),
        (TSNE, "method", "fft"),
        (TSNE, "momentum", (0.5, 1)),
        (TSNE, "momentum", 0.5),
        (SNE, "max_iter", 0),
        (Isomap, "n_landmarks", "all"),
        (HDA, "shrinkage", -1),
        (ParametricTSNE, "max_iter", 0),
    ],
)
def test_invalid_parameter_is_rejected_with_its_value(estimator_class, parameter, value):
    with pytest.raises(InvalidParameterError) as error:
        estimator_class(**{parameter: value}).fit(*generate_blobs(20))
    assert error.value.parameter == parameter
    assert error.value.value == value


@pytest.mark.parametrize("estimator_class", [TSNE, Isomap])
def test_partial_labels_improve_class_separation(estimator_class):
    matrix, classes = generate_blobs(300, classes=3, spread=0.3)
    labels = [None if row % 10 == 0 else f"class {code}" for row, code in enumerate(classes)]
    unsupervised = estimator_class(random_state=0).fit_transform(matrix, labels)
    supervised = estimator_class(supervised=True, random_state=0).fit_transform(matrix, labels)
    assert knn_error(supervised, labels) < knn_error(unsupervised, labels) / 2


@pytest.mark.parametrize("estimator_class", NEIGHBOR_ESTIMATOR_CLASSES)
@pytest.mark.parametrize("matrix_name", list(EXTREME_MATRICES))
def test_extreme_values_preserve_clusters(estimator_class, matrix_name):
    positions = estimator_class(random_state=0).fit_transform(EXTREME_MATRICES[matrix_name])
    assert np.isfinite(positions).all()
    assert knn_error(positions[:120], np.arange(120) % 3) < 0.05


@pytest.mark.parametrize("estimator_class", NEIGHBOR_ESTIMATOR_CLASSES)
def test_duplicate_rows_share_one_position_and_preserve_clusters(estimator_class):
    matrix, labels = generate_blobs(100)
    duplicates = np.repeat(matrix[:1], 5000, axis=0)
    positions = estimator_class(random_state=0).fit_transform(np.vstack([matrix, duplicates]))
    assert (positions[100:] == positions[0]).all()
    assert knn_error(positions[:100], labels) == 0


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
@pytest.mark.parametrize(("value", "description"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_non_finite_value_is_rejected_with_its_row(estimator_class, value, description):
    matrix, labels = generate_blobs(20)
    matrix[13, 2] = value
    with pytest.raises(ValueError, match=f"Row 13 contains {description}"):
        estimator_class().fit(matrix, labels)


@pytest.mark.parametrize(
    ("estimator", "message"), [(TSNE(), "using 3"), (Isomap(n_neighbors=20), "using 9")], ids=repr
)
def test_neighborhood_size_is_lowered_with_a_warning(estimator, message, caplog):
    assert estimator.fit_transform(generate_blobs(10)[0]).shape == (10, 2)
    assert message in caplog.text
