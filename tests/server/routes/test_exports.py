"""Downloads, copies, and showing a file in the file manager."""

import json
import sys
from pathlib import Path

import pytest

import sonomap
from devtools.polling import wait_until
from tests.support import generate_tone, write_audio

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it replaces xdg-open")


def test_download_is_not_recorded(table_client, tmp_path, monkeypatch):
    monkeypatch.setenv("SONOMAP_HOME", str(tmp_path / "home"))
    assert table_client.send(table_client.view_path + "export", {"suffix": ".csv"}).status == 200
    assert not (tmp_path / "home" / "outputs").exists()


def test_page_download_lists_its_columns(table_project, table_client):
    table_project.label(0, "kick")
    response = table_client.send(table_client.view_path + "export", {"suffix": ".html"})
    assert json.loads(response.headers["X-Page-Columns"]) == ["label"]


def test_ordered_download_keeps_order(audio_project, audio_client):
    body = {"suffix": ".json", "rows": [9, 2], "ordered": True}
    tracks = json.loads(audio_client.send(audio_client.view_path + "export", body).body)
    assert [track["item"] for track in tracks] == [audio_project.map().ids[row] for row in (9, 2)]


def test_unknown_format_is_rejected(audio_client):
    error = audio_client.send(audio_client.view_path + "export", {"suffix": "/../x"}).data
    assert error["parameters"] == [{"name": "suffix", "value": "/../x"}]


def test_file_is_sent_unchanged(library, audio_project, audio_client):
    expected = (library / audio_project.map().ids[0]).read_bytes()
    assert audio_client.send(audio_client.view_path + "items/0/file").body == expected


def test_copy_writes_files(audio_project, audio_client, tmp_path):
    body = {"rows": [0], "directory": str(tmp_path)}
    audio_client.fetch_data(audio_client.view_path + "copy", body)
    assert [path.name for path in tmp_path.iterdir()] == [Path(audio_project.map().ids[0]).name]


def test_copy_keeps_existing_file(audio_project, audio_client, tmp_path):
    existing_path = tmp_path / Path(audio_project.map().ids[0]).name
    existing_path.write_text("mine")
    body = {"rows": [0], "directory": str(tmp_path)}
    assert audio_client.send(audio_client.view_path + "copy", body).data["code"] == "file_exists"
    assert existing_path.read_text() == "mine"


def test_copy_needs_absolute_directory(audio_client):
    body = {"rows": [0], "directory": "picks"}
    error = audio_client.send(audio_client.view_path + "copy", body).data
    assert error["parameters"] == [{"name": "directory", "value": "picks"}]


@linux_only
def test_reveal_reports_missing_file_manager(audio_client, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    response = audio_client.send(audio_client.view_path + "items/0/reveal", {})
    assert response.status == 400
    assert response.data["message"] == "No file manager was found: copy the path instead."


@linux_only
def test_reveal_passes_directory_as_one_argument(tmp_path, serve, monkeypatch):
    directory = write_audio(tmp_path / "a; $(b) c" / "tone.wav", generate_tone(300)).parent
    client = serve(sonomap.build(directory))
    file_manager = tmp_path / "xdg-open"
    file_manager.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.arguments"\n')
    file_manager.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    client.fetch_data(client.view_path + "items/0/reveal", {})
    output_path = tmp_path / "xdg-open.arguments"
    assert wait_until(lambda: output_path.exists() and output_path.read_text()) == f"{directory}\n"
