"""Labels and list entries whose item is not in the project at present."""

import os
from collections.abc import Collection
from typing import NamedTuple

from sonomap.storage import files, sources
from sonomap.storage.analysis_status import load_item_spans
from sonomap.storage.connection import Connection
from sonomap.storage.item_refs import WHOLE_ITEM, ItemRef

_ENTRIES = """
SELECT item_uid, start_ms, end_ms, 'label' AS kind, value FROM annotations
WHERE origin IN ('user', 'file') AND field = 'label' AND value != ''
UNION ALL SELECT item_uid, start_ms, end_ms, kind, name FROM list_entries
"""


class UnmatchedEntry(NamedTuple):
    item: str
    """The item's last name."""
    kind: str
    """"label", "playlist" or "collection"."""
    name: str
    """The label, or the name of the list."""


class AbsentItem(NamedTuple):
    name: str
    path: str | None


def list_unmatched(connection: Connection, space: str) -> list[UnmatchedEntry]:
    if sources.load_table_source(connection):
        query = f"SELECT * FROM ({_ENTRIES}) WHERE item_uid IN (SELECT item_uid FROM retired_rows)"
        rows = connection.execute(query).fetchall()
    else:
        rows = _select_unmatched_audio(connection, space)
    absent_items = describe_absent_items(connection, {row[0] for row in rows})
    return sorted(
        {
            UnmatchedEntry(
                absent_items[row[0]].name + ItemRef(*row[:3]).format_fragment(), *row[3:]
            )
            for row in rows
        }
    )


def _select_unmatched_audio(
    connection: Connection, space: str
) -> list[tuple[str, int, int, str, str]]:
    rows = connection.execute(
        f"SELECT * FROM ({_ENTRIES}) WHERE start_ms != {WHOLE_ITEM} OR NOT EXISTS ("
        "SELECT 1 FROM files JOIN analyses ON file = id AND space = ? "
        "WHERE id = CAST(item_uid AS INTEGER) AND state != 'missing' AND problem IS NULL)",
        [space],
    ).fetchall()
    spans = load_item_spans(connection, space, {int(row[0]) for row in rows})
    return [row for row in rows if row[1:3] not in spans.get(int(row[0]), ())]


def describe_absent_items(connection: Connection, uids: Collection[str]) -> dict[str, AbsentItem]:
    """Return the last name and path of each of ``uids``."""
    if sources.load_table_source(connection):
        names = dict(connection.execute("SELECT item_uid, name FROM retired_rows"))
        return {uid: AbsentItem(names.get(uid, "another row"), None) for uid in uids}
    roots = {root.id: root for root in sources.load_audio_roots(connection)}
    items = {}
    for file in files.load_files(connection, [int(uid) for uid in uids]):
        root = roots.get(file.root_id)
        prefix = f"{root.name}/" if root and len(roots) > 1 else ""
        path = os.path.join(root.path, *file.name.split("/")) if root else None
        items[str(file.id)] = AbsentItem(prefix + file.name, path)
    return items


def list_absent_names(connection: Connection) -> list[str]:
    """Return the names of the missing files and of the retired rows."""
    row_names = [name for (name,) in connection.execute("SELECT name FROM retired_rows")]
    return row_names + [file.name for file in files.load_missing_files(connection)]
