"""Making a playlist from a project's graph, filters and tags."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column
from sonomap.errors import InvalidParameterError, Parameter, UsageError
from sonomap.playlists.path import MAX_PLAYLIST_LENGTH, PathPlanner
from sonomap.playlists.rules import SequencingRules
from sonomap.playlists.walk import generate_walk
from sonomap.project.playlist import Playlist
from sonomap.project.query import graph_cache
from sonomap.project.query.columns import get_numeric_column, get_text_column
from sonomap.project.query.duplicates import compute_duplicate_distance
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.runtime.progress import log_message
from sonomap.text import format_count

DEFAULT_WALK_LENGTH = 20
_MULTI_SEED_STRAY = 0.6
_MIN_DURATION_FRACTION = 0.8


class PlaylistPlanner:
    """Plans one playlist on a graph whose nodes each stand for a row and its exact copies."""

    def __init__(
        self,
        snapshot_cache: SnapshotCache,
        snapshot: MapSnapshot,
        allowed: NDArray[np.bool_],
        *,
        correct_hubs: bool = True,
    ) -> None:
        store = snapshot_cache.store
        self._snapshot_cache = snapshot_cache
        self._snapshot = snapshot
        self._graph = graph_cache.get_track_graph(store, snapshot, correct_hubs=correct_hubs)
        knn_graph = graph_cache.get_knn_graph(store, snapshot)
        self._rules = snapshot.get_or_compute(
            "rules", lambda: _create_rules(snapshot, knn_graph.unique_indices)
        )
        allowed = allowed & ~snapshot.items.source.find_offline_items(snapshot.dataset)
        self._node_of_row = knn_graph.inverse_indices
        self._row_of_node = knn_graph.unique_indices.copy()
        # In reverse, so that the first allowed copy represents its node.
        allowed_rows = np.flatnonzero(allowed)[::-1]
        self._row_of_node[self._node_of_row[allowed_rows]] = allowed_rows
        self._allowed_nodes = allowed[self._row_of_node]

    def plan_path(
        self, stops: Sequence[int], length: int | None = None, duration: float | None = None
    ) -> Playlist:
        """Connect the rows ``stops``, with ``length`` tracks or in ``duration`` seconds."""
        _check_duration(length, duration)
        planner = PathPlanner(self._graph, self._rules, self._pin_rows(stops), self._allowed_nodes)
        if duration is not None:
            nodes = planner.plan_with_duration(duration, self._get_durations())
        elif length is not None:
            nodes = planner.plan_with_length(length)
        else:
            nodes = planner.plan_shortest()
        return self._create_playlist(nodes)

    def plan_walk(
        self,
        seeds: Sequence[int],
        length: int | None = None,
        duration: float | None = None,
        stray: float | None = None,
        seed: int | None = None,
    ) -> Playlist:
        """Walk from the rows ``seeds``. By default only a walk from several returns to them."""
        if not seeds:
            raise UsageError("A walk starts from an item: name one.")
        if stray is None:
            stray = 1.0 if len(seeds) == 1 else _MULTI_SEED_STRAY
        if not 0 <= stray <= 1:
            raise InvalidParameterError("stray", stray, "from 0 to 1")
        if length is not None and not 1 <= length <= MAX_PLAYLIST_LENGTH:
            raise InvalidParameterError("length", length, f"from 1 to {MAX_PLAYLIST_LENGTH}")
        _check_duration(length, duration)
        steps = generate_walk(
            self._graph,
            self._rules,
            self._pin_rows(seeds),
            self._allowed_nodes,
            stray,
            np.random.default_rng(seed),
        )
        if duration is None:
            return self._create_playlist(_take_tracks(steps, length))
        return self._create_playlist(_take_duration(steps, duration, self._get_durations()))

    def _pin_rows(self, rows: Sequence[int]) -> list[int]:
        """Return the nodes of ``rows``, and make these copies represent them."""
        nodes = self._node_of_row[rows]
        self._row_of_node[nodes] = rows
        return nodes.tolist()

    def _get_durations(self) -> Column:
        durations = get_numeric_column(self._snapshot, "seconds")[self._row_of_node]
        if not (durations > 0).all():
            raise UsageError(
                t"A duration needs items that have a length: give {Parameter('length')} instead."
            )
        return durations

    def _create_playlist(self, nodes: list[int]) -> Playlist:
        return Playlist(self._snapshot_cache, self._snapshot, self._row_of_node[nodes].tolist())


def _create_rules(snapshot: MapSnapshot, rows: NDArray[np.integer]) -> SequencingRules:
    # Slices of one file are spaced out as one artist's songs are.
    column_names = ("file", "") if snapshot.items.is_sliced else ("artist", "title")
    artists, titles = (get_text_column(snapshot, name)[rows] for name in column_names)
    return SequencingRules(artists, titles, compute_duplicate_distance(snapshot))


def _check_duration(length: int | None, duration: float | None) -> None:
    if duration is None:
        return
    if length is not None:
        raise UsageError(
            t"{Parameter('length')} and {Parameter('minutes')} conflict: give one or the other."
        )
    if not duration > 0:
        raise InvalidParameterError("minutes", duration / 60, "greater than 0")


def _take_tracks(steps: Iterator[int], length: int | None) -> list[int]:
    nodes = list(islice(steps, length or DEFAULT_WALK_LENGTH))
    if length is not None and len(nodes) < length:
        raise _create_shortage_error(nodes)
    if length is None and len(nodes) < DEFAULT_WALK_LENGTH:
        track_count = format_count(len(nodes), "track")
        log_message(f"The walk ends after {track_count}: no other can be used.")
    return nodes


def _take_duration(steps: Iterator[int], duration: float, durations: Column) -> list[int]:
    """Take steps for as long as each brings the total closer to ``duration`` seconds."""
    nodes: list[int] = []
    for node in islice(steps, MAX_PLAYLIST_LENGTH):
        if nodes and durations[nodes].sum() + durations[node] / 2 > duration:
            return nodes
        nodes.append(node)
    if durations[nodes].sum() < _MIN_DURATION_FRACTION * duration:
        raise _create_shortage_error(nodes)
    return nodes


def _create_shortage_error(nodes: Sequence[int]) -> UsageError:
    return UsageError(
        f"Only {len(nodes)} different tracks can be used: ask for less, or filter less."
    )
