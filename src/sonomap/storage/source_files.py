"""The files that a project reads. Every format is read as it is, without migrating."""

import json
import os
import sqlite3
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sonomap.errors import UnavailableError
from sonomap.storage.arrays import list_owners, load_arrays
from sonomap.storage.connection import Connection, begin_transaction
from sonomap.storage.label_source import load_label_source
from sonomap.storage.settings import Setting
from sonomap.storage.sources import TableSourceRecord, load_audio_roots, load_table_source

_IMPORT_TIMES = Setting[dict[str, int]]("imported_label_files", {})
_FORMAT1_LABEL_FILE = Setting[list[Any] | None]("label_file", None)


@dataclass(frozen=True)
class SourceFiles:
    table: TableSourceRecord | None
    audio_sources: list[str]
    """The scanned directories and loose files."""
    paths: list[str]
    """The label file, and the audio files that were asked for."""
    import_times: dict[str, int]
    """When each imported label file was last imported, in nanoseconds."""


def record_label_import(connection: Connection, path: str) -> None:
    _IMPORT_TIMES.save(connection, _IMPORT_TIMES.load(connection) | {path: time.time_ns()})


def load_source_files(
    database_path: Path, audio_sizes: Collection[int], *, include_recordings: bool
) -> SourceFiles:
    """List the sources. Scanned audio files are limited to those with a size in ``audio_sizes``.

    ``include_recordings`` adds every audio file that a table names.
    """
    try:
        with begin_transaction(database_path, write=False) as connection:
            roots = load_audio_roots(connection)
            paths = _load_label_files(connection) + _load_scanned_files(connection, audio_sizes)
            if include_recordings:
                paths += _load_recordings(connection)
            return SourceFiles(
                table=load_table_source(connection),
                audio_sources=[path for root in roots for path in root.given_paths],
                paths=paths,
                import_times=_IMPORT_TIMES.load(connection),
            )
    except sqlite3.DatabaseError as error:
        raise UnavailableError(f"{database_path} cannot be read ({error}): try again.") from None


def _load_label_files(connection: Connection) -> list[str]:
    if format1_record := _FORMAT1_LABEL_FILE.load(connection):
        return [format1_record[0]]
    source = load_label_source(connection)
    return [source.file.path] if source and source.file else []


def _load_scanned_files(connection: Connection, sizes: Collection[int]) -> list[str]:
    rows = connection.execute(
        "SELECT sources.path, files.name FROM files JOIN sources ON sources.id = files.source "
        "WHERE sources.path IS NOT NULL AND files.size IN (SELECT value FROM json_each(?))",
        [json.dumps(list(sizes))],
    )
    return [os.path.join(os.fsdecode(root), os.fsdecode(name)) for root, name in rows]


def _load_recordings(connection: Connection) -> list[str]:
    """Include the archived tables, whose maps still play."""
    paths: set[str] = set()
    for owner in ("table", *list_owners(connection, "archive:")):
        paths.update(load_arrays(connection, owner, "audio").get("audio", ()))
    return list(paths - {""})
