"""Stored maps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats, create_text_column
from sonomap.errors import NotFoundError
from sonomap.hashing import search_hashes
from sonomap.map_config import MapConfig
from sonomap.scaling import Scaling
from sonomap.storage import settings
from sonomap.storage.arrays import Arrays, delete_arrays, list_owners, load_arrays, save_arrays
from sonomap.storage.connection import Connection
from sonomap.storage.map_configs import load_map_configs, serialize_map_config

_MODEL_PREFIX = "model:"


@dataclass(frozen=True)
class StoredMap:
    """Positions by the keys of items' vectors. Items that have left keep theirs."""

    config: MapConfig
    scaling: Scaling
    keys: NDArray[np.uint64]
    xy: Floats
    is_fitted: NDArray[np.bool_]
    """False for the items that were placed afterwards."""
    model: Mapping[str, NDArray[Any]]
    alignment: NDArray[np.float64]
    """(3, 2) The rotation and translation that aligned the layout to the previous one."""
    schema_hash: str
    """``Dataset.compute_schema_hash`` of the features that it was fitted to."""
    source_labels: NDArray[np.uint64] | None = None
    """For a supervised map, (items, 2): each key, and a hash of its label in the label source."""

    @classmethod
    def create(
        cls,
        config: MapConfig,
        scaling: Scaling,
        keys: NDArray[np.uint64],
        positions: Floats,
        schema_hash: str,
        *,
        model: Mapping[str, NDArray[Any]] = frozendict(),
        alignment: NDArray[np.float64] | None = None,
    ) -> Self:
        """Create a map in which every item is fitted. ``keys`` may be unsorted and repeated."""
        alignment = np.eye(3, 2) if alignment is None else alignment
        is_fitted = np.ones(len(keys), bool)
        stored_map = cls(config, scaling, keys, positions, is_fitted, model, alignment, schema_hash)
        return stored_map._sort_by_key()

    def add_entries(self, keys: NDArray[np.uint64], positions: Floats) -> Self:
        """Return a copy with more items, which were placed rather than fitted."""
        return replace(
            self,
            keys=np.concatenate([self.keys, keys]),
            xy=np.vstack([self.xy, positions]),
            is_fitted=np.concatenate([self.is_fitted, np.zeros(len(keys), bool)]),
        )._sort_by_key()

    def find_entries(self, keys: NDArray[np.uint64]) -> NDArray[np.intp]:
        """Return the index of each key's entry, or -1."""
        return search_hashes(self.keys, keys)

    def get_positions(self, keys: NDArray[np.uint64]) -> Floats:
        """Return (keys, 2) positions, with NaN for an item that is not on the map."""
        return np.vstack([self.xy, np.full((1, 2), np.nan, np.float32)])[self.find_entries(keys)]

    def compute_stamp(self, item_revision: int) -> NDArray[np.float64]:
        """Return what the scaled features of this map depend on."""
        return np.append(self.scaling.factor, item_revision)

    def _sort_by_key(self) -> Self:
        keys, unique_indices = np.unique(self.keys, return_index=True)
        return replace(
            self, keys=keys, xy=self.xy[unique_indices], is_fitted=self.is_fitted[unique_indices]
        )


def load_map(connection: Connection, name: str) -> StoredMap:
    configs = load_map_configs(connection)
    if name not in configs:
        raise NotFoundError(f"There is no map named {name!r}: choose from {', '.join(configs)}.")
    arrays = load_arrays(connection, f"map:{name}")
    return StoredMap(
        config=configs[name],
        scaling=Scaling(arrays["centre"], arrays["factor"]),
        keys=arrays["keys"],
        xy=arrays["xy"],
        is_fitted=arrays["laid_out"],
        model={
            array_name.removeprefix(_MODEL_PREFIX): array
            for array_name, array in arrays.items()
            if array_name.startswith(_MODEL_PREFIX)
        },
        alignment=arrays["motion"],
        schema_hash=arrays["form"][0],
        source_labels=arrays.get("source_labels"),
    )


def save_map(
    connection: Connection,
    name: str,
    stored_map: StoredMap,
    item_revision: int,
    *,
    is_frozen: bool = False,
) -> None:
    connection.execute(
        "INSERT INTO maps VALUES (?, ?, ?, ?) ON CONFLICT (name) "
        "DO UPDATE SET (recipe, revision) = (excluded.recipe, excluded.revision)",
        [name, serialize_map_config(stored_map.config), item_revision, is_frozen],
    )
    arrays: Arrays = {
        "keys": stored_map.keys,
        "xy": stored_map.xy,
        "laid_out": stored_map.is_fitted,
        "motion": stored_map.alignment,
        "form": create_text_column([stored_map.schema_hash]),
        "centre": stored_map.scaling.center,
        "factor": stored_map.scaling.factor,
    }
    arrays |= {_MODEL_PREFIX + array_name: array for array_name, array in stored_map.model.items()}
    if stored_map.source_labels is not None:
        arrays["source_labels"] = stored_map.source_labels
    save_arrays(connection, f"map:{name}", arrays)
    settings.MAP_REVISION.increment(connection)


def delete_map(connection: Connection, name: str) -> None:
    connection.execute("DELETE FROM maps WHERE name = ?", [name])
    for owner in [f"map:{name}", *list_owners(connection, f"derived:{name}:")]:
        delete_arrays(connection, owner)
    settings.MAP_REVISION.increment(connection)
