import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from sonomap.neighbors.graph import build_neighbor_graph, connect_components
from sonomap.neighbors.spaces import DenseSpace


@pytest.fixture
def space():
    """Three separate clusters on a line: 0 to 3, 10 to 13, and 30 to 33."""
    positions = np.concatenate([start + np.arange(4.0) for start in (0, 10, 30)])
    return DenseSpace(positions[:, np.newaxis])


def build_connected_graph(space):
    neighbors = space.find_neighbors(2)
    graph = build_neighbor_graph(neighbors.indices, neighbors.distances)
    return connect_components(graph, space.find_nearest_outside)


def test_result_has_one_component(space):
    component_count, _ = connected_components(build_connected_graph(space))
    assert component_count == 1


def test_components_are_joined_by_their_shortest_edges(space):
    graph = build_connected_graph(space)
    assert graph[3, 4] * space.unit == 7
    assert graph[7, 8] * space.unit == 17


def test_component_count_is_logged(space, caplog):
    build_connected_graph(space)
    assert "3 connected components" in caplog.text
