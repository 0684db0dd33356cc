"""Every playlist format, for files whose names have special characters."""

import json
import os
import zipfile

import numpy as np
import pytest
import soundfile

import sonomap
from sonomap import SonomapError
from tests.support import generate_clicks, generate_tone, write_audio

NAMES = [
    "#1 C#4.wav",
    "-6dB.wav",
    "two\nlines.wav",
    " spaces .wav",
    "100% <b>'\".wav",
    "take:2.wav",
    "cafe\u0301.wav",
    os.fsdecode(b"caf\xe9.wav"),
]
TRACK_SECONDS = 0.6
CROSSFADE_SECONDS = 0.1


@pytest.fixture(scope="module")
def music_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("music")
    for index, name in enumerate(NAMES):
        samples = generate_tone(200 * 1.5**index, TRACK_SECONDS) / 5
        if index % 2:
            samples *= 1 + 9 * generate_clicks(9, TRACK_SECONDS)
        write_audio(directory / name, samples)
    return directory


@pytest.fixture(scope="module")
def playlist(music_directory, tmp_path_factory):
    project = sonomap.build(music_directory, tmp_path_factory.mktemp("project"))
    return project.playlist_walk(NAMES[0], length=len(NAMES), seed=0)


@pytest.fixture(scope="module")
def mix_path(playlist, tmp_path_factory):
    return playlist.export(tmp_path_factory.mktemp("mix") / "mix.flac", crossfade=CROSSFADE_SECONDS)


def test_m3u8_entry_is_prefixed_and_encoded(playlist, music_directory, tmp_path):
    path = playlist.export(tmp_path / "a.m3u8", prefix=(music_directory, "/sdcard/Music"))
    lines = path.read_text("utf-8").splitlines()
    assert lines[:3] == ["#EXTM3U", "#EXTINF:1,#1 C#4.wav", "file:///sdcard/Music/%231%20C%234.wav"]


def test_json_lists_items_in_order(playlist, tmp_path):
    entries = json.loads(playlist.export(tmp_path / "a.json").read_text())
    assert [entry["item"] for entry in entries] == playlist.items


def test_copies_sort_in_playlist_order(playlist, music_directory, tmp_path):
    copy_paths = sorted(playlist.export(tmp_path / "copies").iterdir())
    expected = [(music_directory / item).read_bytes() for item in playlist]
    assert [path.read_bytes() for path in copy_paths] == expected


def test_zip_has_same_names_as_copies(playlist, tmp_path):
    copy_paths = sorted(playlist.export(tmp_path / "copies").iterdir())
    with zipfile.ZipFile(playlist.export(tmp_path / "a.zip")) as archive:
        assert archive.namelist() == [path.name for path in copy_paths]


def test_edited_copy_is_not_replaced(playlist, tmp_path):
    min(playlist.export(tmp_path / "copies").iterdir()).write_bytes(b"edited")
    with pytest.raises(SonomapError, match="exists already"):
        playlist.export(tmp_path / "copies")


def test_mix_overlaps_tracks_by_crossfade(mix_path):
    samples, sample_rate = soundfile.read(mix_path)
    expected_seconds = len(NAMES) * TRACK_SECONDS - (len(NAMES) - 1) * CROSSFADE_SECONDS
    assert len(samples) / sample_rate == pytest.approx(expected_seconds, abs=0.01)


def test_mix_has_no_silent_gap(mix_path):
    window_length = 2000
    left_channel = soundfile.read(mix_path)[0][:, 0]
    window_count = len(left_channel) // window_length
    windows = left_channel[: window_count * window_length].reshape(window_count, window_length)
    assert np.abs(windows).max(axis=1).min() > 0.02


def test_route_figure_is_png(playlist, tmp_path):
    assert playlist.export(tmp_path / "route.png").read_bytes().startswith(b"\x89PNG")
