import numpy as np
import pytest
from scipy.optimize import check_grad
from scipy.spatial.distance import cdist

from sonomap.embed.sne import create_sne_objective
from sonomap.embed.tsne.affinities import compute_conditional_probabilities
from sonomap.neighbors.search import find_nearest_neighbors
from tests.support import generate_blobs

FLAT_POSITIONS = np.random.default_rng(0).standard_normal(60)


@pytest.fixture(scope="module")
def graph():
    """The indices and conditional probabilities of all pairs of 30 rows."""
    neighbors = find_nearest_neighbors(generate_blobs(30, spread=1)[0], 29)
    return neighbors.indices, compute_conditional_probabilities(neighbors.distances, [5])


def compute_exact_cost(flat_positions, indices, p):
    positions = flat_positions.reshape(30, 2)
    weights = np.take_along_axis(
        np.exp(-cdist(positions, positions, "sqeuclidean")), indices, axis=1
    )
    return np.sum(p * np.log(p * weights.sum(axis=1, keepdims=True) / weights))


def test_cost_matches_exact_sum(graph):
    cost, _ = create_sne_objective(*graph, 2)(FLAT_POSITIONS)
    assert cost == pytest.approx(compute_exact_cost(FLAT_POSITIONS, *graph), rel=1e-5)


def test_gradient_matches_finite_differences(graph):
    objective = create_sne_objective(*graph, 2)
    error = check_grad(
        lambda positions: compute_exact_cost(positions, *graph),
        lambda positions: objective(positions)[1],
        FLAT_POSITIONS,
    )
    assert error < 1e-3
