"""Connections to a project's SQLite database.

The rollback journal is used and not WAL, whose readers need to write: a project must open on a
full disk.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

type Connection = sqlite3.Connection

LOCK_TIMEOUT_SECONDS = 120.0
_BUSY_POLL_SECONDS = 0.1


@contextmanager
def begin_transaction(path: Path, *, write: bool) -> Iterator[Connection]:
    """Yield a connection that holds its lock. Commit unless the block raises."""
    with closing(
        sqlite3.connect(path, timeout=_BUSY_POLL_SECONDS, isolation_level=None)
    ) as connection:
        if write:
            _execute_when_unlocked(connection, "PRAGMA page_size = 16384")  # for a new file only
        _execute_when_unlocked(connection, "BEGIN IMMEDIATE" if write else "BEGIN")
        _execute_when_unlocked(connection, "PRAGMA schema_version")  # takes the shared lock
        yield connection
        _execute_when_unlocked(connection, "COMMIT")


def _execute_when_unlocked(connection: Connection, statement: str) -> None:
    """Wait for a lock in short intervals, because SQLite's own wait ignores Ctrl-C."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            connection.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise


def get_format_version(connection: Connection) -> int:
    """Return 0 for an empty database."""
    return connection.execute("PRAGMA user_version").fetchone()[0]


def execute_script(connection: Connection, script: str) -> None:
    """Run several statements. Unlike ``executescript``, this does not commit."""
    for statement in script.split(";"):
        connection.execute(statement)


def copy_database(source_path: Path, target_path: Path) -> None:
    """Write a consistent copy that only its owner can read."""
    target_path.touch(0o600)
    with (
        begin_transaction(source_path, write=False) as source,
        closing(sqlite3.connect(target_path)) as target,
    ):
        source.backup(target)
