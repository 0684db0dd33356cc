import numpy as np
import pytest

from sonomap.embed.tsne import tree
from sonomap.kernels.memory import create_shape


@pytest.fixture(params=[33, 100, 128, 1001])
def positions(request):
    return np.random.default_rng(request.param).standard_normal((request.param, 2), np.float32)


def compute_nodes(positions):
    kd_tree = tree.KdTree(len(positions), create_shape(2))
    kd_tree.update_nodes(positions)
    return kd_tree.nodes


def test_blockwise_update_equals_serial_update(positions, monkeypatch):
    expected = compute_nodes(positions)
    monkeypatch.setattr(tree, "_BLOCK_LEVEL_COUNT", 4)
    assert np.array_equal(compute_nodes(positions), expected)


def test_root_holds_the_moments_of_all_points(positions):
    expected = [*positions.mean(axis=0), len(positions), positions.var(axis=0).sum()]
    assert np.allclose(compute_nodes(positions)[-2], expected, rtol=1e-4)
