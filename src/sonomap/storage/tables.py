"""A project's own copies of its table: the current one, archived ones, and retired rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Clip, Column, Dataset, SkippedItem, create_text_column
from sonomap.storage import settings
from sonomap.storage.arrays import (
    delete_arrays,
    list_owners,
    load_arrays,
    rename_owner,
    save_arrays,
)
from sonomap.storage.connection import Connection
from sonomap.storage.scaling_plans import deserialize_plan, serialize_plan

_CURRENT = "table"
_ARCHIVE_PREFIX = "archive:"
_EXCERPT_PREFIX = "excerpt:"
_COLUMN_PREFIX = "column:"


@dataclass(frozen=True)
class StoredTable:
    dataset: Dataset
    uids: Column
    """Each row's ``ItemRef.uid``."""
    keys: NDArray[np.uint64]
    """The hash of each row's features, by which maps know it. Rounding does not change it."""

    def select_rows(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(self.dataset.select_rows(rows), self.uids[rows], self.keys[rows])


def load_table(connection: Connection) -> StoredTable:
    return _load(connection, _CURRENT)


def load_known_uids(connection: Connection) -> set[str]:
    """Return the uids of the current rows and of the retired ones."""
    retired_uids = {uid for (uid,) in connection.execute("SELECT item_uid FROM retired_rows")}
    return retired_uids.union(load_arrays(connection, _CURRENT, "anchors")["anchors"])


def save_table(connection: Connection, table: StoredTable) -> None:
    _save(connection, _CURRENT, table)
    settings.SCAN_PROBLEMS.save(connection, list(map(list, table.dataset.skipped)))


def archive_table(connection: Connection) -> None:
    """Set the current table aside, for the maps that were made from it."""
    owner = f"{_ARCHIVE_PREFIX}{settings.ITEM_REVISION.load(connection)}"
    rename_owner(connection, _CURRENT, owner)
    _get_header_setting(owner).save(connection, _get_header_setting(_CURRENT).load(connection))


def find_archive(connection: Connection, item_revision: int) -> int | None:
    """Return the revision of the first table that was archived at or after ``item_revision``."""
    revisions = _list_numbers(connection, _ARCHIVE_PREFIX)
    return next((revision for revision in revisions if revision >= item_revision), None)


def load_archive(connection: Connection, revision: int) -> StoredTable:
    return _load(connection, f"{_ARCHIVE_PREFIX}{revision}")


def load_excerpts(connection: Connection) -> dict[int, StoredTable]:
    """Return the retired rows, newest first, grouped by the revision at which they left."""
    revisions = reversed(_list_numbers(connection, _EXCERPT_PREFIX))
    return {revision: _load(connection, f"{_EXCERPT_PREFIX}{revision}") for revision in revisions}


def save_excerpt(connection: Connection, revision: int, excerpt: StoredTable) -> None:
    """Replace the rows that left at ``revision``. An empty excerpt is deleted."""
    owner = f"{_EXCERPT_PREFIX}{revision}"
    connection.execute("DELETE FROM retired_rows WHERE excerpt = ?", [revision])
    if not len(excerpt.dataset):
        delete_arrays(connection, owner)
        _get_header_setting(owner).delete(connection)
        return
    _save(connection, owner, excerpt)
    connection.executemany(
        "INSERT INTO retired_rows VALUES (?, ?, ?)",
        (
            (uid, name, revision)
            for uid, name in zip(excerpt.uids, excerpt.dataset.ids, strict=True)
        ),
    )


def _list_numbers(connection: Connection, prefix: str) -> list[int]:
    return sorted(int(owner.removeprefix(prefix)) for owner in list_owners(connection, prefix))


def _get_header_setting(owner: str) -> settings.Setting[settings.JsonObject]:
    return settings.Setting(f"header:{owner}", {})


def _save(connection: Connection, owner: str, table: StoredTable) -> None:
    dataset = table.dataset
    arrays = {
        "matrix": dataset.matrix,
        "ids": create_text_column(dataset.ids),
        "anchors": table.uids,
        "keys": table.keys,
    }
    arrays |= {_COLUMN_PREFIX + name: column for name, column in dataset.metadata.items()}
    if dataset.filled_cells is not None:
        arrays["filled"] = dataset.filled_cells
    if dataset.clips:
        spans = [(clip.start, clip.end) if clip else (0, None) for clip in dataset.clips]
        arrays["audio"] = create_text_column([clip.path if clip else "" for clip in dataset.clips])
        arrays["spans"] = np.array(spans, float)
    save_arrays(connection, owner, arrays)
    header = {
        "columns": dataset.columns,
        "metadata": list(dataset.metadata),
        "id_column": dataset.id_column,
        "plan": serialize_plan(dataset.plan),
        "image": dataset.image_shape,
    }
    _get_header_setting(owner).save(connection, header)


def _load(connection: Connection, owner: str) -> StoredTable:
    header = _get_header_setting(owner).load(connection)
    arrays = load_arrays(connection, owner)
    clips = None
    if "audio" in arrays:
        clips = [
            Clip(path, start, end if end > 0 else None) if path else None
            for path, (start, end) in zip(arrays["audio"], arrays["spans"].tolist(), strict=True)
        ]
    problems = settings.SCAN_PROBLEMS.load(connection) if owner == _CURRENT else []
    dataset = Dataset(
        ids=arrays["ids"].tolist(),
        matrix=arrays["matrix"],
        columns=header["columns"],
        metadata={name: arrays[_COLUMN_PREFIX + name] for name in header["metadata"]},
        skipped=[SkippedItem(*problem) for problem in problems],
        plan=deserialize_plan(header["plan"]),
        clips=clips,
        image_shape=header["image"] and tuple(header["image"]),
        id_column=header["id_column"],
        filled_cells=arrays.get("filled"),
    )
    return StoredTable(dataset, arrays["anchors"], arrays["keys"])
