"""Keeping a project in step with directories of audio."""

import os
import shutil

import pytest

import sonomap
from sonomap import SonomapError
from tests.support import generate_noise, generate_tone, get_labels, get_positions, write_audio

KICK = "drums/kick 01.wav"


def test_unchanged_library_is_not_analyzed_again(project):
    assert project.update().status()["analysed_last_run"] == 0


def test_only_new_and_changed_files_are_analyzed(library_copy):
    project = sonomap.build(library_copy)
    write_audio(library_copy / "new.wav", generate_tone(300))
    write_audio(library_copy / "pads/warm pad 01.wav", generate_noise())
    os.utime(library_copy / KICK)
    assert project.update().status()["analysed_last_run"] == 2


def test_moved_file_keeps_its_position_and_label(library_copy):
    project = sonomap.build(library_copy)
    project.label(KICK, "first")
    position = get_positions(project)[KICK]
    (library_copy / KICK).rename(library_copy / "moved.wav")
    assert project.update().status()["analysed_last_run"] == 0
    assert get_labels(project) == {"moved.wav": "first"}
    assert get_positions(project)["moved.wav"] == position


def test_labels_follow_swapped_files(library_copy):
    project = sonomap.build(library_copy)
    project.label({"drums/clap 01.wav": "one", "drums/clap 02.wav": "two"})
    first_path = library_copy / "drums/clap 01.wav"
    second_path = library_copy / "drums/clap 02.wav"
    temporary_path = first_path.rename(library_copy / "temporary")
    second_path.rename(first_path)
    temporary_path.rename(second_path)
    assert project.update().status()["analysed_last_run"] == 0
    assert get_labels(project) == {"drums/clap 01.wav": "two", "drums/clap 02.wav": "one"}


def test_renamed_library_continues_in_its_project(library_copy):
    project = sonomap.build(library_copy)
    project.label(KICK, "first")
    renamed_project = sonomap.build(library_copy.rename(library_copy.with_name("renamed")))
    assert renamed_project.path == project.path
    assert renamed_project.status()["analysed_last_run"] == 0
    assert get_labels(renamed_project) == {KICK: "first"}


@pytest.mark.parametrize("keeps_mount_point", [False, True])
def test_unplugged_drive_is_offline_until_it_returns(library, tmp_path, keeps_mount_point):
    drive = write_audio(tmp_path / "drive" / "a.wav", generate_tone(300)).parent
    project = sonomap.build([library, drive], tmp_path / "project")
    project.label("a.wav", "mine")
    positions = get_positions(project)
    unplugged_drive = drive.rename(tmp_path / "unplugged")
    if keeps_mount_point:
        drive.mkdir()

    status = sonomap.build([library, drive], project.path).status()
    assert status["items"] == 97
    assert status["offline"] == 1
    assert get_positions(project) == positions

    unplugged_drive.replace(drive)
    status = project.update().status()
    assert status["offline"] == 0
    assert status["analysed_last_run"] == 0
    assert get_labels(project) == {"drive/a.wav": "mine"}


@pytest.fixture
def two_source_project(library, tmp_path):
    """Two directories named "library", which both have a file at the path ``KICK``."""
    second_library = write_audio(tmp_path / "library" / KICK, generate_tone(300)).parents[1]
    sources = [library, second_library]
    return sonomap.build(sources, tmp_path / "project", exclude=["pads", "*02.WAV"])


def test_sources_of_one_name_are_numbered(two_source_project):
    assert two_source_project.map().ids[-1] == f"library-2/{KICK}"


def test_exclusions_apply_until_they_are_cleared(two_source_project):
    assert two_source_project.status()["items"] == 71
    assert two_source_project.update(exclude=[]).status()["items"] == 97


def test_forgotten_source_leaves_the_project(two_source_project):
    assert two_source_project.update(forget="library-2").status()["items"] == 70


def test_item_is_found_with_or_without_its_source(two_source_project, library):
    expected = two_source_project.similar("library/drums/tom 01.wav")
    assert two_source_project.similar("drums/tom 01.wav") == expected
    assert two_source_project.similar(library / "drums/tom 01.wav") == expected


def test_name_in_two_sources_is_ambiguous(two_source_project):
    with pytest.raises(SonomapError, match="fits 2 items"):
        two_source_project.similar(KICK)


def test_copy_of_a_file_reuses_the_learned_dictionary(library_copy, tmp_path):
    project = sonomap.build(library_copy, features="sparse", method="pca")
    shutil.copy(library_copy / KICK, library_copy / "copy.wav")
    assert project.update().similar("copy.wav")[0] == (KICK, 0)
