"""A saved playlist keeps the entry of a missing file."""

import json

import pytest

import sonomap
from sonomap.project.lists import change_list
from sonomap.storage.store import Store
from tests.support import run_command


@pytest.fixture
def project(library_copy, tmp_path):
    return sonomap.build(library_copy, tmp_path / "project", method="pca")


@pytest.fixture
def items(project, library_copy, tmp_path):
    """The items of the playlist "set", whose second file has been moved out of the library."""
    playlist = project.playlist_walk("drums/kick 01.wav", length=5, seed=0)
    playlist.save("set")
    (library_copy / playlist.items[1]).rename(tmp_path / "away.wav")
    project.update()
    return playlist.items


def test_missing_entry_is_kept_and_marked(project, items):
    playlist = project.playlists()["set"]
    assert playlist.items == items
    assert playlist.missing == [items[1]]
    assert [track.is_missing for track in playlist.tracks] == [False, True, False, False, False]


def test_saving_again_keeps_the_missing_entry(project, items, library_copy, tmp_path):
    project.playlists()["set"].save("set")
    (tmp_path / "away.wav").rename(library_copy / "back.wav")
    assert project.update().playlists()["set"].items == [items[0], "back.wav", *items[2:]]


@pytest.mark.parametrize(("row_count", "keeps_missing"), [(4, True), (3, True), (1, False)])
def test_replacing_rows_keeps_the_missing_entry_if_most_stay(
    project, items, row_count, keeps_missing
):
    rows = project.playlists()["set"].rows[:row_count]
    change_list(Store(project.path), project.map().items, "playlist", "set", clear=True, add=rows)
    assert project.playlists()["set"].items == items[: row_count + keeps_missing]


def test_command_marks_the_missing_entry(project, items):
    lines = run_command("playlist", "saved", project.path, "set").stdout.splitlines()
    assert lines[:2] == [items[0], f"{items[1]}  (missing)"]


def test_json_export_marks_the_missing_entry(project, items, tmp_path):
    entries = json.loads(project.playlists()["set"].export(tmp_path / "set.json").read_text())
    assert [entry["item"] for entry in entries if entry.get("missing")] == [items[1]]


def test_m3u8_export_names_what_it_leaves_out(project, items, tmp_path, caplog):
    text = project.playlists()["set"].export(tmp_path / "set.m3u8").read_text()
    assert text.count("#EXTINF") == 4
    assert f"Left out 1 missing item: {items[1]}" in caplog.text
