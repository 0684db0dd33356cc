"""The map snapshots that pages are showing."""

import threading
from itertools import count

lazy from sonomap.project import MapExplorer

# Views of the same items share most of their memory, so item sets have the tighter limit.
_MAX_ITEM_SETS = 4
_MAX_VIEWS = 24


class ViewRegistry:
    """Gives each snapshot an id, under which its rows keep their meaning during a build."""

    def __init__(self) -> None:
        self._explorers: dict[int, MapExplorer] = {}  # least recently registered first
        self._view_ids = count(1)
        self._lock = threading.Lock()

    def register(self, explorer: MapExplorer) -> int:
        """Return the id of the explorer's snapshot, and evict the oldest views over the limits."""
        with self._lock:
            view_id = self._find_id(explorer) or next(self._view_ids)
            self._explorers.pop(view_id, None)
            self._explorers[view_id] = explorer
            while self._is_over_limit():
                del self._explorers[next(iter(self._explorers))]
            return view_id

    def find(self, view_id: int) -> MapExplorer | None:
        with self._lock:
            return self._explorers.get(view_id)

    def _find_id(self, explorer: MapExplorer) -> int | None:
        for view_id, registered in self._explorers.items():
            if registered.snapshot is explorer.snapshot:
                return view_id
        return None

    def _is_over_limit(self) -> bool:
        item_sets = {explorer.memory_key for explorer in self._explorers.values()}
        return len(item_sets) > _MAX_ITEM_SETS or len(self._explorers) > _MAX_VIEWS
