"""A file or row added to a format-1 project is embedded with the stored models and scaling."""

import numpy as np
import pytest

import sonomap
from tests.compatibility import readers
from tests.compatibility.assertions import assert_coordinates_unchanged, assert_vector_close
from tests.compatibility.installation import FIXTURES_WITH_ADDITIONS, install_fixture

FEATURE_TOLERANCE = 2e-3
# Sparse codes depend on the SIMD width. A different dictionary gives errors of order 1.
SPARSE_TOLERANCE = 0.1
# Fractions of the map's extent. Methods without a model optimize or interpolate the position.
MODEL_POSITION_TOLERANCE = 1e-3
SPARSE_POSITION_TOLERANCE = 1e-2
NEIGHBOR_POSITION_TOLERANCE = 0.1
MODEL_METHODS = ("pca", "mds", "lda", "hda")


@pytest.fixture(scope="module", params=FIXTURES_WITH_ADDITIONS)
def installation(request, tmp_path_factory):
    installation = install_fixture(request.param, tmp_path_factory.mktemp(request.param))
    installation.copy_pending_files("addition")
    return installation


@pytest.fixture(scope="module")
def project(installation):
    return sonomap.Project(installation.project_directory).update(jobs=1)


def test_only_the_changed_file_is_analyzed(project, expected):
    assert project.status()["analysed_last_run"] == expected["addition"]["analyzed_count"]


def test_addition_creates_no_map(project, expected):
    assert project.maps == expected["status"]["maps"]


def test_addition_moves_nothing(project, expected):
    assert_coordinates_unchanged(project, expected)


def test_addition_keeps_labels(project, expected):
    labels = readers.read_column(project, "label")
    assert [labels[item] for item in expected["table"]["item"]] == expected["table"]["label"]


def test_new_item_has_the_same_features(project, expected):
    """The features depend on the stored scaling, and on any stored dictionary or network."""
    for map_name, item, record in _list_new_items(expected):
        features = readers.read_scaled_features(project, map_name, item)
        tolerance = SPARSE_TOLERANCE if map_name.startswith("sparse") else FEATURE_TOLERANCE
        assert_vector_close(features, record["features"], tolerance, map_name)


def test_new_item_has_the_same_position(project, expected):
    for map_name, item, record in _list_new_items(expected):
        tolerance = _get_position_tolerance(map_name)
        extent = float(np.ptp(project.map(map_name).xy, axis=0).max())
        position = readers.read_coordinates(project, map_name)[item]
        assert position == pytest.approx(record["position"], abs=tolerance * extent), map_name


def _get_position_tolerance(map_name):
    if map_name.startswith("sparse"):
        return SPARSE_POSITION_TOLERANCE
    if map_name.endswith(MODEL_METHODS):
        return MODEL_POSITION_TOLERANCE
    return NEIGHBOR_POSITION_TOLERANCE


def _list_new_items(expected):
    new_items = [
        (map_name, item, record)
        for map_name, records in expected["addition"]["maps"].items()
        for item, record in records.items()
    ]
    assert new_items
    return new_items
