"""A project's state in a few numbers, read without loading its items."""

import os
from typing import Any

from sonomap.storage import analysis_status, settings
from sonomap.storage.map_index import load_map_index
from sonomap.storage.sources import load_audio_roots, load_table_source
from sonomap.storage.store import Store
lazy from sonomap.storage.unmatched import list_unmatched


def load_title(store: Store) -> str:
    """Return the names of the sources, without their directories."""
    with store.begin_read() as connection:
        table_source = load_table_source(connection)
        root_names = [root.name for root in load_audio_roots(connection)]
    names = map(os.path.basename, table_source.paths) if table_source else root_names
    return ", ".join(names) or "Table"


def load_status(store: Store) -> dict[str, Any]:
    """Return the summary that ``sonomap status --json`` prints."""
    with store.begin_read() as connection:
        space = settings.CURRENT_SPACE.load(connection)
        table_source = load_table_source(connection)
        item_count, offline_count = analysis_status.count_items(connection, space)
        root_paths = [root.path for root in load_audio_roots(connection)]
        return {
            "project": str(store.directory),
            "sources": table_source.paths if table_source else root_paths,
            "items": table_source.row_count if table_source else item_count,
            "offline": offline_count,
            "analysed_last_run": settings.LAST_ANALYZED_COUNT.load(connection),
            "maps": list(load_map_index(connection)),
            "map": settings.CURRENT_MAP.load(connection),
            "skipped": [
                {"item": item, "reason": reason}
                for item, reason in analysis_status.list_skipped(connection, space)
            ],
            "unmatched": [
                {"item": entry.item, "kind": entry.kind, "name": entry.name}
                for entry in list_unmatched(connection, space)
            ],
        }
