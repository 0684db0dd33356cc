"""When a stored map is extended, and when it is laid out again."""

import shutil

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import sonomap
from tests.support import generate_noise, get_labels, get_positions, write_audio

KICK = "drums/kick 01.wav"


def test_update_moves_only_new_and_changed_items(library_copy):
    project = sonomap.build(library_copy)
    old_positions = get_positions(project)
    old_features = project.map().features[0]
    write_audio(library_copy / "new.wav", generate_noise(seed=1))
    write_audio(library_copy / "pads/warm pad 01.wav", generate_noise())
    new_positions = get_positions(project.update())
    moved_items = {item for item in new_positions if new_positions[item] != old_positions.get(item)}
    assert moved_items == {"new.wav", "pads/warm pad 01.wav"}
    np.testing.assert_array_equal(project.map().features[0], old_features)


def test_new_item_is_placed_beside_similar_ones(library_copy, tmp_path):
    held_out_path = shutil.move(library_copy / "drums/kick 06.wav", tmp_path / "held out.wav")
    project = sonomap.build(library_copy)
    old_positions = get_positions(project)
    shutil.move(held_out_path, library_copy / "new.wav")
    new_position = get_positions(project.update())["new.wav"]
    nearest_index = cdist([new_position], list(old_positions.values())).argmin()
    assert "kick" in list(old_positions)[nearest_index]


@pytest.fixture
def half_project(library, tmp_path):
    return sonomap.build(library, tmp_path, exclude=["*0[456].wav"])


def test_map_is_laid_out_again_once_a_third_is_new(half_project, caplog):
    assert half_project.update(exclude=["*0[56].wav"]).maps == ["timbre-tsne"]
    assert half_project.update(exclude=["*06.wav"]).maps == ["timbre-tsne", "timbre-tsne.1"]
    assert "32 of 80 items" in caplog.text


def test_previous_layout_is_kept(half_project):
    old_positions = get_positions(half_project)
    half_project.update(exclude=["*06.wav"])
    assert get_positions(half_project, "timbre-tsne.1").items() >= old_positions.items()


def test_each_requested_layout_keeps_the_previous_one(half_project):
    half_project.update(relayout=True).update(relayout=True)
    assert half_project.maps == ["timbre-tsne", "timbre-tsne.1", "timbre-tsne.2"]


def test_new_layout_keeps_the_regions_of_the_old_one(library, tmp_path):
    def compute_correlation(seed):
        project = sonomap.build(library, tmp_path / str(seed), exclude=["*0[456].wav"], seed=seed)
        old_positions = get_positions(project)
        new_positions = get_positions(project.update(exclude=["*06.wav"]))
        assert len(project.maps) == 2
        old_coordinates = np.ravel(list(old_positions.values()))
        new_coordinates = np.ravel([new_positions[item] for item in old_positions])
        return np.corrcoef(old_coordinates, new_coordinates)[0, 1]

    # Gradient descent is chaotic, so the processor's rounding can move a cluster in one run.
    assert np.median([compute_correlation(seed) for seed in range(9)]) > 0.95


@pytest.fixture(scope="module")
def labeled_project(library, tmp_path_factory):
    project = sonomap.build(library, tmp_path_factory.mktemp("project"), labels="folders")
    project.label(KICK, "mine")
    return project


@pytest.mark.parametrize("method", ["sne", "isomap", "mds", "pca", "lda", "hda"])
def test_another_method_adds_a_map_with_the_same_labels(labeled_project, method):
    labeled_project.update(features="dupont", slice="none", method=method)
    assert {"timbre-tsne", f"dupont-{method}"} <= set(labeled_project.maps)
    assert np.isfinite(labeled_project.map().xy).all()
    assert get_labels(labeled_project)[KICK] == "mine"


def test_slices_inherit_the_label_of_their_file(labeled_project):
    labeled_project.update(features="dupont", method="pca", slice=1)
    assert get_labels(labeled_project)["drums/clap 01.wav#t=0,0.45"] == "drums"


def test_maps_of_a_feature_set_catch_up_when_it_is_used_again(library_copy):
    project = sonomap.build(library_copy, features="dupont", method="pca", labels="folders")
    project.update(method="mds").update(features="timbre", method="tsne", supervised=True)
    write_audio(library_copy / "drums/new.wav", generate_noise())
    project.update().update(features="dupont")
    assert project.maps == [
        "dupont-pca",
        "dupont-mds",
        "timbre-tsne-supervised",
        "dupont-tsne-supervised",
    ]
    for name in project.maps:
        assert np.isfinite(project.map(name).xy).sum() == 2 * 97
