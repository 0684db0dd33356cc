"""A build that names no project continues in its own, and takes over no other."""

import shutil
import stat

import numpy as np
import pandas as pd
import pytest

import sonomap
from sonomap import SonomapError
from tests.support import generate_noise, get_labels, write_audio

LABELS = {"0.wav": "wren"}


@pytest.fixture(autouse=True)
def home_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("SONOMAP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def write_numbered_sounds(directory, first_seed):
    for index in range(4):
        write_audio(directory / f"{index}.wav", generate_noise(0.2, first_seed + index))
    return directory


@pytest.fixture
def birds(tmp_path):
    return write_numbered_sounds(tmp_path / "drive" / "birds", 0)


@pytest.fixture
def project(birds):
    project = sonomap.build(birds)
    project.label(LABELS)
    return project


def unplug_drive(tmp_path):
    (tmp_path / "drive").rename(tmp_path / "unplugged")


def test_unrelated_files_with_equal_names_and_sizes_take_nothing(project, birds, tmp_path):
    unplug_drive(tmp_path)
    assert get_labels(sonomap.build(write_numbered_sounds(tmp_path / "engines", 10))) == {}
    assert project.status()["sources"] == [str(birds)]


def test_backup_starts_from_a_copy_of_the_project(project, birds, tmp_path):
    backup = shutil.copytree(birds, tmp_path / "backup")
    unplug_drive(tmp_path)
    backup_project = sonomap.build(backup)
    assert backup_project.status()["analysed_last_run"] == 0
    backup_project.label("1.wav", "only in the backup")
    assert get_labels(backup_project)["0.wav"] == "wren"
    assert project.status()["sources"] == [str(birds)]
    assert get_labels(project) == LABELS


def test_original_replaces_a_backup_that_was_built_into_its_project(project, birds, tmp_path):
    backup = shutil.copytree(birds, tmp_path / "backup")
    unplug_drive(tmp_path)
    sonomap.build(backup, project.path)
    (tmp_path / "unplugged").rename(tmp_path / "drive")
    assert sonomap.build(birds).status()["sources"] == [str(birds)]
    assert get_labels(project) == LABELS


def test_new_directory_at_the_old_path_of_a_renamed_one_gets_its_own_project(project, birds):
    sonomap.build(birds.rename(birds.with_name("renamed")))
    assert sonomap.build(write_numbered_sounds(birds, 10)).path != project.path
    assert get_labels(project) == LABELS


def test_plain_build_continues_in_a_named_project(birds, tmp_path):
    sonomap.build(birds, tmp_path / "named")
    assert sonomap.build(birds).path == tmp_path / "named"


def test_added_source_continues_in_the_project_of_the_first(project, birds, tmp_path):
    combined = sonomap.build([birds, write_numbered_sounds(tmp_path / "engines", 10)])
    assert get_labels(combined) == {"birds/0.wav": "wren"}


def test_sources_with_labels_in_two_projects_need_a_choice(project, birds, tmp_path):
    engines = write_numbered_sounds(tmp_path / "engines", 10)
    sonomap.build(engines).label("0.wav", "diesel")
    with pytest.raises(SonomapError, match="2 projects"):
        sonomap.build([birds, engines])


@pytest.fixture
def frame():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=list("abcd"))


@pytest.mark.parametrize("is_sorted", [False, True])
def test_renamed_table_keeps_its_project(frame, tmp_path, is_sorted):
    frame.to_csv(tmp_path / "old.csv", index=False)
    project = sonomap.build(tmp_path / "old.csv")
    project.label("3", "mine")
    (tmp_path / "old.csv").rename(tmp_path / "new.csv")
    if is_sorted:
        frame[::-1].to_csv(tmp_path / "new.csv", index=False)
    assert sonomap.build(tmp_path / "new.csv").path == project.path
    assert get_labels(project) == {"26" if is_sorted else "3": "mine"}


def test_unrelated_table_does_not_take_the_project_of_a_deleted_one(frame, tmp_path):
    frame.to_csv(tmp_path / "old.csv", index=False)
    project = sonomap.build(tmp_path / "old.csv")
    project.label("3", "mine")
    (tmp_path / "old.csv").unlink()
    (frame + 0.5).to_csv(tmp_path / "new.csv", index=False)
    assert sonomap.build(tmp_path / "new.csv").path != project.path


def test_frames_with_the_same_vectors_keep_their_own_labels(frame):
    first = sonomap.build(frame.assign(label="first"))
    second = sonomap.build(frame.assign(label="second"))
    assert set(first.table()["label"]) == {"first"}
    assert sonomap.build(frame.assign(label="second")).path == second.path
    assert sonomap.build(frame.assign(label="first")).path == first.path


def test_project_is_private(birds, tmp_path, home_directory):
    project = sonomap.build(birds, tmp_path / "named")
    for path in (project.path, project.path / "sonomap.db", *home_directory.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
