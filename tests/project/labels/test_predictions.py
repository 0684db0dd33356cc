"""Predictions and supervised maps agree with the labels."""

import numpy as np
import pandas as pd
import pytest

import sonomap
from tests.support import generate_blobs, get_labels, get_positions

KICKS = {f"drums/kick 0{number}.wav": "kick" for number in (1, 2, 3)}
SNARES = {f"drums/snare 0{number}.wav": "snare" for number in (1, 2, 3)}


@pytest.fixture
def project(library, tmp_path):
    project = sonomap.build(library, tmp_path / "project", method="pca")
    project.label(KICKS)
    project.label(SNARES)
    project.propagate()
    assert get_labels(project, "predicted")
    return project


def test_undo_withdraws_the_predictions(project):
    project.undo()
    assert get_labels(project, "predicted") == {}


def test_changed_label_withdraws_the_predictions(project):
    project.label("drums/kick 01.wav", "tom")
    assert get_labels(project, "predicted") == {}


def test_added_label_keeps_the_predictions(project):
    expected = get_labels(project, "predicted")
    item, _ = expected.popitem()
    project.label(item, "checked")
    assert get_labels(project, "predicted") == expected


def test_each_feature_set_keeps_its_own_predictions(project):
    expected = list(project.table()["predicted"])
    project.update(features="dupont").propagate()
    assert list(project.table("timbre-pca")["predicted"]) == expected


@pytest.fixture
def supervised_project(tmp_path):
    matrix, classes = generate_blobs(80)
    other_classes = np.random.default_rng(0).permutation(classes)
    frame = pd.DataFrame(matrix).assign(label=classes.astype(str), mood=other_classes.astype(str))
    return sonomap.build(frame, tmp_path / "project", method="lda")


def test_supervised_map_follows_a_new_label_source(supervised_project):
    old_positions = get_positions(supervised_project)
    supervised_project.update(labels="mood")
    assert get_positions(supervised_project) != old_positions
    assert get_positions(supervised_project, "lda.1") == old_positions


def test_supervised_map_stays_when_its_label_source_is_given_again(supervised_project):
    supervised_project.label("0", "corrected")
    assert supervised_project.update(labels="label").maps == ["lda"]
