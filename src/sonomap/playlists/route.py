"""Find the smoothest route of a given length through a candidate set.

Inside this module, a route is an array of indices into the candidate set.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sonomap.playlists.candidates import CandidateSet, estimate_distances
from sonomap.playlists.graph import TrackGraph
from sonomap.playlists.rules import ARTIST_GAP, SequencingRules

type _Route = NDArray[np.intp]
type _Costs = NDArray[np.floating]

_STEP_COST_EXPONENT = 6
"""It is high because one long step is more audible than many moderate ones."""
_PROGRESS_COST_WEIGHT = 0.01
_SAME_ARTIST_PENALTY = 1e6
_MIN_REVERSAL_GAIN = 1e-9
_MAX_REPLACEMENT_PASSES = 4


def optimize_route(
    graph: TrackGraph,
    rules: SequencingRules,
    candidates: CandidateSet,
    intermediate_count: int,
    previous_nodes: Sequence[int],
) -> list[int]:
    """Return the start node, ``intermediate_count`` candidates, and the end node.

    ``previous_nodes`` are played before the start, and count toward the spacing of artists.
    """
    nodes = candidates.nodes
    step_costs = _compute_step_costs(graph, candidates, intermediate_count + 1)
    artist_penalties = _SAME_ARTIST_PENALTY * rules.match_artists(nodes, nodes)
    recent_nodes = list(previous_nodes[-ARTIST_GAP:])
    recent_penalties = _SAME_ARTIST_PENALTY * rules.match_artists(nodes, recent_nodes)

    total_costs = step_costs + artist_penalties
    route = _find_monotonic_route(total_costs, intermediate_count)
    _apply_two_opt(route, total_costs)
    for _ in range(_MAX_REPLACEMENT_PASSES):
        if not _replace_tracks(route, step_costs, artist_penalties, recent_penalties):
            break
    return nodes[route].tolist()


def _compute_step_costs(graph: TrackGraph, candidates: CandidateSet, step_count: int) -> _Costs:
    """Return the cost of a step between each pair of candidates.

    It is (d / median(d))⁶ + 0.01 (Δprogress × ``step_count``)², where d is the distance divided
    by the fourth root of the product of the two local scales.
    """
    nodes = candidates.nodes
    # This is half of the hubness correction, because a step should be short in absolute terms too.
    scale_roots = graph.scales[nodes] ** 0.25
    distances = estimate_distances(graph, nodes, nodes) / np.outer(scale_roots, scale_roots)
    relative_distances = (distances / (np.median(distances) + 1e-30)).astype(float)
    # Without the progress term, a route stays in one cluster and then takes one long step.
    progress_steps = np.abs(candidates.progress[:, np.newaxis] - candidates.progress) * step_count
    progress_costs = _PROGRESS_COST_WEIGHT * np.square(progress_steps)
    return relative_distances**_STEP_COST_EXPONENT + progress_costs


def _find_monotonic_route(costs: _Costs, intermediate_count: int) -> _Route:
    """Minimize the cost by dynamic programming. Indices only increase, so none is repeated."""
    node_count = len(costs)
    incoming_costs = np.where(np.tri(node_count, k=-1, dtype=bool), costs, np.inf)
    route_costs = incoming_costs[:, 0]
    predecessors_by_step = []
    for _ in range(intermediate_count):
        extended_costs = incoming_costs + route_costs
        predecessors = extended_costs.argmin(axis=1)
        predecessors_by_step.append(predecessors)
        route_costs = extended_costs[np.arange(node_count), predecessors]
    reversed_route = [node_count - 1]
    for predecessors in reversed(predecessors_by_step):
        reversed_route.append(predecessors[reversed_route[-1]])
    return np.array([0, *reversed(reversed_route)])


def _apply_two_opt(route: _Route, costs: _Costs) -> None:
    """Reverse sections in place while that lowers the cost: a long route is not monotonic."""
    for _ in range(len(route)):
        sources = route[:-1]
        targets = route[1:]
        edge_costs = costs[sources, targets]
        gains = (
            edge_costs[:, np.newaxis]
            + edge_costs
            - costs[np.ix_(sources, sources)]
            - costs[np.ix_(targets, targets)]
        )
        first, last = np.unravel_index(np.triu(gains, 2).argmax(), gains.shape)
        if last - first < 2 or gains[first, last] <= _MIN_REVERSAL_GAIN:
            return
        route[first + 1 : last + 1] = route[last:first:-1].copy()


def _replace_tracks(
    route: _Route, step_costs: _Costs, artist_penalties: _Costs, recent_penalties: _Costs
) -> bool:
    """Replace each inner track with the best unused one, and return whether any changed.

    Unlike the earlier stages, this penalizes a repeated artist up to ``ARTIST_GAP`` tracks away.
    """
    has_changed = False
    for position in range(1, len(route) - 1):
        previous = route[position - 1]
        following = route[position + 1]
        window = route[max(0, position - ARTIST_GAP) : position + ARTIST_GAP + 1]
        nearby = np.delete(window, min(position, ARTIST_GAP))
        costs = step_costs[previous] + step_costs[following] + artist_penalties[nearby].sum(axis=0)
        costs += artist_penalties[previous] + artist_penalties[following]  # adjacent counts twice
        if position < ARTIST_GAP:
            costs += recent_penalties[:, position - ARTIST_GAP :].sum(axis=1)
        costs[np.delete(route, position)] = np.inf
        if costs.min() < costs[route[position]]:
            route[position] = costs.argmin()
            has_changed = True
    return has_changed
