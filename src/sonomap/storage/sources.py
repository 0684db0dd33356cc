"""What a project was built from: directories of audio, or table files."""

import json
import os
from dataclasses import dataclass
from typing import Any

from sonomap.storage.connection import Connection
from sonomap.storage.settings import JsonObject, Setting

_TABLE_SOURCE = Setting[JsonObject | None]("table", None)


@dataclass(frozen=True)
class AudioRoot:
    """A directory that the project scans."""

    id: int
    name: str
    path: str
    file_names: list[str] | None
    """The files to include, or None for the whole directory."""

    @property
    def given_paths(self) -> list[str]:
        """The directory, or else its files, as the user named them."""
        if self.file_names is None:
            return [self.path]
        return [os.path.join(self.path, name) for name in self.file_names]


@dataclass(frozen=True)
class TableSourceRecord:
    paths: list[str]
    """Empty for data that was in memory."""
    options: dict[str, Any]
    """The keywords of ``read_table``."""
    fingerprints: list[list[int]]
    row_count: int


def load_audio_roots(connection: Connection) -> list[AudioRoot]:
    rows = connection.execute(
        "SELECT id, name, path, only FROM sources WHERE path IS NOT NULL ORDER BY id"
    )
    return [
        AudioRoot(root_id, os.fsdecode(name), os.fsdecode(path), json.loads(file_names))
        for root_id, name, path, file_names in rows
    ]


def insert_audio_root(
    connection: Connection, name: str, path: str, file_names: list[str] | None
) -> None:
    connection.execute(
        "INSERT INTO sources (name, path, only) VALUES (?, ?, ?)",
        [os.fsencode(name), os.fsencode(path), json.dumps(file_names)],
    )


def set_file_names(connection: Connection, root: AudioRoot, file_names: list[str] | None) -> None:
    connection.execute(
        "UPDATE sources SET only = ? WHERE id = ?", [json.dumps(file_names), root.id]
    )


def load_previous_paths(connection: Connection, root: AudioRoot) -> list[str]:
    query = "SELECT previous_paths FROM sources WHERE id = ?"
    return json.loads(connection.execute(query, [root.id]).fetchone()[0])


def relocate_audio_root(connection: Connection, root: AudioRoot, path: str) -> None:
    previous_paths = sorted({*load_previous_paths(connection, root), root.path} - {path})
    connection.execute(
        "UPDATE sources SET path = ?, previous_paths = ? WHERE id = ?",
        [os.fsencode(path), json.dumps(previous_paths), root.id],
    )


def forget_audio_root(connection: Connection, root: AudioRoot) -> None:
    """Stop scanning a directory. Its files are kept as missing."""
    connection.execute("UPDATE sources SET name = NULL, path = NULL WHERE id = ?", [root.id])
    connection.execute(
        "UPDATE files SET state = 'missing', revision = 0 WHERE source = ?", [root.id]
    )


def load_table_source(connection: Connection) -> TableSourceRecord | None:
    record = _TABLE_SOURCE.load(connection)
    if record is None:
        return None
    options, fingerprints = record["stamp"]
    return TableSourceRecord(record["sources"], options, fingerprints, record["rows"])


def save_table_source(connection: Connection, source: TableSourceRecord) -> None:
    stamp = [source.options, source.fingerprints]
    _TABLE_SOURCE.save(
        connection, {"sources": source.paths, "stamp": stamp, "rows": source.row_count}
    )


def load_source_paths(connection: Connection) -> list[str]:
    """Return the paths of the directories, loose files or tables. It reads every format."""
    if table_source := load_table_source(connection):
        return table_source.paths
    return [path for root in load_audio_roots(connection) for path in root.given_paths]
