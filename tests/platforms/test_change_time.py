"""On Windows, ``st_ctime`` is the creation time, which edits and renames leave unchanged."""

import os
from pathlib import Path

import pytest

import sonomap
from sonomap.paths import fingerprint, windows
from tests.platforms.simulation import simulate_platform
from tests.support import generate_tone, get_labels, write_audio

CREATION_TIME_NS = 1_600_000_000 * 10**9
SECONDS_FROM_1601_TO_1970 = 11_644_473_600


class FakeKernel32:
    """Uses paths as handles, and reports the host's change time in Windows units."""

    def __init__(self):
        self.has_change_time = True
        self.open_handles = set()

    def CreateFileW(self, path, *_arguments):
        self.open_handles.add(path)
        return path

    def GetFileInformationByHandleEx(self, handle, _info_class, info_reference, _size):
        ticks = os.lstat(handle).st_ctime_ns // 100 + SECONDS_FROM_1601_TO_1970 * 10**7
        info_reference._obj.ChangeTime = ticks if self.has_change_time else 0
        return True

    def CloseHandle(self, handle):
        self.open_handles.remove(handle)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,b\n1,5\n4,2\n2,9\n")
    return path


@pytest.fixture(autouse=True)
def kernel32(samples, table, file_system, monkeypatch):
    for path in [table, *samples.rglob("*.wav")]:
        os.utime(path, ns=(CREATION_TIME_NS, CREATION_TIME_NS))
        file_system.stat_fields[path] = {
            "st_ctime_ns": CREATION_TIME_NS,
            "st_birthtime_ns": CREATION_TIME_NS,
        }
    fake = FakeKernel32()
    simulate_platform(monkeypatch, fingerprint, "win32")
    monkeypatch.setattr(windows, "_load_kernel32", lambda: fake)
    return fake


def build_with_creation_times(source):
    """Store ``st_ctime`` in each fingerprint, as release 0.1 did."""
    with pytest.MonkeyPatch.context() as patch:
        simulate_platform(patch, fingerprint, "linux")
        return sonomap.build(source)


def edit_preserving_size_and_mtime(path: Path):
    if path.suffix == ".wav":
        write_audio(path, generate_tone(3000, 0.2))
    else:
        path.write_text(path.read_text().replace("5", "7"))
    os.utime(path, ns=(CREATION_TIME_NS, CREATION_TIME_NS))


def test_change_time_is_converted_to_unix_nanoseconds(table):
    assert windows.query_change_time(str(table)) == os.lstat(table).st_ctime_ns // 100 * 100


def test_handle_is_closed(table, kernel32):
    windows.query_change_time(str(table))
    assert kernel32.open_handles == set()


def test_file_system_without_change_time_uses_creation_time(table, kernel32):
    kernel32.has_change_time = False
    assert fingerprint.compute_fingerprint(str(table), os.stat(table))[2] == CREATION_TIME_NS


def test_audio_edit_that_restores_mtime_is_detected(samples):
    project = sonomap.build(samples)
    edit_preserving_size_and_mtime(samples / "Kick.wav")
    assert project.update().status()["analysed_last_run"] == 1


def test_table_edit_that_restores_mtime_is_detected(table):
    project = sonomap.build(table)
    edit_preserving_size_and_mtime(table)
    assert project.update().status()["analysed_last_run"] == 3


def test_label_follows_swap_of_files_with_equal_size_and_mtime(samples):
    project = sonomap.build(samples)
    project.label("Kick.wav", "kick")
    temporary_path = (samples / "Kick.wav").rename(samples / "temporary")
    (samples / "snare.wav").rename(samples / "Kick.wav")
    temporary_path.rename(samples / "snare.wav")
    assert get_labels(project.update()) == {"snare.wav": "kick"}


def test_release_0_1_audio_is_not_read_again(samples, file_system):
    project = build_with_creation_times(samples)
    file_system.read_paths.clear()
    assert project.update().status()["analysed_last_run"] == 0
    assert file_system.read_paths.isdisjoint(samples.rglob("*.wav"))


def test_release_0_1_table_is_not_read_again(table):
    assert build_with_creation_times(table).update().status()["analysed_last_run"] == 0


def test_release_0_1_audio_fingerprints_are_upgraded(samples):
    project = build_with_creation_times(samples).update()
    edit_preserving_size_and_mtime(samples / "Kick.wav")
    assert project.update().status()["analysed_last_run"] == 1


def test_release_0_1_table_fingerprint_is_upgraded(table):
    project = build_with_creation_times(table).update()
    edit_preserving_size_and_mtime(table)
    assert project.update().status()["analysed_last_run"] == 3
