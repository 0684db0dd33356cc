"""Cloud placeholders are never read, because reading one downloads it."""

from urllib.request import urlopen

import pytest

import sonomap
from sonomap import SonomapError
from sonomap.audio.io.scan import scan_directory
from sonomap.audio.pipeline.analysis import AnalysisConfig
from sonomap.paths.placeholders import PLACEHOLDER_REASON, is_placeholder
from sonomap.project.sources.audio_analysis import analyze_pending_files
from sonomap.storage.store import Store
from tests.server.client import Client
from tests.support import get_labels, get_positions

RECALL_ON_DATA_ACCESS = {"st_file_attributes": 0x00400020}
RECALL_ON_OPEN = {"st_file_attributes": 0x00040020}
OFFLINE = {"st_file_attributes": 0x00001020}
PINNED = {"st_file_attributes": 0x00080420}
DATALESS = {"st_flags": 0x40000020}


@pytest.fixture
def evict_path(file_system):
    def evict(path, fields=DATALESS):
        file_system.stat_fields[path] = fields
        file_system.read_paths.clear()
        return path

    return evict


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,b\n1,5\n4,2\n2,9\n")
    return path


@pytest.mark.parametrize("fields", [RECALL_ON_DATA_ACCESS, RECALL_ON_OPEN, OFFLINE, DATALESS])
@pytest.mark.parametrize("name", ["Kick.wav", "Kick.unknown", "Kick"])
def test_scan_does_not_open_placeholder(samples, file_system, evict_path, name, fields):
    path = evict_path((samples / "Kick.wav").rename(samples / name), fields)
    assert set(scan_directory(str(samples)).files) == {"snare.wav", "loops/beat.wav"}
    assert path not in file_system.read_paths


def test_downloaded_cloud_file_is_detected_by_content(samples, file_system):
    path = (samples / "Kick.wav").rename(samples / "Kick.unknown")
    file_system.stat_fields[path] = PINNED
    assert "Kick.unknown" in scan_directory(str(samples)).files
    assert path in file_system.read_paths


def test_extended_attribute_bit_of_stat_is_not_a_placeholder(samples, file_system):
    file_system.stat_fields[samples / "Kick.wav"] = {"st_file_attributes": 0x00040020}
    assert not is_placeholder(str(samples / "Kick.wav"))


def test_partly_local_windows_directory_is_scanned(samples, evict_path):
    evict_path(samples / "loops", RECALL_ON_DATA_ACCESS)
    assert "loops/beat.wav" in scan_directory(str(samples)).files


def test_new_placeholder_is_listed_as_skipped(samples, evict_path):
    evict_path(samples / "Kick.wav")
    skipped = sonomap.build(samples).status()["skipped"]
    assert skipped == [{"item": "Kick.wav", "reason": PLACEHOLDER_REASON}]


def test_source_of_only_placeholders_is_an_error(samples, evict_path):
    evict_path(samples / "loops/beat.wav")
    with pytest.raises(SonomapError, match="download the audio files first"):
        sonomap.extract(samples / "loops")


def test_evicted_file_stays_on_map_as_offline(samples, evict_path):
    project = sonomap.build(samples)
    expected_coordinates = get_positions(project)
    evict_path(samples / "Kick.wav")
    status = project.update().status()
    assert status["offline"] == 1
    assert status["skipped"] == []
    assert get_positions(project) == expected_coordinates


def test_icloud_stub_marks_its_file_offline(samples):
    project = sonomap.build(samples)
    (samples / "Kick.wav").rename(samples / ".Kick.wav.icloud")
    assert project.update().status()["offline"] == 1


def test_evicted_directory_is_not_listed(samples, file_system, evict_path):
    project = sonomap.build(samples)
    directory = evict_path(samples / "loops")
    assert project.update().status()["offline"] == 1
    assert directory not in file_system.read_paths


def test_downloaded_file_keeps_its_analysis_and_label(samples, file_system, evict_path):
    project = sonomap.build(samples)
    project.label("Kick.wav", "kick")
    path = evict_path(samples / "Kick.wav")
    project.update()
    file_system.stat_fields.clear()
    path.write_bytes(path.read_bytes())
    status = project.update().status()
    assert status["offline"] == 0
    assert status["analysed_last_run"] == 0
    assert get_labels(project) == {"Kick.wav": "kick"}


def test_file_evicted_after_scan_is_analysed_only_once_downloaded(samples, file_system, evict_path):
    store = Store(sonomap.build(samples).path)
    evict_path(samples / "Kick.wav")
    assert analyze_pending_files(store, AnalysisConfig("dupont")) == 2
    file_system.stat_fields.clear()
    assert analyze_pending_files(store, AnalysisConfig("dupont")) == 1


@pytest.mark.parametrize("route", ["preview", "audio", "file"])
def test_server_does_not_open_placeholder(samples, file_system, evict_path, start_server, route):
    client = Client(start_server(sonomap.build(samples)))
    path = evict_path(samples / "Kick.wav")
    response = client.send(f"{client.view_path}items/0/{route}")
    assert response.status == 400
    assert "cloud placeholder" in response.data["message"]
    assert path not in file_system.read_paths


def test_server_plays_file_as_soon_as_it_is_downloaded(
    samples, file_system, evict_path, start_server
):
    project = sonomap.build(samples)
    evict_path(samples / "Kick.wav")
    url = start_server(project.update())
    file_system.stat_fields.clear()
    with urlopen(f"{url}{Client(url).view_path}items/0/file") as response:
        assert response.read() == (samples / "Kick.wav").read_bytes()


def test_page_export_does_not_open_placeholder(samples, file_system, evict_path, tmp_path):
    project = sonomap.build(samples)
    path = evict_path(samples / "Kick.wav")
    project.export(tmp_path / "map.html")
    assert samples / "snare.wav" in file_system.read_paths
    assert path not in file_system.read_paths


@pytest.mark.parametrize("output_name", ["copies", "list.zip", "mix.wav"])
def test_audio_export_rejects_placeholder(samples, evict_path, tmp_path, output_name):
    playlist = sonomap.build(samples).playlist_walk("Kick.wav", length=2)
    evict_path(samples / "Kick.wav")
    with pytest.raises(SonomapError, match="cloud placeholder"):
        playlist.export(tmp_path / output_name)
    assert not (tmp_path / output_name).exists()


def test_external_query_rejects_placeholder(samples, evict_path):
    project = sonomap.build(samples / "loops")
    with pytest.raises(SonomapError, match="cloud placeholder"):
        project.similar(evict_path(samples / "Kick.wav"))


def test_new_table_rejects_placeholder(table, evict_path):
    with pytest.raises(SonomapError, match="cloud placeholder"):
        sonomap.build(evict_path(table))


def test_evicted_table_uses_stored_copy(table, evict_path):
    project = sonomap.build(table)
    evict_path(table).write_text("a,b\n1,5\n")
    assert project.update().status()["items"] == 3


def test_evicted_label_file_keeps_stored_labels(samples, evict_path, tmp_path):
    label_file = tmp_path / "labels.csv"
    label_file.write_text("item,label\nKick.wav,kick\n")
    project = sonomap.build(samples, labels=label_file)
    evict_path(label_file).write_text("item,label\nKick.wav,remote edit\n")
    assert get_labels(project.update()) == {"Kick.wav": "kick"}
