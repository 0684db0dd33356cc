"""A table's cells as float64, whatever role or type each column has."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column, Dataset
from sonomap.hashing import hash_rows

type Rows = NDArray[np.intp]
type Hashes = NDArray[np.uint64]
type Doubles = NDArray[np.float64]

_BATCH_CELLS = 1 << 20


class Cells:
    """Features, metadata and ids by column name. An empty cell is NaN, and text is a hash.

    Hashes of text are valid in this process only.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.row_count = len(dataset)
        self.id_column = dataset.id_column
        self.feature_indices = {name: index for index, name in enumerate(dataset.columns)}
        self._matrix = dataset.matrix
        if dataset.filled_cells is not None:
            self._matrix = dataset.matrix.astype(np.promote_types(dataset.matrix.dtype, np.float32))
            self._matrix[*dataset.filled_cells.T] = np.nan

        other_columns = dict(dataset.metadata)
        if self.id_column is not None:
            other_columns[self.id_column] = _parse_ids(dataset.ids)
        self.text_columns = {
            name for name, column in other_columns.items() if column.dtype == object
        }
        self._other_columns = {name: _encode(column) for name, column in other_columns.items()}
        self.names = list(self.feature_indices | self._other_columns)

    @cached_property
    def counter_columns(self) -> set[str]:
        """The metadata and id columns that only number the rows, in any order."""
        return {name for name, column in self._other_columns.items() if _is_counter(column)}

    def select(self, rows: Rows, names: Sequence[str]) -> Doubles:
        """Return the (len(rows), len(names)) cells."""
        feature_indices = np.array([self.feature_indices.get(name, -1) for name in names], np.intp)
        is_feature = feature_indices >= 0
        cells = np.empty((len(rows), len(names)))
        cells[:, is_feature] = self._matrix[np.ix_(rows, feature_indices[is_feature])]
        for index in np.flatnonzero(~is_feature).tolist():
            cells[:, index] = self._other_columns[names[index]][rows]
        # One bit pattern each for NaN and for zero, so that equal cells hash equally.
        return np.where(np.isnan(cells), np.nan, cells + 0.0)

    def hash_rows(self, names: Sequence[str]) -> Hashes:
        """Return a hash of every row's cells in the columns ``names``."""
        if not names:
            return np.zeros(self.row_count, np.uint64)
        batch_count = min(self.row_count, 1 + self.row_count * len(names) // _BATCH_CELLS)
        batches = np.array_split(np.arange(self.row_count), batch_count)
        return np.concatenate([hash_rows(self.select(rows, names)) for rows in batches])


def align_columns(old: Cells, new: Cells) -> dict[str, str]:
    """Return the name in ``new`` of each column of ``old`` that it still has."""
    new_names = set(new.names)
    aligned = {name: name for name in old.names if name in new_names}
    removed_features = [name for name in old.feature_indices if name not in aligned]
    added_features = [name for name in new.feature_indices if name not in aligned]
    if len(removed_features) == len(added_features):  # presumably renamed; the values decide
        aligned |= zip(removed_features, added_features, strict=True)
    if old.id_column and new.id_column and not {old.id_column, new.id_column} & aligned.keys():
        aligned[old.id_column] = new.id_column
    return aligned


def pair_equal_hashes(old_hashes: Hashes, new_hashes: Hashes) -> tuple[Rows, Rows]:
    """Return the indices of equal hashes in both arrays. Repeats are paired in order."""
    _, old_indices, new_indices = np.intersect1d(
        _number_repeats(old_hashes), _number_repeats(new_hashes), return_indices=True
    )
    return old_indices, new_indices


def count_variants(hashes: Hashes, full_hashes: Hashes) -> NDArray[np.intp]:
    """For each row, count the distinct ``full_hashes`` among the rows that share its hash."""
    _, groups = np.unique(hashes, return_inverse=True)
    _, distinct_rows = np.unique(full_hashes, return_index=True)
    return np.bincount(groups[distinct_rows], minlength=groups.max() + 1)[groups]


def _number_repeats(hashes: Hashes) -> Hashes:
    order = np.argsort(hashes, kind="stable")
    sorted_hashes = hashes[order]
    ranks = np.empty_like(hashes)
    ranks[order] = np.arange(len(hashes)) - sorted_hashes.searchsorted(sorted_hashes)
    return hashes + ranks


def _parse_ids(ids: Sequence[str]) -> Column:
    """Return integer ids as numbers, as the same column is read when it is not the id."""
    is_integer = all(text.isascii() and text.isdigit() and len(text) < 16 for text in ids)
    return np.array(ids, float if is_integer else object)


def _encode(column: Column) -> Doubles:
    if column.dtype != object:
        return column.astype(float)
    return np.array([hash(text) >> 12 if text else np.nan for text in column], float)


def _is_counter(column: Doubles) -> bool:
    return len(column) > 1 and bool((np.diff(np.sort(column)) == 1).all())
