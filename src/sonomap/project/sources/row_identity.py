"""Giving the rows of a new version of a table the uids that they had before.

A row that has labels or list entries and leaves the table is retired into an excerpt, with all its
cells, so that it is recognized if it comes back.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sonomap.storage.tables import StoredTable
from sonomap.tables.matching.cells import Cells, Rows
from sonomap.tables.matching.matcher import RowMatcher
from sonomap.tables.matching.precision import find_unchanged_features


def carry_over_identities(
    old_table: StoredTable,
    excerpts: Mapping[int, StoredTable],
    new_table: StoredTable,
    referenced_uids: set[str],
    *,
    revision: int,
    trusts_ids: bool,
) -> tuple[StoredTable, dict[int, StoredTable]]:
    """Return ``new_table`` with the uids and keys of its known rows, and the changed excerpts.

    ``revision`` numbers the excerpt of the rows that leave now.
    """
    old_cells = Cells(old_table.dataset)
    new_cells = Cells(new_table.dataset)
    is_available = np.ones(len(new_table.dataset), bool)
    is_referenced = np.array([uid in referenced_uids for uid in old_table.uids], bool)

    def create_matcher(cells: Cells, *, is_excerpt: bool) -> RowMatcher:
        return RowMatcher(
            cells, new_cells, is_available, is_excerpt=is_excerpt, trusts_ids=trusts_ids
        )

    # Identical rows are matched first everywhere, so that a similar row cannot take their match.
    current = create_matcher(old_cells, is_excerpt=False)
    retired = {
        key: create_matcher(Cells(excerpt.dataset), is_excerpt=True)
        for key, excerpt in excerpts.items()
    }
    for matcher in (current, *retired.values()):
        matcher.match_identical_rows()
    for matcher in (current, *retired.values()):
        matcher.match_remaining_rows()

    # A row that was retired as ambiguous has lived on under a new uid. Once the table is restored,
    # the retired row takes it back, unless the user has worked on the new one.
    unreferenced_rows = current.new_rows[~is_referenced]
    is_available[:] = False
    is_available[unreferenced_rows[unreferenced_rows >= 0]] = True
    for matcher in retired.values():
        matcher.match_identical_rows()

    uids = new_table.uids.copy()
    keys = new_table.keys.copy()
    old_rows = np.flatnonzero(current.new_rows >= 0)
    new_rows = current.new_rows[old_rows]
    uids[new_rows] = old_table.uids[old_rows]
    if old_table.dataset.columns == new_table.dataset.columns:
        pairs = np.flatnonzero(keys[new_rows] != old_table.keys[old_rows])
        pairs = pairs[
            find_unchanged_features(old_cells, new_cells, old_rows[pairs], new_rows[pairs])
        ]
        keys[new_rows[pairs]] = old_table.keys[old_rows[pairs]]

    changed_excerpts = {}
    for key, matcher in retired.items():
        has_returned = matcher.new_rows >= 0
        if has_returned.any():
            uids[matcher.new_rows[has_returned]] = excerpts[key].uids[has_returned]
            changed_excerpts[key] = excerpts[key].select_rows(np.flatnonzero(~has_returned))
    leaving_rows = np.flatnonzero(is_referenced & (current.new_rows < 0))
    if len(leaving_rows):
        keeps_ids = trusts_ids or old_cells.id_column not in old_cells.counter_columns
        changed_excerpts[revision] = _create_excerpt(
            old_table, leaving_rows, old_cells.counter_columns, keeps_ids=keeps_ids
        )
    return replace(new_table, uids=uids, keys=keys), changed_excerpts


def _create_excerpt(
    table: StoredTable, rows: Rows, counter_columns: set[str], *, keeps_ids: bool
) -> StoredTable:
    """Drop the columns that number the rows, which an excerpt could not tell from names."""
    excerpt = table.select_rows(rows)
    metadata = {
        name: column
        for name, column in excerpt.dataset.metadata.items()
        if name not in counter_columns
    }
    id_column = excerpt.dataset.id_column if keeps_ids else None
    return replace(
        excerpt, dataset=replace(excerpt.dataset, metadata=metadata, id_column=id_column)
    )
