"""Keeping a project's own copy of its table in step with the table's files."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from sonomap.dataset import Dataset, create_text_column
from sonomap.hashing import hash_table_rows
from sonomap.paths.fingerprint import compute_fingerprint, compute_legacy_fingerprint
from sonomap.paths.placeholders import is_placeholder, reject_placeholder
from sonomap.runtime.progress import log_message, track_progress
from sonomap.storage import settings, tables
from sonomap.storage.connection import Connection
from sonomap.storage.item_refs import load_referenced_uids
from sonomap.storage.sources import TableSourceRecord, load_table_source, save_table_source
from sonomap.storage.store import Store
from sonomap.storage.tables import StoredTable
from sonomap.tables.options import list_table_files
lazy from sonomap.project.sources.row_identity import carry_over_identities
lazy from sonomap.tables.read import read_table

_MIN_KEPT_FRACTION = 0.5


def update_table(
    store: Store, paths: list[str], options: dict[str, Any], dataset: Dataset | None
) -> int:
    """Store ``dataset``, or else read ``paths`` if they or ``options`` have changed.

    Return the number of rows that were read.
    """
    with store.begin_read() as connection:
        old_source = load_table_source(connection)
    files = [file for path in paths for file in list_table_files(path)]
    is_reachable = all(map(os.path.exists, paths)) and not any(map(is_placeholder, files))
    if dataset is None and old_source and not (paths and is_reachable):
        if paths:
            log_message(f"{', '.join(paths)} cannot be reached: using the project's copy.")
        return 0
    for file in files:
        reject_placeholder(file)
    statuses = [os.stat(file) for file in files]
    fingerprints = list(map(list, map(compute_fingerprint, files, statuses, strict=True)))
    source = TableSourceRecord(
        paths, options, fingerprints, old_source.row_count if old_source else 0
    )

    if dataset is None:
        if source == old_source:
            return 0
        legacy_fingerprints = [
            [status.st_size, status.st_mtime_ns, compute_legacy_fingerprint(status)[2]]
            for status in statuses
        ]
        if replace(source, fingerprints=legacy_fingerprints) == old_source:
            with store.begin_write() as connection:
                save_table_source(connection, source)
            return 0
        with track_progress("Reading"):
            dataset = read_table(paths, **options)

    with track_progress("Matching rows"), store.begin_write() as connection:
        _replace_table(
            connection,
            dataset.with_id_column(),
            is_first=old_source is None,
            trusts_ids=bool(options.get("id_column")),
        )
        save_table_source(connection, replace(source, row_count=len(dataset)))
        settings.ITEM_REVISION.increment(connection)
    return len(dataset)


def _replace_table(
    connection: Connection, dataset: Dataset, *, is_first: bool, trusts_ids: bool
) -> None:
    revision = settings.ITEM_REVISION.load(connection)
    uids = create_text_column([f"{revision}:{row}" for row in range(len(dataset))])
    table = StoredTable(dataset, uids, hash_table_rows(dataset.matrix))
    if not is_first:
        old_table = tables.load_table(connection)
        table, excerpts = carry_over_identities(
            old_table,
            tables.load_excerpts(connection),
            table,
            load_referenced_uids(connection),
            revision=revision,
            trusts_ids=trusts_ids,
        )
        for excerpt_revision, excerpt in excerpts.items():
            tables.save_excerpt(connection, excerpt_revision, excerpt)
        # The maps are about to be laid out again, and the kept ones could not show the new table.
        has_new_columns = old_table.dataset.compute_schema_hash() != dataset.compute_schema_hash()
        if has_new_columns or np.isin(table.keys, old_table.keys).mean() < _MIN_KEPT_FRACTION:
            tables.archive_table(connection)
    tables.save_table(connection, table)
