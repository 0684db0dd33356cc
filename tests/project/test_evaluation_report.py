import json

import numpy as np
import pytest

import sonomap
from sonomap.metrics import trustworthiness
from tests.support import generate_blobs


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("evaluation")


@pytest.fixture(scope="module")
def labeled_project(library, output_directory):
    project = sonomap.build(library, output_directory / "project", labels="folders")
    project.label("kick 01", "<script>$x^$")  # HTML, and invalid Matplotlib mathtext
    return project


@pytest.fixture(scope="module")
def scores(labeled_project, output_directory):
    return labeled_project.evaluate(output_directory, features=["dupont"], supervised=True, draws=3)


@pytest.fixture(scope="module")
def report_html(scores, output_directory):
    return (output_directory / "report.html").read_text("utf-8")


def test_returned_scores_equal_the_json_file(scores, output_directory):
    assert scores == json.loads((output_directory / "scores.json").read_text())


def test_knn_error_covers_ten_label_fractions(scores):
    fractions = [point["labelled"] for point in scores["knn_error"]["original"]]
    assert fractions == pytest.approx(np.arange(1, 11) / 10)


def test_neighborhood_sizes_fit_the_item_count(scores):
    assert [point["k"] for point in scores["neighborhoods"]["tsne"]] == [10, 20]


def test_isomap_is_scored_in_three_dimensionalities(scores):
    assert [entry["dimensions"] for entry in scores["dimensions"]["isomap"]] == [2, 3, 10]


def test_tsne_trustworthiness_is_that_of_the_stored_map(scores, labeled_project):
    snapshot = labeled_project.map()
    expected = trustworthiness(snapshot.features, snapshot.xy, n_neighbors=10)
    assert scores["neighborhoods"]["tsne"][0]["trustworthiness"] == expected


def test_requested_feature_set_is_scored_after_the_current_one(scores):
    assert list(scores["feature_sets"]) == ["timbre", "dupont"]


def test_report_embeds_all_four_figures(report_html):
    assert report_html.count('src="data:image/svg') == report_html.count("src=") == 4


def test_report_escapes_labels(report_html):
    assert "<script" not in report_html


def test_unlabeled_project_gets_only_unsupervised_scores(tmp_path):
    matrix, _ = generate_blobs(5)
    scores = sonomap.build(matrix, tmp_path / "project").evaluate(tmp_path)
    assert "knn_error" not in scores
    assert scores["neighborhoods"]["pca"][0]["k"] == 2
