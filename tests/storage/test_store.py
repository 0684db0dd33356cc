import signal
import sqlite3
import time
from contextlib import closing

import pytest

import sonomap
from tests.support import generate_blobs, run_command, start_command


@pytest.fixture
def project(tmp_path):
    project = sonomap.build(generate_blobs(200)[0], tmp_path / "project")
    project.label({str(row): f"class {row % 4}" for row in range(20)})
    return project


@pytest.mark.parametrize(
    "assignment",
    [
        "data = randomblob(length(data))",
        "data = substr(data, 1, 100)",
        "shape = '[32, 200]'",
        "type = 'no such type'",
        "name = 'renamed'",
    ],
)
def test_damaged_neighbor_cache_is_computed_again(project, assignment):
    expected = run_command("label", "propagate", project.path, "--json").stdout
    with closing(sqlite3.connect(project.path / "sonomap.db")) as connection, connection:
        cursor = connection.execute(
            f"UPDATE arrays SET {assignment} WHERE owner LIKE 'derived:%' AND name = 'indices'"
        )
        assert cursor.rowcount == 1
    assert run_command("label", "propagate", project.path, "--json").stdout == expected


def test_interrupt_ends_the_wait_for_a_locked_database(project):
    with closing(sqlite3.connect(project.path / "sonomap.db")) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        with start_command("status", project.path) as process:
            time.sleep(2)
            assert process.poll() is None
            process.send_signal(signal.SIGINT)
            assert process.wait(20) != 0
