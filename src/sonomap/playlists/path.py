"""Plan a playlist that changes gradually from one track to another, through optional stops."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sonomap.errors import InvalidParameterError, Parameter, UsageError
from sonomap.playlists.candidates import select_candidates
from sonomap.playlists.graph import Nodes, TrackGraph
from sonomap.playlists.polyline import compute_segment_lengths
from sonomap.playlists.route import optimize_route
from sonomap.playlists.rules import ARTIST_GAP, SequencingRules

MAX_PLAYLIST_LENGTH = 500
_MAX_DURATION_ATTEMPTS = 6
_MIN_DURATION_FRACTION = 0.8


class PathPlanner:
    """Plans paths that visit ``stops`` in order, with only ``allowed`` nodes between them."""

    def __init__(
        self,
        graph: TrackGraph,
        rules: SequencingRules,
        stops: Sequence[int],
        allowed: NDArray[np.bool_],
    ) -> None:
        if len(stops) < 2:
            raise UsageError(f"A path needs a first and a last track, got {len(stops)}: name both.")
        if len(set(stops)) < len(stops):
            raise UsageError("Two of the path's stops are the same sound: choose different ones.")
        self._graph = graph
        self._rules = rules
        self._stops = list(stops)
        self._allowed = allowed.copy()
        self._allowed[self._stops] = False
        self._legs: list[Nodes] = []  # the graph's path between each pair of consecutive stops

    def plan_shortest(self) -> list[int]:
        """Return the shortest path or, if it violates a rule, the best of at most its length."""
        allowed = self._allowed.copy()
        path = self._stops[:1]
        legs = []
        for start, end in pairwise(self._stops):
            leg = self._graph.find_shortest_path(start, end, allowed)
            legs.append(leg)
            path += leg[1:].tolist()
            allowed[path] = False
        if not self._violates_rules(path):
            return path
        self._legs = legs
        return self._plan_path(len(path))

    def plan_with_length(self, length: int) -> list[int]:
        """Return a path of exactly ``length`` tracks, including the stops."""
        if not len(self._stops) <= length <= MAX_PLAYLIST_LENGTH:
            requirement = f"from {len(self._stops)} to {MAX_PLAYLIST_LENGTH} for this path"
            raise InvalidParameterError("length", length, requirement)
        path = self._plan_path(length)
        if len(path) < length:
            raise UsageError(
                t"Only {len(path)} different tracks are left, and {length} were requested: "
                t"lower {Parameter('length')}, or filter less."
            )
        return path

    def plan_with_duration(
        self, target_seconds: float, track_seconds: NDArray[np.floating]
    ) -> list[int]:
        """Return a path that lasts about ``target_seconds``, given each node's duration.

        The track count is estimated from the median duration, then corrected from each result.
        """
        usable_seconds = track_seconds[self._allowed] if self._allowed.any() else track_seconds
        estimated_length = target_seconds / np.median(usable_seconds)
        paths_by_length: dict[int, list[int]] = {}
        for _ in range(_MAX_DURATION_ATTEMPTS):
            length = int(np.clip(round(estimated_length), len(self._stops), MAX_PLAYLIST_LENGTH))
            if length in paths_by_length:
                break
            path = self._plan_path(length)
            paths_by_length[length] = path
            estimated_length = len(path) * target_seconds / track_seconds[path].sum()

        best_path = min(
            paths_by_length.values(),
            key=lambda path: abs(track_seconds[path].sum() - target_seconds),
        )
        total_seconds = track_seconds[best_path].sum()
        is_at_limit = len(best_path) == MAX_PLAYLIST_LENGTH or len(best_path) < max(paths_by_length)
        if is_at_limit and total_seconds < _MIN_DURATION_FRACTION * target_seconds:
            raise UsageError(
                f"The {len(best_path)} tracks that can be used last {total_seconds / 60:.1f} "
                "minutes: request a shorter playlist, or filter less."
            )
        return best_path

    def _violates_rules(self, path: list[int]) -> bool:
        index = self._graph.index
        distances = index.compute_distances(index.matrix[path], np.array(path))
        positions = np.arange(len(path))
        gaps = np.abs(positions[:, np.newaxis] - positions)
        repeats_recording = self._rules.match_recordings(path, path, distances)
        repeats_artist = self._rules.match_artists(path, path) & (gaps <= ARTIST_GAP)
        return bool(((repeats_recording | repeats_artist) & (gaps > 0)).any())

    def _plan_path(self, length: int) -> list[int]:
        """Return up to ``length`` tracks, divided among the legs in proportion to distance."""
        graph = self._graph
        if not self._legs:
            self._legs = [
                graph.find_shortest_path(start, end, self._allowed, exponent=2)
                for start, end in pairwise(self._stops)
            ]
        leg_distances = np.array(
            [compute_segment_lengths(graph.index.matrix[leg]).sum() for leg in self._legs]
        )
        path = self._stops[:1]
        for index, leg in enumerate(self._legs):
            remaining_steps = length - len(path)
            later_leg_count = len(self._legs) - index - 1
            step_count = round(remaining_steps * leg_distances[index] / leg_distances[index:].sum())
            intermediate_count = int(np.clip(step_count, 1, remaining_steps - later_leg_count)) - 1
            candidates = select_candidates(
                graph, self._rules, leg, self._allowed, path + self._stops, intermediate_count
            )
            intermediate_count = min(intermediate_count, candidates.max_intermediate_count)
            route = optimize_route(graph, self._rules, candidates, intermediate_count, path[:-1])
            path += route[1:]
        return path
