"""What differs between a project of audio files and a project of table rows."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column, Dataset
from sonomap.map_config import MapConfig
from sonomap.storage.connection import Connection
from sonomap.storage.store import Store
lazy from sonomap.build_options import BuildOptions, Scope
lazy from sonomap.project.sources.inputs import BuildInputs


class Relation(Enum):
    """What a file or a directory is to one that a project knows."""

    UNRELATED = auto()
    COPY = auto()
    """The same bytes in other files: a backup, or a move to another drive."""
    RENAMED = auto()


class SourceItems(NamedTuple):
    dataset: Dataset
    uids: NDArray[Any]
    """(items,) The stable identity of each item's file or row."""
    spans: NDArray[np.float64] | None = None
    """(items, 2) seconds, where the items are slices."""
    stored_keys: NDArray[np.uint64] | None = None
    """(items,) The keys on maps, unless they are the hashes of the current vectors."""


class Source(Protocol):
    """One kind of source. It has no state: a project's own is in its ``Store``."""

    noun: str
    """What messages call it, such as "a table"."""
    option_scope: Scope
    """The build options that apply to this kind alone."""
    has_path_names: bool
    """Whether item names are relative paths with forward slashes."""
    generated_columns: Sequence[str]
    """The metadata columns that sonomap computes. Any others come from the user's files."""
    duplicate_fraction: float
    """Items that are closer than this fraction of the typical distance are duplicates."""
    filter_tolerance: float
    """A filter's single number matches the values within this fraction of it."""

    def is_stored(self, connection: Connection) -> bool:
        """Return whether the project holds this kind of source."""

    def load_initial_config(self, connection: Connection) -> MapConfig | None:
        """Return the configuration of a first build that has begun to store items, if any."""

    def create_default_config(self) -> MapConfig:
        """Return the configuration of a new project."""

    def compare_paths(self, connection: Connection, paths: Sequence[str]) -> Relation:
        """Return what ``paths`` are to the project's own, which cannot be reached."""

    def update_items(
        self, store: Store, inputs: BuildInputs, config: MapConfig, options: BuildOptions
    ) -> int:
        """Store what is new or changed. Return the number of files or rows that were read."""

    def load_items(
        self, connection: Connection, config: MapConfig, archive_revision: int | None
    ) -> SourceItems:
        """Load the current items, or those that were archived at ``archive_revision``."""

    def verify_uids(self, connection: Connection, uids: set[str]) -> None:
        """Raise an error unless labels and list entries can still be attached to ``uids``."""

    def get_descriptor(self, dataset: Dataset, name: str) -> Column:
        """Return a measurement of each sound, such as "seconds", or NaN where there is none."""

    def find_offline_items(self, dataset: Dataset) -> NDArray[np.bool_]:
        """Return a mask of the items whose files cannot be reached."""

    def find_label_column(self, dataset: Dataset) -> str | None:
        """Return the metadata column that holds labels, unless the user chooses another."""
