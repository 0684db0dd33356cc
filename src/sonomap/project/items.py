"""A project's items at one revision, and the references under which they are stored."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column, Dataset
from sonomap.hashing import hash_rows
from sonomap.map_config import MapConfig
from sonomap.project.sources import AUDIO_SOURCE, get_source
from sonomap.project.sources.protocol import Source
from sonomap.storage import settings
from sonomap.storage.connection import Connection
from sonomap.storage.item_refs import ItemRef

# A reference rounds its start to the nearest millisecond.
_MAX_ROUNDING_ERROR_MS = 0.51


@dataclass(frozen=True)
class ItemCollection:
    """A ``Dataset`` with the stored identity of each row. The fields follow ``SourceItems``."""

    source: Source
    project_uid: str
    space: str
    revision: int
    dataset: Dataset
    uids: NDArray[Any]
    spans: NDArray[np.float64] | None = None
    stored_keys: NDArray[np.uint64] | None = None
    base: ItemCollection | None = None
    """For the activations of a layer, the items with their measured features."""
    transform: Callable[[NDArray[Any]], NDArray[Any]] = np.asarray
    """Turns measured feature vectors into rows of ``dataset``."""

    @classmethod
    def load(
        cls, connection: Connection, config: MapConfig, archive_revision: int | None = None
    ) -> Self:
        """Load the current items, or the table that was archived at ``archive_revision``."""
        source = get_source(config)
        project_uid = settings.PROJECT_UID.load(connection)
        revision = archive_revision or settings.ITEM_REVISION.load(connection)
        source_items = source.load_items(connection, config, archive_revision)
        return cls(source, project_uid, config.space, revision, *source_items)

    @property
    def measured(self) -> ItemCollection:
        """These items with their measured features, rather than a layer's activations."""
        return self.base or self

    @property
    def is_audio(self) -> bool:
        return self.source is AUDIO_SOURCE

    @property
    def is_sliced(self) -> bool:
        return self.spans is not None

    @property
    def schema_hash(self) -> str:
        return self.dataset.compute_schema_hash()

    @cached_property
    def keys(self) -> NDArray[np.uint64]:
        """Each item's key on maps: a hash of its vector, which survives a move or a new tag."""
        if self.base:
            return self.base.keys
        return hash_rows(self.dataset.matrix) if self.stored_keys is None else self.stored_keys

    def get_descriptor(self, name: str) -> Column:
        """Return a measurement of each sound, such as "seconds", or NaN where there is none."""
        return self.source.get_descriptor(self.dataset, name)

    def has_row_numbers(self) -> bool:
        """Return whether the items are named by consecutive numbers, which may be positions."""
        if self.source.has_path_names or not all(map(str.isdecimal, self.dataset.ids)):
            return False
        numbers = list(map(int, self.dataset.ids))
        return max(numbers) - min(numbers) == len(numbers) - 1

    def get_ref(self, row: int) -> ItemRef:
        """Return what a label or a list entry of ``row`` is stored under."""
        if self.spans is None:
            return ItemRef(str(self.uids[row]))
        start, end = self.spans[row].tolist()
        return ItemRef(str(self.uids[row]), round(1000 * start), round(1000 * end))

    def find_rows(self, ref: ItemRef) -> range:
        """Return the row that ``ref`` names, all the slices of a whole file, or nothing."""
        rows = self._rows_by_uid.get(ref.uid, range(0))
        if not ref.is_span:
            return rows
        if self.spans is None:
            return range(0)
        starts = self.spans[rows.start : rows.stop, 0]
        earliest_start = (ref.start_ms - _MAX_ROUNDING_ERROR_MS) / 1000
        row = rows.start + int(starts.searchsorted(earliest_start))
        return range(row, row + 1) if row in rows and self.get_ref(row) == ref else range(0)

    def find_row(self, ref: ItemRef) -> int | None:
        """Return the row that is exactly ``ref``."""
        rows = self.find_rows(ref)
        return rows.start if rows and ref.is_span == self.is_sliced else None

    def verify_refs(self, connection: Connection, refs: Iterable[ItemRef]) -> None:
        """Raise an error if any of ``refs`` has left the project for good since it was loaded."""
        if self.revision != settings.ITEM_REVISION.load(connection):
            self.source.verify_uids(connection, {ref.uid for ref in refs})

    @cached_property
    def _rows_by_uid(self) -> dict[str, range]:
        if not len(self.uids):
            return {}
        starts = np.flatnonzero(np.append(True, self.uids[1:] != self.uids[:-1]))
        row_ranges = starmap(range, pairwise([*starts.tolist(), len(self.uids)]))
        return dict(zip(map(str, self.uids[starts].tolist()), row_ranges, strict=True))
