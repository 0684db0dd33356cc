"""The autoencoder, through ``Project.layers``."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import sonomap
from sonomap.embed.alignment import fit_alignment
from tests.support import generate_blobs, generate_tone, get_positions, write_audio

SMALL_NETWORK = frozendict(widths=[64, 16], epochs=20)


@pytest.fixture(scope="module")
def supervised_fit(tmp_path_factory):
    """A project whose classes differ in one of 20 columns, and the scores of its layers."""
    rng = np.random.default_rng(0)
    labels = np.arange(1500) % 3
    matrix = 3 * rng.standard_normal((1500, 20))
    matrix[:, 0] = 2.5 * labels + 0.3 * rng.standard_normal(1500)
    project = sonomap.build({"x": list(matrix), "label": labels}, tmp_path_factory.mktemp("table"))
    return project, project.layers(**SMALL_NETWORK)


def test_each_layer_gets_a_map(supervised_fit):
    project, _ = supervised_fit
    assert project.maps == ["tsne", "input", "layer1", "layer2"]


def test_class_separation_increases_with_depth(supervised_fit):
    _, scores = supervised_fit
    assert scores[-1].map_error < scores[0].map_error / 3
    assert scores[-1].separation > scores[0].separation + 0.2


def test_layers_export_as_an_animation(supervised_fit, tmp_path):
    project, _ = supervised_fit
    with Image.open(project.export_layers(tmp_path / "layers.gif")) as animation:
        assert animation.n_frames > 20


def test_layers_export_as_a_figure(supervised_fit, tmp_path):
    project, _ = supervised_fit
    assert project.export_layers(tmp_path / "layers.png").stat().st_size > 20_000


def test_evaluate_uses_only_labels_of_the_test_split(supervised_fit, tmp_path):
    project, _ = supervised_fit
    test_count = (project.table("layer2")["part"] == "test").sum()
    assert project.evaluate(tmp_path, map="layer2", draws=2)["labelled"] == test_count == 300


def test_held_out_groups_do_not_leak_into_training(tmp_path):
    # Each group is one point plus noise, with a random label, so only a leak could predict it.
    matrix, groups = generate_blobs(900, 30, classes=300)
    labels = np.random.default_rng(0).integers(2, size=300)[groups]
    project = sonomap.build({"x": list(matrix), "label": labels, "group": groups}, tmp_path)
    errors = [
        project.layers(**SMALL_NETWORK, groups="group", seed=seed)[-1].error for seed in range(3)
    ]
    assert np.mean(errors) > 0.35
    assert len(set(zip(groups, project.table("layer2")["part"], strict=True))) == 300


@pytest.fixture(scope="module")
def unsupervised_fit(library, tmp_path_factory):
    """Two fits with one seed to an unlabeled library, and an update that adds new.wav."""
    library_copy = shutil.copytree(library, tmp_path_factory.mktemp("sounds") / "library")
    project = sonomap.build(library_copy)
    fit = SimpleNamespace()
    fit.scores = project.layers(**SMALL_NETWORK, seed=3)
    fit.initial_positions = get_positions(project, "layer2")
    fit.first_activations = project.map("layer2").features
    project.layers(**SMALL_NETWORK, seed=3)
    fit.second_activations = project.map("layer2").features
    fit.new_path = write_audio(library_copy / "new.wav", generate_tone(100))
    fit.project = project.update()
    return fit


def test_unlabeled_project_has_no_classification_error(unsupervised_fit):
    assert unsupervised_fit.scores[-1].error is None


def test_fixed_seed_reproduces_the_activations(unsupervised_fit):
    assert (unsupervised_fit.second_activations == unsupervised_fit.first_activations).all()


def test_new_file_is_added_without_moving_other_items(unsupervised_fit):
    positions = get_positions(unsupervised_fit.project, "layer2")
    assert np.isfinite(positions.pop("new.wav")).all()
    assert positions == unsupervised_fit.initial_positions


def test_external_file_is_searched_by_its_activations(unsupervised_fit, tmp_path):
    query_path = shutil.copy(unsupervised_fit.new_path, tmp_path)
    assert unsupervised_fit.project.similar(query_path, 1, map="layer2")[0].item == "new.wav"


def test_layer_map_supports_playlists(unsupervised_fit):
    project = unsupervised_fit.project
    assert len(project.playlist_path("kick 01", "rain 01", length=6, map="layer1")) == 6


def test_maps_of_consecutive_layers_are_aligned(project):
    correlations = []
    for seed in range(9):
        project.layers(**SMALL_NETWORK, seed=seed)
        input_positions = project.map("input").xy
        layer_positions = project.map("layer1").xy
        assert np.allclose(fit_alignment(layer_positions, input_positions), np.eye(3, 2), atol=1e-3)
        correlations.append(np.corrcoef(input_positions.ravel(), layer_positions.ravel())[0, 1])
    assert np.median(correlations) > 0.85
