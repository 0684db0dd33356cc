"""Paths of a given length or duration."""

import numpy as np
import pytest

import sonomap
from sonomap.errors import InvalidParameterError, UsageError

KICK = "drums/kick 01.wav"
RAIN = "textures/rain 01.wav"


def test_path_follows_curve_in_even_steps(tmp_path):
    angles = np.linspace(0, 5, 500)
    project = sonomap.build(np.column_stack([np.cos(angles), np.sin(angles)]), tmp_path)
    rows = project.playlist_path(0, 499, length=11).rows
    assert np.diff(rows) == pytest.approx(np.full(10, 50), abs=12)


@pytest.mark.parametrize("length", [3, 4, 15, 60])
def test_path_visits_stops_in_requested_length(shared_project, length):
    items = shared_project.playlist_path(KICK, "chime 01", RAIN, length=length).items
    assert len(set(items)) == len(items) == length
    assert items[0] == KICK
    assert "bells/chime 01.wav" in items
    assert items[-1] == RAIN


def test_filter_applies_between_stops(shared_project):
    items = shared_project.playlist_path(KICK, RAIN, length=8, where={"folder": "cymbals"}).items
    assert [item.partition("/")[0] for item in items] == ["drums", *["cymbals"] * 6, "textures"]


def test_path_has_requested_duration(shared_project):
    playlist = shared_project.playlist_path(KICK, RAIN, minutes=0.6)
    assert sum(track.seconds for track in playlist.tracks) == pytest.approx(36, abs=3)


def test_length_above_available_tracks_is_rejected(shared_project):
    with pytest.raises(UsageError, match="Only 1[0-9] different"):
        shared_project.playlist_path(KICK, RAIN, length=30, where={"folder": "cymbals"})


def test_length_below_stop_count_is_rejected(shared_project):
    with pytest.raises(InvalidParameterError, match="`length` must be from 3 to 500"):
        shared_project.playlist_path(KICK, "chime 01", RAIN, length=2)


def test_saved_path_follows_renamed_file(library_copy):
    project = sonomap.build(library_copy)
    playlist = project.playlist_path(KICK, RAIN, length=5)
    playlist.save("drift")
    (library_copy / KICK).rename(library_copy / "moved.wav")
    assert project.update().playlists()["drift"].items == ["moved.wav", *playlist.items[1:]]
