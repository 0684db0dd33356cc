"""A format-1 project opens with the contents that release 0.1 reported."""

import json
import shutil
import subprocess
import sys

import pytest

import sonomap
from tests.compatibility import readers
from tests.compatibility.assertions import (
    assert_coordinates_unchanged,
    assert_lists_equal,
    assert_vector_close,
)
from tests.compatibility.installation import ALL_FIXTURES, FIXTURES_WITH_SCALING

FIXTURES_WITH_LISTS = ["audio", "sliced", "table_with_ids", "table_without_ids"]
PREDICTION_COLUMNS = ["predicted", "confidence"]

for_each_fixture = pytest.mark.parametrize("fixture_name", ALL_FIXTURES)


@for_each_fixture
def test_status_is_preserved(project, expected):
    status = project.status()
    for key in ["sources", "items", "offline", "maps", "map", "skipped"]:
        assert status[key] == expected["status"][key], key


@for_each_fixture
def test_item_ids_are_preserved(project, expected):
    for map_name, record in expected["maps"].items():
        assert list(project.map(map_name).ids) == list(record["coordinates"]), map_name


@for_each_fixture
def test_coordinates_are_preserved(project, expected):
    assert_coordinates_unchanged(project, expected)


@for_each_fixture
def test_column_names_are_preserved(project, expected):
    for map_name, record in expected["maps"].items():
        assert list(project.map(map_name).dataset.columns) == record["columns"], map_name


@for_each_fixture
def test_stored_vectors_are_preserved_bitwise(project, expected):
    # The layers of a trained network are computed on load, so their last bits vary by processor.
    stored_maps = [name for name, record in expected["maps"].items() if "split" not in record]
    digests = {name: readers.compute_matrix_digest(project, name) for name in stored_maps}
    assert digests == {name: expected["maps"][name]["matrix_digest"] for name in stored_maps}


@pytest.mark.parametrize("fixture_name", FIXTURES_WITH_SCALING)
def test_scaled_features_are_preserved(project, expected):
    for map_name, record in expected["maps"].items():
        features = readers.read_scaled_features(project, map_name, record["query"])
        assert_vector_close(features, record["query_features"], 1e-5, map_name)


@for_each_fixture
def test_metadata_is_preserved(project, expected):
    """Metadata is descriptors, tags, table columns and the extra columns of a label file."""
    table = project.table()
    for name, values in expected["table"].items():
        if name not in ["x", "y", "label", *PREDICTION_COLUMNS]:
            assert readers.convert_to_list(table[name]) == values, name


@for_each_fixture
def test_labels_are_preserved(project, expected):
    for map_name, record in expected["maps"].items():
        assert readers.read_labels(project, map_name) == record["labels"], map_name


@pytest.mark.parametrize("fixture_name", FIXTURES_WITH_LISTS)
@pytest.mark.parametrize("column", PREDICTION_COLUMNS)
def test_predictions_are_preserved(project, expected, column):
    assert any(expected["table"][column])
    assert readers.convert_to_list(project.table()[column]) == expected["table"][column]


@pytest.mark.parametrize("fixture_name", FIXTURES_WITH_LISTS)
def test_playlists_are_preserved(project, expected):
    assert_lists_equal(project.playlists(), expected["playlists"], expected["table"]["item"])


@pytest.mark.parametrize("fixture_name", [*FIXTURES_WITH_LISTS, "multiple_sources"])
def test_collections_are_preserved(project, expected):
    assert_lists_equal(project.collections(), expected["collections"], expected["table"]["item"])


@pytest.mark.parametrize("fixture_name", [*FIXTURES_WITH_LISTS, "activations"])
def test_undo_reverts_each_stored_step(project, expected):
    assert expected["undo_steps"]
    for step in expected["undo_steps"]:
        assert project.undo() == step["changed_count"]
        labels = {name: readers.read_labels(project, name) for name in step["labels"]}
        assert labels == step["labels"]
    assert project.undo() == 0


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_undo_reverts_new_step_before_stored_steps(project, expected):
    project.label("kick/kick-0.wav", "new label")
    project.undo()
    assert readers.read_labels(project) == expected["maps"]["timbre-tsne"]["labels"]


@pytest.mark.parametrize("fixture_name", ["network"])
def test_training_split_is_preserved(project, expected):
    assert readers.read_column(project, "part", "layer2") == expected["maps"]["layer2"]["split"]


@pytest.mark.parametrize("fixture_name", ["network", "pretrained", "activations"])
def test_layer_maps_can_be_exported(project, tmp_path):
    output_path = project.export_layers(tmp_path / "layers.svg")
    assert "<svg" in output_path.read_text(encoding="utf-8")


@pytest.mark.parametrize("fixture_name", FIXTURES_WITH_SCALING)
def test_similar_returns_the_same_distances(project, expected):
    for map_name, record in expected["maps"].items():
        matches = project.similar(record["query"], n=len(record["coordinates"]), map=map_name)
        distances = {match.item: match.distance for match in matches}
        assert distances == pytest.approx(record["distances"], rel=1e-4, abs=1e-5), map_name


@pytest.mark.parametrize("fixture_name", ["audio", "sparse", "network"])
def test_similar_accepts_an_external_file(installation, project, tmp_path):
    item = "noise/noise-1.wav"
    query_path = shutil.copy(installation.root / "data" / "samples" / item, tmp_path / "query.wav")
    assert project.similar(query_path, n=1, map=project.maps[-1])[0].item == item


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_duplicates_are_found(project):
    groups = [{match.item for match in group} for group in project.duplicates()]
    assert {"noise/copy.wav", "noise/noise-0.wav"} in groups


@pytest.mark.parametrize("fixture_name", ["audio", "table_with_ids"])
def test_new_playlist_uses_stored_neighbor_graph(project, expected):
    items = expected["table"]["item"]
    playlist = project.playlist_path(items[0], items[-1], length=5)
    assert playlist.items[0] == items[0]
    assert playlist.items[-1] == items[-1]
    assert len(set(playlist.items)) == 5


@pytest.mark.parametrize("fixture_name", ["table_with_ids"])
def test_table_rows_keep_their_audio_paths(installation, project, tmp_path):
    output_path = project.playlists()["Transect"].export(tmp_path / "transect.m3u8")
    assert str(installation.root / "data" / "ash.wav") in output_path.read_text(encoding="utf-8")


@for_each_fixture
def test_project_opens_without_its_sources(installation, expected):
    shutil.rmtree(installation.root / "data", ignore_errors=True)
    assert_coordinates_unchanged(sonomap.Project(installation.project_directory), expected)


@for_each_fixture
def test_project_opens_a_second_time(installation, project, expected):
    project.table()
    reopened_project = sonomap.Project(installation.project_directory)
    assert readers.read_labels(reopened_project) == readers.read_labels(project)
    assert_coordinates_unchanged(reopened_project, expected)


@pytest.mark.parametrize("fixture_name", ["audio", "table_without_ids"])
def test_status_command_opens_project(installation, expected):
    command = [sys.executable, "-m", "sonomap", "status", installation.project_directory, "--json"]
    result = subprocess.run(command, capture_output=True, check=True, timeout=120)
    assert json.loads(result.stdout)["items"] == expected["status"]["items"]
