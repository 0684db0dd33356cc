"""One map with its items, as they stood at one revision."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from threading import RLock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Dataset, Floats
from sonomap.map_config import MapConfig
from sonomap.project.items import ItemCollection
from sonomap.storage.maps import StoredMap
lazy from sonomap.neighbors.query import QueryIndex
lazy from sonomap.project.query.item_resolver import ItemResolver


class _CacheEntry(NamedTuple):
    version: object
    value: Any


@dataclass(frozen=True, repr=False)
class MapSnapshot:
    """A map, which later builds do not change. Row i of each array belongs to ``ids[i]``."""

    name: str
    items: ItemCollection
    stored_map: StoredMap
    _cache: dict[Hashable, _CacheEntry] = field(default_factory=dict)
    _locks: dict[Hashable, RLock] = field(default_factory=dict)

    def get_or_compute[T](
        self, key: Hashable, compute: Callable[[], T], version: object = None
    ) -> T:
        """Return ``compute()``, cached under ``key`` for as long as ``version`` stays the same."""
        with self._locks.setdefault(key, RLock()):
            entry = self._cache.get(key)
            if entry is None or entry.version != version:
                entry = self._cache[key] = _CacheEntry(version, compute())
            return entry.value

    @property
    def config(self) -> MapConfig:
        return self.stored_map.config

    @property
    def dataset(self) -> Dataset:
        """The unscaled features, with the names and metadata of the items."""
        return self.items.dataset

    @property
    def ids(self) -> list[str]:
        """The names of the items."""
        return self.items.dataset.ids

    @cached_property
    def xy(self) -> Floats:
        """(items, 2) positions, with NaN for an item that is newer than the map."""
        return self.stored_map.get_positions(self.items.keys)

    @cached_property
    def features(self) -> Floats:
        """(items, columns) vectors as distances use them, in the map's fixed scaling."""
        return self.stored_map.scaling.apply(self.dataset.matrix)

    @cached_property
    def index(self) -> QueryIndex:
        return QueryIndex(self.features)

    @cached_property
    def resolver(self) -> ItemResolver:
        return ItemResolver(self.items)

    def find_placed_rows(self) -> NDArray[np.intp]:
        """Return the rows that have a position."""
        return np.flatnonzero(np.isfinite(self.xy[:, 0]))

    def __repr__(self) -> str:
        return f"<Map {self.name}: {len(self.ids):,} items>"
