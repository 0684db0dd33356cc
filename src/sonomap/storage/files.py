"""The audio files that a project has seen.

A record belongs to a file's content. It outlives the file, so a file that comes back under any
name has its features and labels still.
"""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from sonomap.paths.fingerprint import Fingerprint
from sonomap.storage.connection import Connection

type Tags = dict[str, list[str]]

_RECORD_COLUMNS = "id, source, name, state, size, modified, changed, digest, revision"


class FileState(StrEnum):
    PRESENT = "present"
    OFFLINE = "offline"
    """Its drive cannot be reached, or it is a cloud placeholder. It stays on the map."""
    MISSING = "missing"


class FileRecord(NamedTuple):
    id: int
    root_id: int
    name: str
    """The path within the root, with forward slashes."""
    state: str
    fingerprint: Fingerprint
    digest: bytes | None
    revision: int
    """For a missing file, the item revision at which it left. For any other, the revision at which
    it arrived if it may be a new version of a missing one, and otherwise 0."""


def has_files(connection: Connection) -> bool:
    return connection.execute("SELECT 1 FROM files").fetchone() is not None


def iterate_fingerprints(
    connection: Connection, root_id: int
) -> Iterator[tuple[int, str, str, Fingerprint]]:
    """Yield the id, name, state and fingerprint of each file of a root that is not missing."""
    rows = connection.execute(
        "SELECT id, name, state, size, modified, changed FROM files "
        "WHERE source = ? AND state != 'missing'",
        [root_id],
    )
    return ((row[0], os.fsdecode(row[1]), row[2], row[3:]) for row in rows)


def load_files(connection: Connection, file_ids: Collection[int]) -> list[FileRecord]:
    condition = "id IN (SELECT value FROM json_each(?))"
    return _select_files(connection, condition, json.dumps(list(file_ids)))


def load_missing_files(connection: Connection) -> list[FileRecord]:
    return _select_files(connection, "state = 'missing' ORDER BY revision")


def load_possible_successors(connection: Connection) -> list[FileRecord]:
    """Return the files that have yet to be compared with the missing ones."""
    return _select_files(connection, "state = 'present' AND revision")


def sample_hashed_files(connection: Connection, root_id: int, count: int) -> list[FileRecord]:
    """Return up to ``count`` files that have a digest, spread over a root's directories."""
    condition = "source = ? AND state != 'missing' AND digest IS NOT NULL ORDER BY digest LIMIT ?"
    return _select_files(connection, condition, root_id, count)


def _select_files(connection: Connection, condition: str, *parameters: object) -> list[FileRecord]:
    rows = connection.execute(f"SELECT {_RECORD_COLUMNS} FROM files WHERE {condition}", parameters)
    return [
        FileRecord(row[0], row[1], os.fsdecode(row[2]), row[3], row[4:7], row[7], row[8])
        for row in rows
    ]


def set_states(connection: Connection, states: Mapping[int, str], revision: int) -> None:
    connection.executemany(
        "UPDATE files SET state = ?, revision = ? WHERE id = ?",
        (
            (state, revision if state == FileState.MISSING else 0, file_id)
            for file_id, state in states.items()
        ),
    )


def set_change_times(connection: Connection, change_times: Mapping[int, int]) -> None:
    connection.executemany(
        "UPDATE files SET changed = ? WHERE id = ?",
        ((change_time, file_id) for file_id, change_time in change_times.items()),
    )


def save_present_files(
    connection: Connection, files: Iterable[tuple[int | None, int, str, Fingerprint, int]]
) -> None:
    """Insert or update each (id or None, root id, name, fingerprint, revision)."""
    columns = "source, name, size, modified, changed, revision, state"
    connection.executemany(
        f"INSERT INTO files (id, {columns}) VALUES (?, ?, ?, ?, ?, ?, ?, 'present') "
        f"ON CONFLICT (id) DO UPDATE SET ({columns}) = "
        f"(excluded.{columns.replace(', ', ', excluded.')})",
        (
            (file_id, root_id, os.fsencode(name), *fingerprint, revision)
            for file_id, root_id, name, fingerprint, revision in files
        ),
    )


def set_content_metadata(
    connection: Connection, file_id: int, digest: bytes | None, tags: Tags
) -> None:
    connection.execute(
        "UPDATE files SET digest = ?, tags = ? WHERE id = ?",
        [digest, json.dumps(tags) if tags else None, file_id],
    )


def load_tags_and_states(connection: Connection) -> list[tuple[int, str, Tags]]:
    """Return (id, state, tags) in order of id, for the files that have tags or are offline."""
    rows = connection.execute(
        "SELECT id, state, coalesce(tags, '{}') FROM files "
        "WHERE state = 'offline' OR (state = 'present' AND tags IS NOT NULL) ORDER BY id"
    ).fetchall()
    all_tags = json.loads(f"[{','.join(row[2] for row in rows)}]")  # one call for all is faster
    return [(row[0], row[1], tags) for row, tags in zip(rows, all_tags, strict=True)]


def merge_successor(connection: Connection, predecessor_id: int, successor_id: int) -> None:
    """Give the record ``predecessor_id`` the location, content and analyses of its successor.

    The successor's own record stays, empty and missing, so that its id is never reused.
    """
    columns = "source, name, state, size, modified, changed, digest, tags"
    connection.execute(
        f"UPDATE files SET ({columns}, revision) = (SELECT {columns}, 0 FROM files WHERE id = ?) "
        "WHERE id = ?",
        [successor_id, predecessor_id],
    )
    connection.execute(
        "UPDATE files SET state = 'missing', digest = NULL, tags = NULL, revision = 0 WHERE id = ?",
        [successor_id],
    )
    connection.execute("DELETE FROM analyses WHERE file = ?", [predecessor_id])
    connection.execute(
        "UPDATE analyses SET file = ? WHERE file = ?", [predecessor_id, successor_id]
    )


def clear_revisions(connection: Connection, file_ids: Iterable[int]) -> None:
    connection.executemany(
        "UPDATE files SET revision = 0 WHERE id = ?", ([file_id] for file_id in file_ids)
    )
