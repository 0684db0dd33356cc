"""Scoring pairs of rows that were rounded or edited (Fellegi and Sunter, 1969).

A cell that agrees adds log(1 / u), where u is the probability that it agrees between unrelated
rows. A cell that disagrees subtracts a constant. An empty cell counts for nothing.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from sonomap.tables.matching.cells import Cells, Doubles, Rows
from sonomap.tables.matching.precision import Tolerance

_SAMPLE_SIZE = 1024
_MAX_FEATURE_COLUMNS = 48
_DISAGREEMENT_PENALTY = np.log(20)  # about one cell in 20 of an edited row has changed
_MIN_TEXT_PROBABILITY = 1e-4
_INDEX_COLUMN_COUNT = 4
_MAX_INDEX_COUNT = 4
_BATCH_SIZE = 1 << 15


class PairScores(NamedTuple):
    scores: Doubles
    """Log-likelihood ratios."""
    agreements: NDArray[np.bool_]
    """(pairs, columns): the cells that are equal up to rounding, or empty in both rows."""
    disagreement_counts: NDArray[np.intp]


class RowComparison:
    """Compares two tables on all their common metadata and their most informative features."""

    def __init__(self, old: Cells, new: Cells, aligned_names: Mapping[str, str]) -> None:
        self._old = old
        self._new = new
        self._select_columns(aligned_names)
        informative_first = np.argsort(-self._weights, kind="stable")
        ranked_names = [self.old_names[index] for index in informative_first]
        features = [name for name in ranked_names if name in old.feature_indices]
        omitted = set(features[_MAX_FEATURE_COLUMNS:])
        self._select_columns(
            {name: aligned_names[name] for name in ranked_names if name not in omitted}
        )

    def _select_columns(self, aligned_names: Mapping[str, str]) -> None:
        self.old_names = list(aligned_names)
        self.new_names = list(aligned_names.values())
        rng = np.random.default_rng(0)
        old_rows = rng.integers(self._old.row_count, size=_SAMPLE_SIZE)
        new_rows = rng.integers(self._new.row_count, size=_SAMPLE_SIZE)
        old_sample = self._old.select(old_rows, self.old_names)
        new_sample = self._new.select(new_rows, self.new_names)
        is_text = np.array([name in self._old.text_columns for name in self.old_names])
        self._tolerance = Tolerance.estimate(old_sample, new_sample, is_text)

        pooled = np.ma.masked_invalid(np.vstack([old_sample, new_sample]))
        self._centers = np.ma.median(pooled, axis=0).filled(0)
        spreads = np.ma.filled(np.abs(pooled - self._centers).mean(axis=0), 0)
        self._spreads = np.where(spreads > 0, spreads, 1)
        # Pairs of one row with itself would overstate the chance in a small table.
        matches = self._tolerance.compare(old_sample, new_sample)
        unrelated_matches = matches[matches.mean(axis=1) < 1]
        observed = unrelated_matches.sum(axis=0) / max(1, len(unrelated_matches))
        resolution = self._tolerance.compute_limits(np.abs(self._centers) + self._spreads)
        resolution[resolution == 0] = 0.5  # integers
        expected = np.where(is_text, _MIN_TEXT_PROBABILITY, resolution / self._spreads)
        self._weights = -np.log(np.clip(np.maximum(observed, expected), 1e-12, 1))

    def find_candidates(self, old_rows: Rows, new_rows: Rows) -> tuple[Rows, Rows]:
        """Return pairs of rows that are near each other in one of a few groups of columns.

        The groups are disjoint, so that an edited cell spoils only one of them.
        """
        column_count = len(self.old_names)
        group_size = min(_INDEX_COLUMN_COUNT, (column_count + 1) // 2)
        starts = range(0, column_count, group_size)[:_MAX_INDEX_COUNT]
        groups = [slice(start, start + group_size) for start in starts]
        if column_count <= 2 * _INDEX_COLUMN_COUNT:  # few discrete columns tie in small groups
            groups.append(slice(column_count))
        k = min(max(2, 200_000 // len(old_rows)), 16, len(new_rows))
        candidates = []
        for group in groups:
            old_points = self._standardize(self._old.select(old_rows, self.old_names[group]), group)
            new_points = self._standardize(self._new.select(new_rows, self.new_names[group]), group)
            tree = KDTree(new_points, balanced_tree=False)
            candidates.append(tree.query(old_points, range(1, k + 1), p=1)[1])
        old_indices = np.arange(len(old_rows))[:, np.newaxis]
        pairs = np.unique(old_indices * len(new_rows) + np.hstack(candidates))
        return old_rows[pairs // len(new_rows)], new_rows[pairs % len(new_rows)]

    def score_pairs(self, old_rows: Rows, new_rows: Rows) -> PairScores:
        batches = [
            self._score_batch(old_rows[start:][:_BATCH_SIZE], new_rows[start:][:_BATCH_SIZE])
            for start in range(0, max(1, len(old_rows)), _BATCH_SIZE)
        ]
        return PairScores(*map(np.concatenate, zip(*batches, strict=True)))

    def _score_batch(self, old_rows: Rows, new_rows: Rows) -> PairScores:
        old_cells = self._old.select(old_rows, self.old_names)
        new_cells = self._new.select(new_rows, self.new_names)
        matches = self._tolerance.compare(old_cells, new_cells)
        old_empty = np.isnan(old_cells)
        new_empty = np.isnan(new_cells)
        disagreement_counts = (~matches & ~old_empty & ~new_empty).sum(axis=1)
        scores = matches @ self._weights - _DISAGREEMENT_PENALTY * disagreement_counts
        return PairScores(scores, matches | (old_empty & new_empty), disagreement_counts)

    def _standardize(self, cells: Doubles, group: slice) -> Doubles:
        standardized = (cells - self._centers[group]) / self._spreads[group]
        return np.nan_to_num(standardized, posinf=0, neginf=0)
