"""Detection of single rows that are dissimilar to every labeled row."""

import numpy as np

from sonomap.dataset import Floats, Indices
from sonomap.labels.examples import Examples, RowIndices

_MAX_CANDIDATE_SCORE = 0.7
_MIN_SIMILARITY = 0.1
_THRESHOLD_FACTOR = 0.8
_MIN_PAIR_COUNT = 6
_BLOCK_SIZE = 2048


class NoveltyDetector:
    """Compare rows by their cosine similarity in the centered kernel basis."""

    def __init__(self, basis: Floats, mean: Floats) -> None:
        self._basis = basis
        self._mean = mean
        squared_norms = np.vecdot(basis, basis) - 2 * (basis @ mean) + mean @ mean
        self._norms = np.sqrt(np.maximum(squared_norms, 1e-12))

    def detect_outliers(
        self, examples: Examples, candidates: RowIndices, top_scores: Floats
    ) -> RowIndices:
        """Return the ``candidates`` that are far less similar to any example than is typical.

        ``top_scores`` has each row's highest class score. A row with a high score is not tested.
        """
        centered = self._basis[examples.indices] - self._mean
        directions = centered / self._norms[examples.indices, np.newaxis]
        threshold = _compute_threshold(directions, examples.labels)
        offsets = directions @ self._mean
        candidates = candidates[top_scores[candidates] < _MAX_CANDIDATE_SCORE]
        similarities = [
            (self._basis[block] @ directions.T - offsets).max(axis=1) / self._norms[block]
            for block in np.array_split(candidates, 1 + len(candidates) // _BLOCK_SIZE)
        ]
        return candidates[np.concatenate(similarities) < threshold]


def _compute_threshold(directions: Floats, labels: Indices) -> float:
    """Scale a low quantile of the examples' similarity to their nearest same-class example."""
    is_paired = np.bincount(labels)[labels] > 1
    if is_paired.sum() < _MIN_PAIR_COUNT:
        return _MIN_SIMILARITY
    directions = directions[is_paired]
    labels = labels[is_paired]
    is_same_class = labels[:, np.newaxis] == labels
    np.fill_diagonal(is_same_class, False)
    nearest_similarities = np.where(is_same_class, directions @ directions.T, -1).max(axis=1)
    return max(_MIN_SIMILARITY, _THRESHOLD_FACTOR * float(np.quantile(nearest_similarities, 0.1)))
