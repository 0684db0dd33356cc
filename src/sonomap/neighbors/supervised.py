"""The dissimilarity of S-Isomap (Geng, Zhan and Zhou, 2005), which contracts each class.

With d in units of the mean distance between rows, and α = ½:

    same class, or either row unlabeled:   √(1 − exp(−d²))
    different classes:                     √(exp(d²)) − α
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats, Indices
from sonomap.errors import Parameter, UsageError
from sonomap.neighbors import Neighbors
from sonomap.neighbors.class_limit import check_class_limit, count_classes
from sonomap.neighbors.search import DEFAULT_RECALL, find_nearest_neighbors, query_nearest
from sonomap.neighbors.spaces import DenseSpace, Space

_ALPHA = 0.5
_MAX_EXPONENT = 6.0
_DISTANCE_SAMPLE_SIZE = 500


class SupervisedSpace(Space):
    """``classes`` has a code for each input row, or -1 for no label. Queries are unlabeled."""

    def __init__(self, space: Space, classes: Indices) -> None:
        if not isinstance(space, DenseSpace):
            raise UsageError(
                t"{Parameter('supervised', True)} needs dense rows, "
                t"and Euclidean or cosine distance."
            )
        check_class_limit(count_classes(classes), "A supervised layout")
        self._space = space
        self.matrix = space.matrix
        self.unique_indices = space.unique_indices
        self.inverse_indices = space.inverse_indices
        self._classes = np.full(len(space), -1, np.int32)
        # A label on any duplicate applies to the distinct row.
        np.maximum.at(self._classes, space.inverse_indices, classes)
        sample = self.matrix[:: max(1, len(space) // _DISTANCE_SAMPLE_SIZE)]
        all_pairs = space.convert_neighbors(query_nearest(sample, sample, len(sample)))
        distances = all_pairs.distances[:, 1:]
        self._mean_distance = float(distances.mean()) if distances.size else 1.0

    def find_neighbors(self, k: int, recall: float = DEFAULT_RECALL) -> Neighbors:
        # Both branches of the dissimilarity increase with d, so the result is a subset of the k
        # nearest of any class and the k nearest of the same class.
        any_class = self._space.find_neighbors(k, recall)
        same_class = self._find_same_class_neighbors(k)
        rows = np.arange(len(self))[:, np.newaxis]
        indices = np.hstack([same_class.indices, any_class.indices])
        distances = np.hstack([same_class.distances, any_class.distances])
        is_other_class = self._is_other_class(rows, indices)
        dissimilarities = self._compute_dissimilarities(distances, is_other_class)
        dissimilarities[:, :k][np.isinf(same_class.distances)] = np.inf
        is_labeled = self._classes[:, np.newaxis] >= 0
        is_listed_twice = is_labeled & ~is_other_class[:, k:]
        dissimilarities[:, k:][is_listed_twice] = np.inf
        ranks = np.argsort(dissimilarities, axis=1, kind="stable")[:, :k]
        return Neighbors(indices, dissimilarities, any_class.order).select_ranks(ranks)

    def query_nearest(self, queries: Any, k: int) -> Neighbors:
        neighbors = self._space.query_nearest(queries, k)
        dissimilarities = self._compute_dissimilarities(neighbors.distances, is_other_class=False)
        return Neighbors(neighbors.indices, dissimilarities)

    def find_nearest_outside(self, rows: NDArray[np.intp], components: Indices) -> Neighbors:
        neighbors = self._space.find_nearest_outside(rows, components)
        is_other_class = self._is_other_class(rows[:, np.newaxis], neighbors.indices)
        dissimilarities = self._compute_dissimilarities(neighbors.distances, is_other_class)
        return Neighbors(neighbors.indices, dissimilarities)

    def _find_same_class_neighbors(self, k: int) -> Neighbors:
        """Find each labeled row's nearest rows with the same label or none. Padding is infinite."""
        indices = np.zeros((len(self), k), np.int32)
        distances = np.full((len(self), k), np.inf, np.float32)
        for code in np.unique(self._classes[self._classes >= 0]):
            candidates = np.flatnonzero((self._classes == code) | (self._classes < 0))
            neighbor_count = min(k, len(candidates) - 1)
            if neighbor_count == 0:
                continue
            matrix = self.matrix[candidates]
            members = np.flatnonzero(self._classes[candidates] == code).astype(np.int32)
            if len(members) == len(candidates):
                neighbors = find_nearest_neighbors(matrix, neighbor_count)
            else:
                tags = (members, np.arange(len(candidates), dtype=np.int32))
                neighbors = query_nearest(matrix[members], matrix, neighbor_count, tags)
            neighbors = self._space.convert_neighbors(neighbors)
            indices[candidates[members], :neighbor_count] = candidates[neighbors.indices]
            distances[candidates[members], :neighbor_count] = neighbors.distances
        return Neighbors(indices, distances)

    def _is_other_class(self, rows: NDArray[Any], other_rows: NDArray[Any]) -> NDArray[np.bool_]:
        codes = self._classes[rows]
        other_codes = self._classes[other_rows]
        return (codes != other_codes) & (codes >= 0) & (other_codes >= 0)

    def _compute_dissimilarities(
        self, distances: Floats, is_other_class: NDArray[np.bool_] | bool
    ) -> Floats:
        exponent = np.square(distances / self._mean_distance, dtype=float)
        between_classes = np.exp(np.minimum(exponent, _MAX_EXPONENT) / 2) - _ALPHA
        within_class = np.sqrt(-np.expm1(-exponent))
        return np.where(is_other_class, between_classes, within_class).astype(np.float32)
