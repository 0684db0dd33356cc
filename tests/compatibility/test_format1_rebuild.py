"""Building a format-1 project again reuses its analyses, maps, options and user data."""

import numpy as np
import pytest

import sonomap
from tests.compatibility import readers
from tests.compatibility.assertions import assert_coordinates_unchanged, assert_lists_equal
from tests.compatibility.installation import ALL_FIXTURES

for_each_fixture = pytest.mark.parametrize("fixture_name", ALL_FIXTURES)


@for_each_fixture
def test_rebuild_analyzes_nothing(project):
    assert project.update().status()["analysed_last_run"] == 0


@for_each_fixture
def test_rebuild_moves_nothing(project, expected):
    assert_coordinates_unchanged(project.update(), expected)


@for_each_fixture
def test_rebuild_creates_no_map(project, expected):
    assert project.update().maps == expected["status"]["maps"]


@for_each_fixture
def test_rebuild_keeps_the_item_set(project, expected):
    """Excluded, skipped and forgotten files stay out, and offline files stay in."""
    assert list(project.update().table()["item"]) == expected["table"]["item"]


@for_each_fixture
def test_rebuild_keeps_labels(project, expected):
    assert list(project.update().table()["label"]) == expected["table"]["label"]


@pytest.mark.parametrize("fixture_name", ["audio", "sliced", "table_with_ids", "table_without_ids"])
def test_rebuild_keeps_predictions(project, expected):
    assert list(project.update().table()["predicted"]) == expected["table"]["predicted"]


@for_each_fixture
def test_original_options_cause_no_relayout(project, expected):
    """An option that was lost or misread would differ from the one given, and add a kept map."""
    for options in expected["build_options"]:
        assert project.update(**options).maps == expected["status"]["maps"], options


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_changed_option_keeps_the_old_map(project, expected):
    project.update(perplexity=6)
    old_coordinates = expected["maps"]["timbre-tsne"]["coordinates"]
    assert readers.read_coordinates(project, "timbre-tsne.2") == old_coordinates


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_other_feature_set_is_not_analyzed_again(project):
    project.update(features="dupont", method="pca")
    assert project.status()["analysed_last_run"] == 0


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_renamed_file_is_not_analyzed_again(installation, project):
    _rename_sample(installation, "kick/kick-0.wav", "renamed.wav")
    assert project.update().status()["analysed_last_run"] == 0


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_renamed_file_keeps_its_label(installation, project):
    _rename_sample(installation, "tone/tone-1.wav", "renamed.wav")
    assert readers.read_labels(project.update())["renamed.wav"] == "flûte"


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_edited_label_file_is_read_again(installation, project):
    with (installation.root / "data" / "labels.csv").open("a", encoding="utf-8") as file:
        file.write("tone/tone-5.wav,bell,0,microphone 1\n")
    assert readers.read_labels(project.update())["tone/tone-5.wav"] == "bell"


@pytest.mark.parametrize("fixture_name", ["audio", "multiple_sources"])
def test_restored_file_is_not_analyzed_again(installation, project):
    installation.copy_pending_files("restoration")
    assert project.update().status()["analysed_last_run"] == 0


@pytest.mark.parametrize("fixture_name", ["audio", "multiple_sources"])
def test_restored_file_regains_its_position(installation, project, expected):
    installation.copy_pending_files("restoration")
    assert readers.read_coordinates(project.update()) == expected["restoration"]["coordinates"]


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_restored_file_regains_its_label(installation, project):
    installation.copy_pending_files("restoration")
    assert readers.read_labels(project.update())["kick/kick-6.wav"] == "kick"


@pytest.mark.parametrize("fixture_name", ["audio"])
@pytest.mark.parametrize("list_kind", ["playlists", "collections"])
def test_restored_file_regains_its_list_entries(installation, project, expected, list_kind):
    installation.copy_pending_files("restoration")
    lists = getattr(project.update(), list_kind)()
    restored = expected["restoration"]
    assert_lists_equal(lists, restored[list_kind], restored["coordinates"])


@pytest.mark.parametrize("fixture_name", ["multiple_sources"])
def test_forgotten_source_regains_its_label(installation):
    installation.copy_pending_files("restoration")
    source = installation.root / "data" / "forgotten"
    project = sonomap.build(source, installation.project_directory)
    assert readers.read_labels(project)["forgotten/first.wav"] == "forgotten"


@pytest.mark.parametrize("fixture_name", ["table_without_ids"])
def test_labels_follow_reversed_rows(installation, project, expected):
    _reverse_rows(installation.root / "data" / "measurements.csv")
    assert list(project.update().table()["label"]) == expected["table"]["label"][::-1]


@pytest.mark.parametrize("fixture_name", ["table_with_ids"])
def test_label_follows_id_of_edited_row(installation, project):
    table_path = installation.root / "data" / "trees.csv"
    lines = table_path.read_text(encoding="utf-8").splitlines()
    # The header is line 0, and the measurements start at cell 4.
    cells = lines[41].split(";")
    cells[4] = "21,5"
    lines[41] = ";".join(cells)
    table_path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    assert readers.read_labels(project.update())["tree-40"] == "birch"


@pytest.mark.parametrize("fixture_name", ["parametric"])
def test_parametric_map_embeds_a_new_row(installation, project):
    table_path = installation.root / "data" / "measurements.csv"
    lines = table_path.read_text(encoding="utf-8").splitlines()
    # Appends the first row, with a negligible change to its first value.
    first_value, *other_values = lines[1].split(",")
    lines.append(",".join([str(float(first_value) + 1e-3), *other_values]))
    table_path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    xy = project.update().map().xy
    assert xy[-1] == pytest.approx(xy[0], abs=0.01 * float(np.ptp(xy)))


def _rename_sample(installation, old_name, new_name):
    source_directory = installation.root / "data" / "samples"
    (source_directory / old_name).rename(source_directory / new_name)


def _reverse_rows(table_path):
    header, *rows = table_path.read_text(encoding="utf-8").splitlines()
    table_path.write_text("\n".join([header, *reversed(rows)]) + "\n", encoding="utf-8")
