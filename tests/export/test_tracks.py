"""Exports that read a playlist's audio, and the options of M3U8."""

from pathlib import Path

import pytest

from sonomap import SonomapError
from sonomap.dataset import Clip
from sonomap.export.tracks import Track, assign_copy_names


@pytest.mark.parametrize("name", ["copies", "list.zip", "mix.wav"])
def test_missing_files_are_all_named_and_retry_succeeds(playlist, tmp_path, name):
    paths = [Path(track.required_clip.path) for track in playlist.tracks[2:]]
    for path in paths:
        path.rename(path.with_suffix(".moved"))
    with pytest.raises(SonomapError) as error:
        playlist.export(tmp_path / "out" / name)
    assert all(str(path) in str(error.value) for path in paths)
    assert not (tmp_path / "out").exists()
    for path in paths:
        path.with_suffix(".moved").rename(path)
    assert playlist.export(tmp_path / "out" / name).exists()


def test_mix_names_undecodable_file(playlist, tmp_path):
    path = Path(playlist.tracks[-1].required_clip.path)
    path.write_bytes(b"not audio" * 100)
    with pytest.raises(SonomapError, match=path.name):
        playlist.export(tmp_path / "mix.wav")


def test_interrupted_copy_leaves_no_directory(playlist, tmp_path, monkeypatch):
    def fail_on_last_clip(clip, file):
        if clip == playlist.tracks[-1].required_clip:
            raise KeyboardInterrupt

    monkeypatch.setattr("sonomap.export.tracks.copy_clip", fail_on_last_clip)
    with pytest.raises(KeyboardInterrupt):
        playlist.export(tmp_path / "out" / "copies")
    assert not (tmp_path / "out").exists()


def test_unchanged_copies_are_replaced(playlist, tmp_path):
    playlist.export(tmp_path / "copies")
    assert len(list(playlist.export(tmp_path / "copies").iterdir())) == len(playlist)


def test_plain_paths_are_not_encoded(playlist, tmp_path):
    lines = playlist.export(tmp_path / "list.m3u8", plain_paths=True).read_text().splitlines()
    assert lines[-1] == playlist.tracks[-1].required_clip.path


def test_copy_names_are_unique_on_any_file_system():
    paths = ["a/kick.wav", "a/kick (2).wav", "b/KICK.wav", "\xe9.wav", "e\u0301.wav", "aux.wav"]
    tracks = [Track("", Clip(path), 0.1) for path in paths]
    copies = {name: clip.path for name, clip in assign_copy_names(tracks, numbered=False)}
    assert list(copies.values()) == paths
    assert {"KICK (3).wav", "e\u0301 (2).wav", "_aux.wav"} < set(copies)
