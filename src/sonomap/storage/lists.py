"""Playlists and collections."""

from collections.abc import Sequence

from sonomap.storage import settings
from sonomap.storage.connection import Connection
from sonomap.storage.item_refs import ItemRef

PLAYLIST = "playlist"
COLLECTION = "collection"


def load_lists(connection: Connection, kind: str) -> dict[str, list[ItemRef]]:
    """Return each list's entries in order, by name."""
    lists: dict[str, list[ItemRef]] = {}
    rows = connection.execute(
        "SELECT name, item_uid, start_ms, end_ms FROM list_entries WHERE kind = ? "
        "ORDER BY name, position",
        [kind],
    )
    for name, *ref in rows:
        lists.setdefault(name, []).append(ItemRef(*ref))
    return lists


def save_list(connection: Connection, kind: str, name: str, entries: Sequence[ItemRef]) -> None:
    """Replace a list's entries. A list with none is deleted."""
    connection.execute("DELETE FROM list_entries WHERE kind = ? AND name = ?", [kind, name])
    if entries:
        connection.execute("INSERT OR IGNORE INTO item_lists VALUES (?, ?, NULL)", [kind, name])
    else:
        connection.execute("DELETE FROM item_lists WHERE kind = ? AND name = ?", [kind, name])
    connection.executemany(
        "INSERT INTO list_entries VALUES (?, ?, ?, ?, ?, ?)",
        ((kind, name, position, *ref) for position, ref in enumerate(entries)),
    )
    settings.LIST_REVISION.increment(connection)
