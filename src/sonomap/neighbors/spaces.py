"""Metric spaces: the rows that an embedding is fitted to, with their distance function.

A space stores each distinct row once, so duplicates cost nothing and share one position.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array
lazy from sklearn.metrics import pairwise_distances
lazy from sklearn.neighbors import NearestNeighbors

from sonomap.dataset import Floats, Indices
from sonomap.errors import InputError, Parameter
from sonomap.hashing import find_unique_rows
from sonomap.neighbors import KNN_GRAPH_DEGREE, KnnGraph, Neighbors
from sonomap.neighbors.search import (
    DEFAULT_RECALL,
    find_device_neighbors,
    find_nearest_neighbors,
    is_search_exact,
    query_nearest,
)
from sonomap.scaling import Scaling
lazy from sonomap.neighbors.gpu.search import DeviceNeighbors

_MAX_DENSIFIED_ELEMENTS = 20_000_000  # a sparse matrix this small is searched faster as an array
_DISTANCE_BATCH_ELEMENTS = 10_000_000
_EUCLIDEAN_METRICS = ("euclidean", "l2", "sqeuclidean", "minkowski", "nan_euclidean")
_MAX_RELATIVE_OFFSET = 1e3
_MIN_RELATIVE_DISTANCE = 1e-6


class Space(ABC):
    matrix: Any
    """The distinct rows. None if only distances are known."""
    unique_indices: NDArray[np.intp]
    """The first index of each distinct row in the input."""
    inverse_indices: NDArray[np.intp]
    """For each input row, its index among the distinct rows."""
    unit = 1.0
    """The factor that converts this space's distances to the input's units."""

    def __len__(self) -> int:
        return len(self.unique_indices)

    @abstractmethod
    def find_neighbors(self, k: int, recall: float = DEFAULT_RECALL) -> Neighbors:
        """Find each row's ``k`` nearest other rows, or about the fraction ``recall`` of them."""

    def find_device_neighbors(self, k: int, recall: float, device: str) -> DeviceNeighbors:
        """Return the result of ``find_neighbors`` as tensors on a GPU."""
        return DeviceNeighbors.from_host(self.find_neighbors(k, recall), device)

    @abstractmethod
    def query_nearest(self, queries: Any, k: int) -> Neighbors:
        """Find the ``k`` nearest rows to each of ``queries``, which are in the input's format."""

    @abstractmethod
    def find_nearest_outside(self, rows: NDArray[np.intp], components: Indices) -> Neighbors:
        """Find, for each of ``rows``, the nearest row with another value in ``components``."""


def create_space(
    data: Any, metric: Any = "euclidean", metric_params: dict[str, Any] | None = None
) -> Space:
    """Wrap an array, a SciPy sparse matrix, or distances with ``metric="precomputed"``."""
    if metric in ("euclidean", "l2", "cosine") and not metric_params:
        if data.shape[0] * data.shape[1] <= _MAX_DENSIFIED_ELEMENTS:
            data = to_dense(data)
        if isinstance(data, np.ndarray):
            return DenseSpace(data, cosine=metric == "cosine")
    return GeneralSpace(data, metric, metric_params)


def to_dense(data: Any) -> Any:
    """Convert a sparse matrix to an array, without importing SciPy for other input."""
    return data.toarray() if hasattr(data, "toarray") else data


def check_finite(data: Any) -> None:
    """Raise ``InputError`` for the first NaN or infinity in an array or a sparse matrix."""
    values = data if isinstance(data, np.ndarray) else data.data
    if values.dtype.kind != "f":
        return
    # The extrema propagate NaN, and need no temporary array.
    if np.isfinite(values.min(initial=0)) and np.isfinite(values.max(initial=0)):
        return
    index = np.argwhere(~np.isfinite(values))[0]
    row = index[0] if values is data else data.tocoo().row[index[0]]
    value_name = "NaN" if np.isnan(values[tuple(index)]) else "infinity"
    raise InputError(f"Row {row} contains {value_name}: replace the value or remove the row.")


class DenseSpace(Space):
    """Euclidean or cosine distance between the rows of an array, on sonomap's own search."""

    def __init__(self, data: NDArray[Any], *, cosine: bool = False) -> None:
        check_finite(data)
        self._is_cosine = cosine
        self._graph_indices: Indices = np.zeros((1, 0), np.int32)
        self._graph_distances: Floats = np.zeros((1, 0), np.float32)
        if cosine:
            data = _normalize_rows(data)
        self._scaling = Scaling.fit_uniform(data)
        self._inverse_factor = 1 / self._scaling.factor[0]
        self.unit = 1.0 if cosine else self._inverse_factor
        matrix = self._scaling.apply(data)
        matrix += np.float32(0)  # -0 becomes 0, so that equal rows have equal bytes
        self.unique_indices, self.inverse_indices = find_unique_rows(matrix)
        self.matrix = matrix if len(self) == len(matrix) else matrix[self.unique_indices]

    def find_neighbors(self, k: int, recall: float = DEFAULT_RECALL) -> Neighbors:
        neighbors = self.convert_neighbors(find_nearest_neighbors(self.matrix, k, recall=recall))
        self._cache_graph(neighbors)
        return neighbors

    def find_device_neighbors(self, k: int, recall: float, device: str) -> DeviceNeighbors:
        if is_search_exact(len(self), k, recall):
            return super().find_device_neighbors(k, recall, device)
        neighbors = find_device_neighbors(self.matrix, k, recall, device)
        neighbors = neighbors._replace(distances=self._convert_distances(neighbors.distances))
        self._cache_graph(neighbors.to_host(KNN_GRAPH_DEGREE))
        return neighbors

    def get_knn_graph(self) -> KnnGraph:
        """Return the graph in the input's units, reusing any search with a large enough k."""
        if len(self) > 1 and not self._graph_indices.size:
            self.find_neighbors(min(KNN_GRAPH_DEGREE, len(self) - 1))
        return KnnGraph(
            self.unique_indices, self.inverse_indices, self._graph_indices, self._graph_distances
        )

    def query_nearest(self, queries: Any, k: int) -> Neighbors:
        queries = to_dense(queries)
        check_finite(queries)
        if self._is_cosine:
            queries = _normalize_rows(queries)
        return self.convert_neighbors(query_nearest(self._scaling.apply(queries), self.matrix, k))

    def find_nearest_outside(self, rows: NDArray[np.intp], components: Indices) -> Neighbors:
        tags = (components[rows], components)
        return self.convert_neighbors(query_nearest(self.matrix[rows], self.matrix, 1, tags))

    def convert_neighbors(self, neighbors: Neighbors) -> Neighbors:
        """Convert Euclidean distances between rows of ``matrix`` to this space's metric."""
        distances = self._convert_distances(neighbors.distances)
        return Neighbors(neighbors.indices, distances, neighbors.order)

    def _convert_distances(self, euclidean: Any) -> Any:
        """Convert an array or a tensor. For unit vectors, 1 − cos θ = ‖a − b‖² / 2."""
        return (euclidean * float(self._inverse_factor)) ** 2 / 2 if self._is_cosine else euclidean

    def _cache_graph(self, neighbors: Neighbors) -> None:
        if neighbors.indices.shape[1] >= min(KNN_GRAPH_DEGREE, len(self) - 1):
            nearest = neighbors.select_nearest(KNN_GRAPH_DEGREE)
            self._graph_indices = np.ascontiguousarray(nearest.indices)
            self._graph_distances = nearest.distances * np.float32(self.unit)


def _normalize_rows(data: NDArray[Any]) -> Floats:
    """Scale each nonzero row to unit length. Dividing by its maximum first prevents overflow."""
    scaled = data / np.maximum(np.abs(data).max(axis=1, keepdims=True), np.float32(1e-37))
    norms = np.sqrt(np.vecdot(scaled, scaled))[:, np.newaxis]
    return (scaled / np.maximum(norms, 1)).astype(np.float32)


class GeneralSpace(Space):
    """Sparse rows, precomputed distances and other metrics, on scikit-learn's search."""

    def __init__(self, data: Any, metric: Any, metric_params: dict[str, Any] | None) -> None:
        check_finite(data)
        self._metric = metric
        self._metric_params = metric_params or {}
        self._is_precomputed = metric == "precomputed"
        if self._is_precomputed and data.shape[0] != data.shape[1]:
            raise InputError(
                t"With {Parameter('metric', metric)}, the distance matrix must be square, "
                t"got shape {data.shape}."
            )
        self._is_sparse_graph = self._is_precomputed and not isinstance(data, np.ndarray)
        if self._is_sparse_graph:
            self.unique_indices = self.inverse_indices = np.arange(data.shape[0])
        elif isinstance(data, np.ndarray):
            self.unique_indices, self.inverse_indices = find_unique_rows(data)
        else:
            # Two random projections suffice to distinguish sparse rows.
            projections = data @ np.random.default_rng(0).random((data.shape[1], 2))
            self.unique_indices, self.inverse_indices = find_unique_rows(projections)
        if len(self) < data.shape[0]:
            data = self._drop_duplicate_columns(data[self.unique_indices])
        self.matrix = None if self._is_precomputed else data
        self._offset = _find_large_offset(data) if metric in _EUCLIDEAN_METRICS else None
        self._data = self._subtract_offset(data)
        self._search = NearestNeighbors(
            algorithm="brute", metric=metric, metric_params=metric_params
        )
        self._search.fit(self._data)

    def find_neighbors(self, k: int, recall: float = DEFAULT_RECALL) -> Neighbors:
        if self._is_sparse_graph:  # only stored entries count, and one may be the row itself
            k = min(k, _get_min_degree(self._data) - 1)
        return _to_neighbors(*self._search.kneighbors(n_neighbors=k))

    def query_nearest(self, queries: Any, k: int) -> Neighbors:
        check_finite(queries)
        k = min(k, _get_min_degree(queries) if self._is_sparse_graph else len(self))
        queries = self._subtract_offset(self._drop_duplicate_columns(queries))
        distances, indices = self._search.kneighbors(queries, k)
        # The matrix-product form gives equal rows a small positive distance.
        distances[distances < _MIN_RELATIVE_DISTANCE * distances[:, -1:]] = 0
        return _to_neighbors(distances, indices)

    def find_nearest_outside(self, rows: NDArray[np.intp], components: Indices) -> Neighbors:
        if self._is_sparse_graph:
            raise InputError("The precomputed graph is disconnected: give it more neighbours.")
        nearest_indices = []
        nearest_distances = []
        for batch in np.array_split(rows, 1 + len(rows) * len(self) // _DISTANCE_BATCH_ELEMENTS):
            if self._is_precomputed:
                distances = self._data[batch].astype(float)
            else:
                distances = pairwise_distances(
                    self._data[batch], self._data, self._metric, **self._metric_params
                )
            distances[components[batch, np.newaxis] == components] = np.inf
            nearest_indices.append(distances.argmin(axis=1, keepdims=True))
            nearest_distances.append(distances.min(axis=1, keepdims=True))
        return _to_neighbors(np.concatenate(nearest_distances), np.concatenate(nearest_indices))

    def _subtract_offset(self, data: Any) -> Any:
        if self._offset is None:
            return data
        if isinstance(data, np.ndarray):
            return data - self._offset
        return data - csr_array(np.ones((data.shape[0], 1))) @ csr_array(self._offset[np.newaxis])

    def _drop_duplicate_columns(self, data: Any) -> Any:
        """Keep only the distances to distinct rows, if ``data`` is precomputed."""
        has_duplicates = len(self) < len(self.inverse_indices)
        return data[:, self.unique_indices] if self._is_precomputed and has_duplicates else data


def _get_min_degree(graph: Any) -> int:
    return int(np.diff(graph.indptr).min())


def _find_large_offset(data: Any) -> NDArray[np.float64] | None:
    """Return a shift per column, if scikit-learn's ‖a‖² − 2a·b + ‖b‖² would cancel without it.

    A column that contains 0 is not shifted, so sparse data stays sparse.
    """
    minima = np.ravel(to_dense(data.min(axis=0))).astype(float)
    maxima = np.ravel(to_dense(data.max(axis=0))).astype(float)
    offset = np.clip(0, minima, maxima)
    is_large = np.linalg.norm(offset) > _MAX_RELATIVE_OFFSET * np.linalg.norm(maxima - minima)
    return offset if is_large else None


def _to_neighbors(distances: NDArray[Any], indices: NDArray[Any]) -> Neighbors:
    return Neighbors(indices.astype(np.int32), distances.astype(np.float32))
