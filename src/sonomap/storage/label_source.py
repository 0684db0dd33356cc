"""Where the labels that are not the user's own come from."""

from dataclasses import dataclass

from sonomap.storage.connection import Connection
from sonomap.storage.settings import JsonObject, Setting

_LABEL_SOURCE = Setting[JsonObject | None]("label_source", None)


@dataclass(frozen=True)
class LabelFileState:
    """A label file, as of its last reading."""

    path: str
    fingerprint: list[int]
    """Size and modification time."""
    item_revision: int
    column_names: list[str]
    """Its columns other than the items and the labels."""


@dataclass(frozen=True)
class LabelSource:
    """A column or a file. With neither, there are no such labels."""

    column: str | None = None
    file: LabelFileState | None = None


def load_label_source(connection: Connection) -> LabelSource | None:
    """Return None if the user has never chosen one."""
    record = _LABEL_SOURCE.load(connection)
    if record is None:
        return None
    if (file := record["file"]) is None:
        return LabelSource(column=record["column"])
    state = LabelFileState(file["path"], file["stamp"], file["revision"], file["columns"])
    return LabelSource(file=state)


def save_label_source(connection: Connection, source: LabelSource) -> None:
    file = source.file and {
        "path": source.file.path,
        "stamp": source.file.fingerprint,
        "revision": source.file.item_revision,
        "columns": source.file.column_names,
    }
    _LABEL_SOURCE.save(connection, {"column": source.column, "file": file})
