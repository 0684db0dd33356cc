"""The list of a project's maps, read without loading any of them or NumPy."""

from typing import NamedTuple

from sonomap.storage.connection import Connection


class MapEntry(NamedTuple):
    item_revision: int
    """The revision of the items that the map was last brought up to."""
    is_frozen: bool
    """Whether it is a kept old map, to which new items are not added."""


def load_map_index(connection: Connection) -> dict[str, MapEntry]:
    """Return the maps by name, oldest first."""
    rows = connection.execute("SELECT name, revision, frozen FROM maps ORDER BY rowid")
    return {name: MapEntry(revision, bool(frozen)) for name, revision, frozen in rows}
