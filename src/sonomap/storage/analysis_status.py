"""Which files have been analyzed in a space, read without loading any vector or NumPy."""

import json
import os
import struct
from collections.abc import Collection
from typing import NamedTuple

from sonomap.storage import settings
from sonomap.storage.connection import Connection

SPAN_BYTES = 16


class PendingFile(NamedTuple):
    id: int
    root_id: int
    name: str
    size: int


def count_items(connection: Connection, space: str) -> tuple[int, int]:
    """Return the number of items, and how many of them are offline."""
    total_bytes, offline_bytes = connection.execute(
        "SELECT total(length(spans)), total(length(spans) * (state = 'offline')) "
        "FROM analyses JOIN files ON id = file WHERE space = ? AND state != 'missing'",
        [space],
    ).fetchone()
    return int(total_bytes) // SPAN_BYTES, int(offline_bytes) // SPAN_BYTES


def list_skipped(connection: Connection, space: str) -> list[tuple[str, str]]:
    """Return (item, reason) for each entry that could not be scanned or analyzed."""
    (has_several_roots,) = connection.execute("SELECT count(path) > 1 FROM sources").fetchone()
    rows = connection.execute(
        "SELECT sources.name, files.name, problem FROM analyses "
        "CROSS JOIN files ON files.id = file JOIN sources ON sources.id = source "
        "WHERE space = ? AND problem IS NOT NULL AND state != 'missing'",
        [space],
    )
    failures = [
        (os.fsdecode(root_name + b"/" + name if has_several_roots else name), reason)
        for root_name, name, reason in rows
    ]
    scan_problems = [(item, reason) for item, reason in settings.SCAN_PROBLEMS.load(connection)]
    return sorted(failures + scan_problems)


def load_item_spans(
    connection: Connection, space: str, file_ids: Collection[int]
) -> dict[int, set[tuple[int, int]]]:
    """Return (start, end) in milliseconds of each item of those ``file_ids`` that are mapped."""
    rows = connection.execute(
        "SELECT id, spans FROM files JOIN analyses ON file = id AND space = ? "
        "WHERE id IN (SELECT value FROM json_each(?)) AND state != 'missing' AND problem IS NULL",
        [space, json.dumps(list(file_ids))],
    )
    return {
        file_id: {
            (round(1000 * start), round(1000 * end))
            for start, end in struct.iter_unpack("dd", data)
        }
        for file_id, data in rows
    }


def load_pending_files(connection: Connection, space: str) -> list[PendingFile]:
    """Return the present files that lack an analysis in ``space``, or whose failure may pass."""
    condition = (
        "id IN (SELECT file FROM analyses WHERE space = :space AND retry AND problem IS NOT NULL)"
    )
    if not is_space_current(connection, space):
        condition += " OR NOT EXISTS (SELECT 1 FROM analyses WHERE file = id AND space = :space)"
    rows = connection.execute(
        f"SELECT id, source, name, size FROM files WHERE state = 'present' AND ({condition}) "
        "ORDER BY source, name",
        {"space": space},
    )
    return [PendingFile(row[0], row[1], os.fsdecode(row[2]), row[3]) for row in rows]


def is_space_current(connection: Connection, space: str) -> bool:
    """Return whether no file has arrived since every file was analyzed in ``space``."""
    return _get_setting(space).load(connection) == settings.ITEM_REVISION.load(connection)


def mark_space_current(connection: Connection, space: str) -> None:
    _get_setting(space).save(connection, settings.ITEM_REVISION.load(connection))


def _get_setting(space: str) -> settings.Setting[int | None]:
    return settings.Setting(f"analysed:{space}", None)
