"""Loading maps and labels, which are cached until the project's revision changes."""

import threading
from typing import NamedTuple

from sonomap.errors import NotFoundError, Operation, UsageError
from sonomap.map_config import MapConfig
from sonomap.project.items import ItemCollection
from sonomap.project.layer_items import load_layer_items
from sonomap.project.snapshot import MapSnapshot
from sonomap.storage import settings, tables
from sonomap.storage.connection import Connection
from sonomap.storage.map_index import load_map_index
from sonomap.storage.maps import load_map
from sonomap.storage.store import Store
lazy from sonomap.project.labels.columns import LabelColumns, load_label_columns


class _CachedLabels(NamedTuple):
    items: ItemCollection
    revision: int
    columns: LabelColumns


class SnapshotCache:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._lock = threading.RLock()
        self._item_state: tuple[str, int] | None = None
        self._map_revision: int | None = None
        self._snapshots: dict[str, MapSnapshot] = {}
        self._item_collections: dict[str, ItemCollection] = {}
        self._labels: _CachedLabels | None = None

    def get_snapshot(self, name: str | None = None) -> MapSnapshot:
        """Return the named map, or the one last built."""
        with self._lock, self.store.begin_read() as connection:
            current_map, project_uid, item_revision, map_revision = settings.load_settings(
                connection,
                settings.CURRENT_MAP,
                settings.PROJECT_UID,
                settings.ITEM_REVISION,
                settings.MAP_REVISION,
            )
            name = name or current_map
            if not name:
                raise NotFoundError(
                    t"The project in {self.store.directory} has no map yet: run "
                    t"{Operation('build')} to finish it."
                )
            self._discard_stale_entries((project_uid, item_revision), map_revision)
            if name not in self._snapshots:
                self._snapshots[name] = self._load_snapshot(connection, name)
            return self._snapshots[name]

    def get_labels(self, snapshot: MapSnapshot) -> LabelColumns:
        """Return the current labels and predictions of the items of ``snapshot``."""
        items = snapshot.items.measured
        with self._lock, self.store.begin_read(items.project_uid) as connection:
            revision = settings.LABEL_REVISION.load(connection)
            cached = self._labels
            if cached is None or cached.items is not items or cached.revision != revision:
                cached = _CachedLabels(items, revision, load_label_columns(connection, items))
                self._labels = cached
            return cached.columns

    def _discard_stale_entries(self, item_state: tuple[str, int], map_revision: int) -> None:
        if item_state != self._item_state:
            self._item_collections = {}
        if item_state != self._item_state or map_revision != self._map_revision:
            self._snapshots = {}
        self._item_state = item_state
        self._map_revision = map_revision

    def _load_snapshot(self, connection: Connection, name: str) -> MapSnapshot:
        stored_map = load_map(connection, name)
        items = self._get_items(connection, name, stored_map.config)
        items = load_layer_items(connection, items, stored_map.config)
        if items.schema_hash != stored_map.schema_hash:
            raise UsageError(
                f"{name} was made from other columns than the project now has: choose another map."
            )
        return MapSnapshot(name, items, stored_map)

    def _get_items(self, connection: Connection, name: str, config: MapConfig) -> ItemCollection:
        """Return the current items, or the archived table if the map predates its replacement."""
        item_revision = load_map_index(connection)[name].item_revision
        archive_revision = tables.find_archive(connection, item_revision)
        key = config.space if archive_revision is None else f"@{archive_revision}"
        if key not in self._item_collections:
            self._item_collections[key] = ItemCollection.load(connection, config, archive_revision)
        return self._item_collections[key]
