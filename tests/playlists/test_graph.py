"""Shortest paths and hubness correction."""

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra
from scipy.stats import skew
from sklearn.neighbors import kneighbors_graph

import sonomap
from sonomap.neighbors.hubs import compute_local_scales, correct_hubness
from sonomap.neighbors.search import find_nearest_neighbors
from tests.support import generate_blobs


def test_uncorrected_path_matches_dijkstra(tmp_path):
    matrix = np.random.default_rng(0).random((400, 3))
    project = sonomap.build(matrix, tmp_path)
    graph = kneighbors_graph(matrix, 10, mode="distance")
    expected_lengths = dijkstra(graph, directed=False, indices=0)
    for end in range(1, 400, 40):
        rows = project.playlist_path(0, end, correct_hubs=False).rows
        assert rows[0] == 0
        assert rows[-1] == end
        length = np.linalg.norm(np.diff(matrix[rows], axis=0), axis=1).sum()
        assert length == pytest.approx(expected_lengths[end], rel=1e-5)


def test_hubness_correction_halves_in_degree_skew():
    def compute_in_degree_skew(indices):
        return skew(np.bincount(indices.ravel(), minlength=1000))

    neighbors = find_nearest_neighbors(generate_blobs(1000, 60, spread=0)[0], 32)
    corrected = correct_hubness(neighbors, compute_local_scales(neighbors), 10)
    original_skew = compute_in_degree_skew(neighbors.indices[:, :10])
    assert compute_in_degree_skew(corrected.indices) < original_skew / 2
