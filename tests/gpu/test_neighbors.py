import numpy as np
import pytest

from sonomap.neighbors.gpu import index, search
from sonomap.neighbors.spaces import DenseSpace
from tests.oracles import compute_recall, find_exact_neighbors
from tests.support import generate_blobs


def assert_matches_exact_search(matrix, k, device, min_recall=0.985):
    actual = search.find_neighbors(matrix, k, 0.985, device).to_host()
    expected_indices, _ = find_exact_neighbors(matrix, k)
    assert compute_recall(actual.indices, expected_indices) >= min_recall
    differences = matrix[actual.indices].astype(float) - matrix[:, None]
    np.testing.assert_allclose(actual.distances, np.linalg.norm(differences, axis=2), rtol=1e-5)
    assert (np.diff(actual.distances, axis=1) >= 0).all()
    assert sorted(actual.order) == list(range(len(matrix)))


@pytest.mark.parametrize("column_count", [3, 70])
def test_neighbors_match_exact_search(device, column_count):
    assert_matches_exact_search(generate_blobs(200, column_count)[0], 10, device)


def test_probing_only_nearby_blocks_meets_the_recall(device, monkeypatch):
    monkeypatch.setattr(index, "_CELL_SIZE", 50)
    monkeypatch.setattr(search, "_SAMPLE_BLOCK_COUNT", 1)
    monkeypatch.setattr(search, "_get_bin_block_count", lambda k: 3)
    assert_matches_exact_search(generate_blobs(300, 4, classes=6)[0], 5, device, min_recall=0.97)


def test_tight_clusters_beyond_float16_precision_are_searched_exactly(device):
    assert_matches_exact_search(generate_blobs(120, 8, spread=3000)[0], 10, device)


def test_outlier_beyond_float16_range_gets_its_true_neighbors(device):
    matrix = generate_blobs(120, 8)[0]
    matrix[7] = 1e6
    assert_matches_exact_search(matrix, 10, device)


def test_cosine_distances_and_links_equal_those_of_the_cpu(device, monkeypatch):
    matrix = generate_blobs(120, 8)[0]
    cpu_space = DenseSpace(matrix, cosine=True)
    expected = cpu_space.find_neighbors(40)
    monkeypatch.setattr("sonomap.neighbors.search.MAX_EXACT_ROWS", 0)
    gpu_space = DenseSpace(matrix, cosine=True)
    actual = gpu_space.find_device_neighbors(40, 0.985, device).to_host()
    np.testing.assert_allclose(actual.distances, expected.distances, rtol=1e-4)
    np.testing.assert_allclose(
        gpu_space.get_knn_graph().distances, cpu_space.get_knn_graph().distances, rtol=1e-4
    )
