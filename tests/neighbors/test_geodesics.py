import numpy as np
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import dijkstra

from sonomap.neighbors.geodesics import compute_geodesics
from sonomap.neighbors.graph import build_neighbor_graph
from sonomap.neighbors.search import find_nearest_neighbors
from tests.support import generate_blobs


def test_geodesics_equal_dijkstra():
    matrix, _ = generate_blobs(500, 3, spread=1)
    neighbors = find_nearest_neighbors(matrix, 6)
    graph = build_neighbor_graph(neighbors.indices, neighbors.distances)
    sources = np.arange(0, 500, 7)
    assert_allclose(compute_geodesics(graph, sources), dijkstra(graph, indices=sources), rtol=1e-5)
