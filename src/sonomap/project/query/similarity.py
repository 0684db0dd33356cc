"""Finding the items nearest to an item, to several, or to a file."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.pipeline.analysis import AnalysisFailure
from sonomap.dataset import Floats
from sonomap.errors import InputError, InvalidParameterError, UnreadableAudioError, UsageError
from sonomap.neighbors.query import QueryIndex, select_candidates
from sonomap.paths import AnyPath, resolve_path
from sonomap.paths.placeholders import reject_placeholder
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.sources.audio_analysis import attach_stored_model
from sonomap.storage.store import Store
lazy from sonomap.audio.pipeline.dispatch import analyze_files

_EXTRA_CANDIDATE_COUNT = 32  # covers the rounding error of the estimated distances
_QUERY_BATCH_SIZE = 16
_TIME_TOLERANCE_SECONDS = 1e-6


class Match(NamedTuple):
    """An item's name, and its distance from the query in the map's scaled features."""

    item: str
    distance: float


class RowIndex(int):
    """A query that is the index of a row, as opposed to an item whose name is a number."""


def find_similar(
    store: Store,
    snapshot: MapSnapshot,
    queries: Sequence[Any],
    count: int,
    allowed: NDArray[np.bool_],
    weights: Mapping[str, float] | None = None,
) -> tuple[list[int], list[float]]:
    """Return the ``count`` nearest ``allowed`` rows and their distances.

    A query is a ``RowIndex``, a name, an audio file, or a vector of the table's columns. The
    distance from a query with several slices is that of its nearest one, and the distance from
    several queries is their mean.
    """
    if not queries:
        raise UsageError("There is nothing to look for: give a query.")
    if count < 1:
        raise InvalidParameterError("n", count, "1 or more")
    index, column_weights = _get_weighted_index(snapshot, weights)
    query_vectors = []
    query_rows: list[int] = []
    for query in queries:
        if rows := _find_query_rows(snapshot, query):
            query_rows += rows
            query_vectors.append(index.matrix[rows])
        else:
            query_vectors.append(_compute_features(store, snapshot, query) * column_weights)

    estimates = _estimate_distances(index, query_vectors)
    estimates[~allowed] = np.inf
    estimates[query_rows] = np.inf
    overlap_count = _count_overlapping_slices(snapshot)
    candidate_count = (count + len(query_rows)) * max(1, overlap_count) + _EXTRA_CANDIDATE_COUNT
    candidates = select_candidates(estimates, candidate_count)
    distances = _combine_distances(
        query_vectors, lambda batch: index.compute_distances(batch, candidates)
    )
    order = np.argsort(distances, kind="stable")[:candidate_count]
    if overlap_count > 2:
        order = order[_select_disjoint_slices(snapshot, candidates[order], query_rows)]
    order = order[:count]
    return candidates[order].tolist(), distances[order].tolist()


def create_matches(
    snapshot: MapSnapshot, rows: Sequence[int], distances: Sequence[float]
) -> list[Match]:
    return [
        Match(snapshot.ids[row], distance) for row, distance in zip(rows, distances, strict=True)
    ]


def _get_weighted_index(
    snapshot: MapSnapshot, weights: Mapping[str, float] | None
) -> tuple[QueryIndex, Any]:
    if not weights:
        return snapshot.index, np.float32(1)
    column_weights = np.asarray(snapshot.dataset.plan.compute_column_weights(weights), np.float32)
    index = snapshot.get_or_compute(
        "weighted", lambda: QueryIndex(snapshot.features * column_weights), version=dict(weights)
    )
    return index, column_weights


def _find_query_rows(snapshot: MapSnapshot, query: Any) -> list[int]:
    """Return the rows that ``query`` names, or none if it is outside the project."""
    if isinstance(query, RowIndex):
        return [query]
    if isinstance(query, np.ndarray):
        return []
    if isinstance(query, str | os.PathLike) and os.path.isfile(resolve_path(query)):
        # A file elsewhere may share its name with an item.
        return snapshot.resolver.find_by_path(query)
    return snapshot.resolver.find_all(query)


def _compute_features(store: Store, snapshot: MapSnapshot, query: AnyPath | np.ndarray) -> Floats:
    """Return the (slices, columns) features of an outside query, scaled as the map's are."""
    if isinstance(query, np.ndarray):
        vectors = query.reshape(1, -1)
        column_count = len(snapshot.items.measured.dataset.columns)
        if vectors.shape[1] != column_count or not np.isfinite(vectors).all():
            raise InputError(f"A query must be {column_count} finite numbers: check its columns.")
    else:
        vectors = _analyze_query_file(store, snapshot, query)
    return snapshot.stored_map.scaling.apply(snapshot.items.transform(vectors))


def _analyze_query_file(store: Store, snapshot: MapSnapshot, query: AnyPath) -> Floats:
    if snapshot.config.analysis is None:
        raise UsageError(
            "This project is a table, so a file cannot be compared with it: name one of its rows."
        )
    path = resolve_path(query)
    reject_placeholder(path)
    analysis = replace(snapshot.config.analysis, descriptors=False)
    [[(_, result)]] = analyze_files([path], [0], attach_stored_model(store, analysis, [], []))
    if isinstance(result, AnalysisFailure):
        raise UnreadableAudioError(f"{query} is {result.reason}. Try another file.")
    return result.vectors


def _is_single_vector(query_vectors: Sequence[Floats]) -> bool:
    return len(query_vectors) == 1 and len(query_vectors[0]) == 1


def _estimate_distances(index: QueryIndex, query_vectors: Sequence[Floats]) -> Floats:
    """Return values that rank all rows approximately as their combined distances do."""
    if _is_single_vector(query_vectors):
        return index.estimate_squared_distances(query_vectors[0])[0]
    return _combine_distances(
        query_vectors, lambda batch: np.sqrt(index.estimate_squared_distances(batch))
    )


def _combine_distances(
    query_vectors: Sequence[Floats], compute_distances: Callable[[Floats], np.ndarray]
) -> Floats:
    """Return the mean over queries of the minimum over each query's slices."""
    if _is_single_vector(query_vectors):
        return compute_distances(query_vectors[0])[0]
    query_distances = []
    for vectors in query_vectors:
        batches = np.array_split(vectors, math.ceil(len(vectors) / _QUERY_BATCH_SIZE))
        batch_minima = [compute_distances(batch).min(axis=0) for batch in batches]
        query_distances.append(np.min(batch_minima, axis=0))
    return np.mean(query_distances, axis=0)


def _count_overlapping_slices(snapshot: MapSnapshot) -> int:
    """Return how many slices start within one slice length of a given one."""
    analysis = snapshot.config.analysis
    if analysis is None or not analysis.hop:
        return 0
    return int(2 * float(analysis.slice or 0) / analysis.hop)


def _select_disjoint_slices(
    snapshot: MapSnapshot, ranked_rows: NDArray[np.intp], query_rows: list[int]
) -> list[int]:
    """Return the indices of the ``ranked_rows`` that overlap neither a query nor a better row."""
    starts = snapshot.dataset.metadata["start"]
    durations = snapshot.dataset.metadata["seconds"]
    taken_rows = list(query_rows)
    indices = []
    for index, row in enumerate(ranked_rows.tolist()):
        is_same_file = snapshot.items.uids[taken_rows] == snapshot.items.uids[row]
        offsets = np.abs(starts[taken_rows] - starts[row])
        if not (is_same_file & (offsets < durations[row] - _TIME_TOLERANCE_SECONDS)).any():
            taken_rows.append(row)
            indices.append(index)
    return indices
