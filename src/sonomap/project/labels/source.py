"""Taking labels from folders, a column, a tag or a file: the option ``labels``."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from sonomap.errors import NotFoundError, Parameter
from sonomap.paths import resolve_path
from sonomap.paths.placeholders import is_placeholder
from sonomap.project.items import ItemCollection
from sonomap.storage import annotations, settings
from sonomap.storage.annotations import LABEL_FIELD, Origin
from sonomap.storage.connection import Connection
from sonomap.storage.item_refs import ItemRef
from sonomap.storage.label_source import (
    LabelFileState,
    LabelSource,
    load_label_source,
    save_label_source,
)
from sonomap.storage.store import Store
lazy from sonomap.project.labels.files import read_label_rows
lazy from sonomap.project.query.item_resolver import ItemResolver


class _FileAnnotations(NamedTuple):
    labels: dict[ItemRef, str]
    columns: dict[str, dict[ItemRef, str]]
    row_numbers: dict[ItemRef, str]
    """Where the file names rows by number, the number that it gives each."""


def find_stale_label_file(connection: Connection) -> str | None:
    """Return the label file's path, if it or the items have changed since it was read."""
    source = load_label_source(connection)
    file = source.file if source else None
    if file is None or not os.path.isfile(file.path) or is_placeholder(file.path):
        return None
    is_current = file.item_revision == settings.ITEM_REVISION.load(connection)
    return None if is_current and file.fingerprint == _get_fingerprint(file.path) else file.path


def set_label_source(store: Store, name: str, items: ItemCollection) -> None:
    """Take labels from ``name``: "folders", a column, a tag, the path of a file, or "none"."""
    metadata = items.dataset.metadata
    column = "folder" if name == "folders" and "folders" not in metadata else name
    if column in metadata or name == "none":
        source = LabelSource(column if column in metadata else None)
        _save_label_source(store, source, _FileAnnotations({}, {}, {}))
        return
    path = resolve_path(name)
    if not os.path.isfile(path):
        raise NotFoundError(
            t"{Parameter('labels', name)} is neither a file nor one of: {', '.join(metadata)}."
        )
    fingerprint = _get_fingerprint(path)
    values = _read_label_file(store, path, fingerprint, items)
    state = LabelFileState(path, fingerprint, items.revision, list(values.columns))
    _save_label_source(store, LabelSource(file=state), values)


def _read_label_file(
    store: Store, path: str, fingerprint: list[int], items: ItemCollection
) -> _FileAnnotations:
    """Read the file, keeping each label on the item that it was first given to.

    The file may be older than the items' names: a table may have been sorted since, or a sound
    renamed.
    """
    with store.begin_read() as connection:
        source = load_label_source(connection)
        old_file = source.file if source and source.file and source.file.path == path else None
        old = _load_annotations(connection, old_file)
    is_unchanged = old_file is not None and old_file.fingerprint == fingerprint
    has_row_numbers = items.has_row_numbers()
    if is_unchanged and (has_row_numbers or old.row_numbers):
        return old

    entries = read_label_rows(path, ItemResolver(items), requires_match=not is_unchanged)
    refs = {name: list(map(items.get_ref, rows)) for name, rows in entries.rows.items()}
    if old.row_numbers:
        old_refs = {number: [ref] for ref, number in old.row_numbers.items()}
        if _count_kept(entries.labels, old_refs, old) > _count_kept(entries.labels, refs, old):
            # An edit of the old file. A number that it adds is valid only if no row has moved.
            has_moved = any(refs.get(number) != old_refs[number] for number in old_refs)
            refs = old_refs if has_moved else refs

    def key_by_ref(values: Mapping[str, str]) -> dict[ItemRef, str]:
        return {ref: value for name, value in values.items() for ref in refs.get(name, ())}

    new = _FileAnnotations(
        labels=key_by_ref(entries.labels),
        columns={column: key_by_ref(values) for column, values in entries.columns.items()},
        row_numbers=key_by_ref({name: name for name in refs}) if has_row_numbers else {},
    )
    if is_unchanged:
        new.labels.update(_select_applicable(old.labels, items))
        for column, values in new.columns.items():
            values.update(_select_applicable(old.columns.get(column, {}), items))
    return new


def _select_applicable(values: Mapping[ItemRef, str], items: ItemCollection) -> dict[ItemRef, str]:
    """Drop the slices of another slicing, whose files the label file has just labeled again."""
    return {
        ref: value
        for ref, value in values.items()
        if items.find_rows(ref) or not items.find_rows(ref.without_span())
    }


def _count_kept(
    labels: Mapping[str, str], refs: Mapping[str, list[ItemRef]], old: _FileAnnotations
) -> int:
    """Count the items that would keep their label if the file's names stood for ``refs``."""
    return sum(
        old.labels.get(ref) == label for name, label in labels.items() for ref in refs.get(name, ())
    )


def _load_annotations(connection: Connection, file: LabelFileState | None) -> _FileAnnotations:
    if file is None:
        return _FileAnnotations({}, {}, {})
    return _FileAnnotations(
        labels=annotations.load_annotations(connection, Origin.LABEL_FILE),
        columns={
            name: annotations.load_annotations(connection, Origin.LABEL_FILE_COLUMN, name)
            for name in file.column_names
        },
        row_numbers=annotations.load_annotations(connection, Origin.LABEL_FILE_ROW),
    )


def _save_label_source(store: Store, source: LabelSource, values: _FileAnnotations) -> None:
    with store.begin_write() as connection:
        annotations.delete_label_file_annotations(connection)
        annotations.insert_annotations(connection, Origin.LABEL_FILE, values.labels, LABEL_FIELD)
        annotations.insert_annotations(connection, Origin.LABEL_FILE_ROW, values.row_numbers)
        for name, column in values.columns.items():
            annotations.insert_annotations(connection, Origin.LABEL_FILE_COLUMN, column, name)
        save_label_source(connection, source)
        settings.LABEL_REVISION.increment(connection)


def _get_fingerprint(path: str) -> list[int]:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns]
