"""A build that is killed, runs out of disk space or races another loses nothing."""

import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing

import numpy as np
import pytest

import sonomap
from devtools.polling import wait_until
from sonomap.errors import Parameter, UsageError
from tests.support import (
    count_analyzed_items,
    get_labels,
    get_positions,
    run_command,
    run_expecting_error,
    start_command,
    write_many_files,
)

KICK = "drums/kick 01.wav"


def test_killed_build_resumes(tmp_path):
    source = write_many_files(tmp_path / "sounds", 1200)
    project_directory = tmp_path / "project"
    with start_command("build", source, "--project", project_directory, "--jobs", 1) as process:
        wait_until(lambda: count_analyzed_items(project_directory))
        process.kill()
    analyzed_count = count_analyzed_items(project_directory)
    assert 0 < analyzed_count < 1200
    status = sonomap.build(source, project_directory).status()
    assert status["items"] == 1200
    assert status["analysed_last_run"] == 1200 - analyzed_count
    assert status["maps"] == ["timbre-tsne"]


@pytest.fixture
def small_disk(tmp_path):
    mount_point = tmp_path / "disk"
    mount_point.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", mount_point]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("a file system cannot be mounted here")
    yield mount_point
    subprocess.run(["umount", "-l", mount_point], check=True)


def test_full_disk_loses_nothing(library_copy, small_disk):
    project = sonomap.build(library_copy, small_disk / "project")
    project.label(KICK, "mine")
    write_many_files(library_copy / "more", 600, 0.2)
    filler_path = small_disk / "filler"
    for free_bytes in (0, 50_000, 300_000):
        filler_path.write_bytes(b"")
        filler_path.write_bytes(bytes(shutil.disk_usage(small_disk).free - free_bytes))
        assert "disk" in run_expecting_error("build", project.path)
        assert get_labels(sonomap.Project(project.path)) == {KICK: "mine"}
    filler_path.unlink()
    assert project.update().status()["items"] == 696


def test_partial_write_loses_nothing(library_copy, tmp_path):
    project = sonomap.build(library_copy, tmp_path / "project")
    old_positions = get_positions(project)
    max_file_size = (project.path / "sonomap.db").stat().st_size + 100_000
    write_many_files(library_copy / "more", 400, 0.2)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, max_file_size))

    assert "disk" in run_expecting_error("build", project.path, preexec_fn=limit_file_size)
    assert get_positions(project).items() >= old_positions.items()
    assert project.update().status()["items"] == 496


def test_concurrent_builds_analyze_each_file_once(tmp_path):
    source = write_many_files(tmp_path / "sounds", 300)
    project_directory = tmp_path / "project"
    processes = [start_command("build", source, "--project", project_directory) for _ in range(2)]
    reports = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert sorted(report.split("; ")[-1].split()[0] for report in reports) == ["0", "300"]
    with closing(sqlite3.connect(project_directory / "sonomap.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_newer_format_is_rejected_and_not_modified(project, library):
    with closing(sqlite3.connect(project.path / "sonomap.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    contents = {path: path.read_bytes() for path in project.path.iterdir()}
    assert "upgrade" in run_expecting_error("status", project.path)
    assert "upgrade" in run_expecting_error("build", library, "--project", project.path)
    assert {path: path.read_bytes() for path in project.path.iterdir()} == contents


def test_source_is_never_written_to(library_copy):
    def get_modification_times():
        return {path: path.stat().st_mtime_ns for path in library_copy.rglob("*")}

    modification_times = get_modification_times()
    assert "never written" in run_expecting_error("build", library_copy, "--project", library_copy)
    run_command("build", library_copy)
    error = run_expecting_error("playlist", "walk", library_copy, KICK, "-o", library_copy / KICK)
    assert "sources" in error
    assert get_modification_times() == modification_times


def test_table_option_is_rejected_for_audio(project):
    with pytest.raises(UsageError, match="`id_column` does not apply to audio") as error_info:
        project.update(id_column="name")
    assert error_info.value.parameters == [Parameter("id_column")]


def test_audio_option_is_rejected_for_a_table(tmp_path):
    with pytest.raises(UsageError, match="`slice` does not apply to a table"):
        sonomap.build(np.eye(5), tmp_path, slice=2)


def test_table_is_rejected_by_an_audio_project(project):
    with pytest.raises(UsageError, match="holds audio"):
        sonomap.build(np.eye(5), project.path)
