"""The rules that decide which old row each new row is. A row in doubt stays unmatched."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Dataset
from sonomap.tables import roles
from sonomap.tables.matching.cells import (
    Cells,
    Hashes,
    Rows,
    align_columns,
    count_variants,
    pair_equal_hashes,
)
from sonomap.tables.matching.similarity import RowComparison

type Mask = NDArray[np.bool_]

_MIN_LOG_ODDS = np.log(1000)  # against a chance match with any of the unmatched rows
_MIN_SCORE_MARGIN = 1.0
_MIN_PRECISE_CELL_SCORE = np.log(100)
_MIN_KEY_UNIQUENESS = 0.98
_MIN_RECURRING_FRACTION = 0.75
_MAX_HASHED_CELLS = 2e9  # bounds the work of testing which sets of columns are keys


class RowMatcher:
    """Matches rows of ``old`` to rows of ``new``, one to one.

    Parameters
    ----------
    old, new : Cells
    is_available : (new rows,) bool array
        The new rows that may be matched. Those that are matched are cleared, so that several
        matchers can share the array.
    is_excerpt : bool
        Whether ``old`` holds only some rows of its table. Its other rows could then resemble
        these, so no cell may differ by more than rounding.
    trusts_ids : bool
        Whether the user has declared the id column, so that even consecutive numbers are names.
    """

    def __init__(
        self, old: Cells, new: Cells, is_available: Mask, *, is_excerpt: bool, trusts_ids: bool
    ) -> None:
        self.new_rows = np.full(old.row_count, -1, np.intp)
        """The new row that each old row is, or -1."""
        self._old = old
        self._new = new
        self._is_available = is_available
        self._is_excerpt = is_excerpt
        self._aligned_names = align_columns(old, new)

        counters = {
            old_name
            for old_name, new_name in self._aligned_names.items()
            if new_name in new.counter_columns
        }
        if not is_excerpt:  # an excerpt is stored without them
            counters |= old.counter_columns
        self._has_ids = self._aligned_names.get(old.id_column or "", "") == new.id_column
        self._has_named_ids = self._has_ids and (
            trusts_ids or is_excerpt or old.id_column not in counters
        )
        if self._has_named_ids:
            counters.discard(old.id_column or "")
        self._identifying_names = [name for name in old.names if name not in counters]
        ignored = counters | ({old.id_column} if self._has_ids and not is_excerpt else set())
        self._value_names = {
            old_name: new_name
            for old_name, new_name in self._aligned_names.items()
            if old_name not in ignored
        }

    def match_identical_rows(self) -> None:
        """Match the rows that have all their old cells, unchanged."""
        if len(self._aligned_names) == len(self._old.names):
            old_hashes = self._old.hash_rows(list(self._aligned_names))
            self._match_hashes(old_hashes, self._new.hash_rows(list(self._aligned_names.values())))

    def match_remaining_rows(self) -> None:
        """Match by ids and by values, whichever the two tables show to be more reliable."""
        if not self._has_unmatched_rows():
            return
        previous_rows = self.new_rows.copy()
        previous_availability = self._is_available.copy()
        self._match_by_values()
        if not self._has_ids:
            return
        old_ids = self._old.hash_rows([self._old.id_column or ""])
        new_ids = self._new.hash_rows([self._new.id_column or ""])
        matched_rows = np.flatnonzero(self.new_rows >= 0)
        is_contradicted = old_ids[matched_rows] != new_ids[self.new_rows[matched_rows]]
        is_contradicted &= np.isin(old_ids[matched_rows], new_ids)

        if self._has_named_ids and 2 * is_contradicted.sum() <= np.isin(old_ids, new_ids).sum():
            # The ids were not regenerated, so they take precedence over the values.
            self.new_rows[:] = previous_rows
            self._is_available[:] = previous_availability
            self._match_hashes(old_ids, new_ids)
            self._match_by_values()
        elif (
            not is_contradicted.any()
            and 2 * len(matched_rows) >= self._old.row_count
            and not roles.is_index_name(self._new.id_column or "")
        ):
            # Every other row has kept its number.
            self._match_hashes(old_ids, new_ids)

    def _match_by_values(self) -> None:
        feature_names = self._old.feature_indices.keys() | self._new.feature_indices.keys()
        if not feature_names & self._value_names.keys():
            return
        for match in (self._match_equal_values, self._match_similar_values, self._match_in_gaps):
            if self._has_unmatched_rows():
                match()

    def _match_equal_values(self) -> None:
        if self._is_excerpt and len(self._value_names) < len(self._identifying_names):
            return  # too few rows to show that the remaining columns are a key
        is_unique = count_variants(self._old_value_hashes, self._old_row_hashes) == 1
        # Columns that are not quite a key suffice where the table has plainly kept its rows.
        is_recurring = is_unique & np.isin(self._old_value_hashes, self._new_value_hashes)
        if _is_key(is_unique) or is_recurring.mean() >= _MIN_RECURRING_FRACTION:
            self._match_hashes(self._old_value_hashes, self._new_value_hashes, is_unique)

    def _match_similar_values(self) -> None:
        # One row stands for each group of identical rows.
        old_rows, new_rows = self._get_unmatched_rows()
        old_rows = old_rows[np.unique(self._old_row_hashes[old_rows], return_index=True)[1]]
        new_rows = new_rows[np.unique(self._new_value_hashes[new_rows], return_index=True)[1]]
        min_score = np.log(len(new_rows)) + _MIN_LOG_ODDS
        old_rows, new_rows = self._comparison.find_candidates(old_rows, new_rows)
        scores, agreements, disagreement_counts = self._comparison.score_pairs(old_rows, new_rows)

        # Columns of few values, such as pixels, agree together far more often than by chance.
        agreement_counts = agreements.sum(axis=1)
        is_precise = scores >= _MIN_PRECISE_CELL_SCORE * agreement_counts
        max_disagreements = np.where(is_precise, agreement_counts, 1 + agreement_counts // 16)
        max_disagreements *= not self._is_excerpt
        is_match = (scores >= min_score) & (disagreement_counts <= max_disagreements)
        is_match &= _find_clear_winners(old_rows, scores) & _find_clear_winners(new_rows, scores)
        pairs = np.flatnonzero(is_match)
        pairs = pairs[self._check_keys(old_rows[pairs], new_rows[pairs], agreements[pairs])]

        _, old_groups = np.unique(self._old_row_hashes, return_inverse=True)
        group_hashes = np.zeros(old_groups.max() + 1, np.uint64)
        group_hashes[old_groups[old_rows[pairs]]] = self._new_value_hashes[new_rows[pairs]]
        old_hashes = group_hashes[old_groups]
        self._match_hashes(old_hashes, self._new_value_hashes, old_hashes != 0)

    def _check_keys(self, old_rows: Rows, new_rows: Rows, agreements: Mask) -> Mask:
        """Return the pairs whose agreeing columns identify a row in both tables.

        Otherwise the new row may be a sibling of the old one, as in a grid of parameters.
        """
        patterns, pattern_indices, counts = np.unique(
            agreements, axis=0, return_inverse=True, return_counts=True
        )
        cell_count = (self._old.row_count + self._new.row_count) * agreements.shape[1]
        is_keyed = np.zeros(len(old_rows), bool)
        old_names = np.array(self._comparison.old_names, object)
        new_names = np.array(self._comparison.new_names, object)
        for index in np.argsort(-counts)[: 1 + int(_MAX_HASHED_CELLS / cell_count)]:
            old_hashes = self._old.hash_rows(old_names[patterns[index]].tolist())
            new_hashes = self._new.hash_rows(new_names[patterns[index]].tolist())
            pairs = pattern_indices == index
            is_old_unique = count_variants(old_hashes, self._old_row_hashes) == 1
            is_new_unique = count_variants(new_hashes, self._new_value_hashes) == 1
            if _is_key(is_old_unique) and _is_key(is_new_unique):
                is_keyed[pairs] = is_old_unique[old_rows[pairs]] & is_new_unique[new_rows[pairs]]
        return is_keyed

    def _match_in_gaps(self) -> None:
        """Match rows that were edited in place: between the same rows, and mostly unchanged."""
        anchors = np.flatnonzero(self.new_rows >= 0)
        if self._is_excerpt or len(anchors) < 2:
            return
        old_rows = np.flatnonzero(self.new_rows < 0)
        old_rows = old_rows[(old_rows > anchors[0]) & (old_rows < anchors[-1])]
        offsets = self.new_rows[anchors] - anchors
        following = anchors.searchsorted(old_rows)
        is_enclosed = offsets[following] == offsets[following - 1]
        old_rows = old_rows[is_enclosed]
        new_rows = old_rows + offsets[following[is_enclosed]]
        _, agreements, disagreement_counts = self._comparison.score_pairs(old_rows, new_rows)
        is_match = self._is_available[new_rows] & (disagreement_counts <= 1)
        is_match &= agreements.sum(axis=1) >= 2
        is_match &= np.bincount(new_rows, minlength=1)[new_rows] == 1
        self._record_matches(old_rows[is_match], new_rows[is_match])

    def _match_hashes(
        self, old_hashes: Hashes, new_hashes: Hashes, is_eligible: Mask | None = None
    ) -> None:
        old_rows, new_rows = self._get_unmatched_rows()
        if is_eligible is not None:
            old_rows = old_rows[is_eligible[old_rows]]
        old_indices, new_indices = pair_equal_hashes(old_hashes[old_rows], new_hashes[new_rows])
        self._record_matches(old_rows[old_indices], new_rows[new_indices])

    def _record_matches(self, old_rows: Rows, new_rows: Rows) -> None:
        self.new_rows[old_rows] = new_rows
        self._is_available[new_rows] = False

    def _get_unmatched_rows(self) -> tuple[Rows, Rows]:
        return np.flatnonzero(self.new_rows < 0), np.flatnonzero(self._is_available)

    def _has_unmatched_rows(self) -> bool:
        return bool((self.new_rows < 0).any() and self._is_available.any())

    @cached_property
    def _comparison(self) -> RowComparison:
        return RowComparison(self._old, self._new, self._value_names)

    @cached_property
    def _old_row_hashes(self) -> Hashes:
        """Equal for old rows that nothing but their number tells apart."""
        return self._old.hash_rows(self._identifying_names)

    @cached_property
    def _old_value_hashes(self) -> Hashes:
        return self._old.hash_rows(list(self._value_names))

    @cached_property
    def _new_value_hashes(self) -> Hashes:
        return self._new.hash_rows(list(self._value_names.values()))


def measure_shared_fraction(old: Dataset, new: Dataset) -> float:
    """Return the fraction of the larger table's rows that are in both, judged by values alone."""
    old_cells, new_cells = (Cells(replace(table, id_column=None)) for table in (old, new))
    is_available = np.ones(len(new), bool)
    matcher = RowMatcher(old_cells, new_cells, is_available, is_excerpt=False, trusts_ids=False)
    matcher.match_identical_rows()
    matcher.match_remaining_rows()
    return float((~is_available).sum() / max(len(old), len(new)))


def have_same_rows(old: Dataset, new: Dataset) -> bool:
    """Return whether two tables have the same columns, and the same rows in any order."""
    old_cells, new_cells = Cells(old), Cells(new)
    names = align_columns(old_cells, new_cells)
    if not len(names) == len(old_cells.names) == len(new_cells.names):
        return False
    old_hashes = old_cells.hash_rows(list(names))
    return np.array_equal(np.sort(old_hashes), np.sort(new_cells.hash_rows(list(names.values()))))


def _is_key(is_unique: Mask) -> bool:
    """Return whether some columns identify all rows but one pair, or but a small fraction."""
    return bool((~is_unique).sum() <= max(2, (1 - _MIN_KEY_UNIQUENESS) * len(is_unique)))


def _find_clear_winners(rows: Rows, scores: NDArray[np.float64]) -> Mask:
    """Return the pairs that outscore every other pair of their row by a margin."""
    best_scores = np.full(rows.max() + 1, -np.inf)
    np.maximum.at(best_scores, rows, scores)
    is_contender = scores > best_scores[rows] - _MIN_SCORE_MARGIN
    return is_contender & (np.bincount(rows, is_contender)[rows] == 1)
