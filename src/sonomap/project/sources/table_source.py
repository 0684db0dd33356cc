"""Table files, or a table in memory, as a ``Source``."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sonomap.build_options import BuildOptions, Scope, select_options
from sonomap.dataset import Column, Dataset
from sonomap.errors import UsageError
from sonomap.map_config import MapConfig
from sonomap.paths import is_unreachable
from sonomap.project.sources.protocol import Relation, Source, SourceItems
from sonomap.runtime.execution import override_execution
from sonomap.runtime.reporter import SilentReporter
from sonomap.storage.connection import Connection
from sonomap.storage.sources import load_table_source
from sonomap.storage.store import Store
lazy from sonomap.project.sources.inputs import BuildInputs
lazy from sonomap.project.sources.table_update import update_table
lazy from sonomap.storage import tables
lazy from sonomap.storage.item_refs import load_referenced_uids
lazy from sonomap.tables.matching.matcher import measure_shared_fraction
lazy from sonomap.tables.read import read_table
lazy from sonomap.tables.roles import find_label_column

_MIN_SHARED_FRACTION = 0.5


class TableSource(Source):
    noun = "a table"
    option_scope = Scope.TABLE
    has_path_names = False
    generated_columns = ()
    duplicate_fraction = 0.0  # distinct rows of few columns can be arbitrarily close
    filter_tolerance = 0.0

    def is_stored(self, connection: Connection) -> bool:
        return load_table_source(connection) is not None

    def load_initial_config(self, connection: Connection) -> MapConfig | None:
        return MapConfig() if self.is_stored(connection) else None

    def create_default_config(self) -> MapConfig:
        return MapConfig()

    def compare_paths(self, connection: Connection, paths: Sequence[str]) -> Relation:
        record = load_table_source(connection)
        if record is None:
            return Relation.UNRELATED
        statuses = list(map(os.stat, paths))
        modification_times = {fingerprint[1] for fingerprint in record.fingerprints}
        is_unmodified = any(status.st_mtime_ns in modification_times for status in statuses)
        # Reading the table is worth it for a project that may be its own, or has work to lose.
        if not is_unmodified and not load_referenced_uids(connection):
            return Relation.UNRELATED
        with override_execution(reporter=SilentReporter()):
            dataset = read_table(paths, **record.options).with_id_column()
        stored_dataset = tables.load_table(connection).dataset
        if measure_shared_fraction(stored_dataset, dataset) < _MIN_SHARED_FRACTION:
            return Relation.UNRELATED
        change_times = {fingerprint[2] for fingerprint in record.fingerprints}
        is_same_file = any(status.st_ctime_ns in change_times for status in statuses)
        is_drive_present = not is_unreachable(os.path.dirname(record.paths[0]))
        return Relation.RENAMED if is_same_file or is_drive_present else Relation.COPY

    def update_items(
        self, store: Store, inputs: BuildInputs, config: MapConfig, options: BuildOptions
    ) -> int:
        with store.begin_read() as connection:
            record = load_table_source(connection)
        paths = inputs.paths
        table_options = select_options(options, Scope.TABLE)
        if record:
            table_options = record.options | table_options
            if inputs.is_empty:
                paths = record.paths
        return update_table(store, paths, table_options, inputs.data)

    def load_items(
        self, connection: Connection, config: MapConfig, archive_revision: int | None
    ) -> SourceItems:
        if archive_revision is None:
            table = tables.load_table(connection)
        else:
            table = tables.load_archive(connection, archive_revision)
        return SourceItems(table.dataset, table.uids, stored_keys=table.keys)

    def verify_uids(self, connection: Connection, uids: set[str]) -> None:
        # The cells of a row that left the table are gone, so it could never be matched again.
        if not uids <= tables.load_known_uids(connection):
            raise UsageError(
                "Some of these rows are no longer in the table, so nothing was changed: use the "
                "current map."
            )

    def get_descriptor(self, dataset: Dataset, name: str) -> Column:
        # A column of the same name is the user's, and need not mean the same.
        return np.broadcast_to(np.nan, len(dataset))

    def find_offline_items(self, dataset: Dataset) -> NDArray[np.bool_]:
        return np.zeros(len(dataset), bool)

    def find_label_column(self, dataset: Dataset) -> str | None:
        return find_label_column(dataset.metadata)
