"""Queries on data far from the origin, against a float64 brute force."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import sonomap
from sonomap.neighbors.query import RELATIVE_TOLERANCE, QueryIndex
from sonomap.neighbors.spaces import GeneralSpace

ROW_COUNT = 1200


def generate_noise_matrix(column_count=8):
    return np.random.default_rng(0).normal(size=(ROW_COUNT, column_count))


def generate_offset_matrix(offset, column_count=8):
    if offset == "clusters":
        centers = 1e4 * np.random.default_rng(1).normal(size=(3, column_count))
        offset = centers[np.arange(ROW_COUNT) % 3]
    return (generate_noise_matrix(column_count) + offset).astype(np.float32)


@pytest.fixture(params=[0, 100, 400, 1e4, "clusters"])
def offset(request):
    return request.param


@pytest.mark.parametrize("column_count", [1, 8, 768])
def test_squared_distances_are_within_tolerance(offset, column_count):
    matrix = generate_offset_matrix(offset, column_count)
    expected = cdist(matrix[:30], matrix, "sqeuclidean")
    np.testing.assert_allclose(
        QueryIndex(matrix).estimate_squared_distances(matrix[:30]), expected, RELATIVE_TOLERANCE
    )


def test_find_within_equals_brute_force(offset):
    matrix = generate_offset_matrix(offset)
    expected = np.flatnonzero(cdist(matrix[:1], matrix)[0] < 3)
    np.testing.assert_array_equal(QueryIndex(matrix).find_within(matrix[0], 3), expected)


@pytest.mark.parametrize("query_rows", [[0], [7], [3, 6]])
def test_similar_equals_brute_force(offset, query_rows, tmp_path):
    matrix = generate_offset_matrix(offset)
    project = sonomap.build(matrix, tmp_path, method="pca")
    distances = cdist(matrix[query_rows], matrix).mean(axis=0)
    distances[query_rows] = np.inf
    matches = project.similar([str(row) for row in query_rows], 10)
    assert [int(match.item) for match in matches] == distances.argsort()[:10].tolist()


def test_similar_resolves_tight_cluster_far_from_majority(tmp_path):
    matrix = generate_offset_matrix(1e4)
    matrix[:200] = 1e-4 * generate_noise_matrix()[:200]
    matches = sonomap.build(matrix, tmp_path, method="pca").similar("0", 10)
    expected = cdist(matrix[:1], matrix)[0].argsort()[1:11]
    assert [int(match.item) for match in matches] == expected.tolist()


@pytest.mark.parametrize("shift", [400, 1024 * 16])
def test_playlists_are_translation_invariant(shift, tmp_path):
    matrix = np.round(generate_noise_matrix() * 256) / 256  # exact in float32 after the shift
    centered = sonomap.build(matrix, tmp_path / "centered", method="pca")
    shifted = sonomap.build(matrix + shift, tmp_path / "shifted", method="pca")
    assert shifted.playlist_path(0, 1, length=12).rows == (
        centered.playlist_path(0, 1, length=12).rows
    )


def test_large_duplicate_group_in_distant_cluster(tmp_path):
    matrix = generate_offset_matrix("clusters")
    matrix[:100] = matrix[0] + 0.01 * generate_noise_matrix()[:100]
    project = sonomap.build(matrix, tmp_path, method="pca")
    snapshot = project.map()
    radius = 2 * cdist(snapshot.features[:1], snapshot.features[:100]).max()
    groups = project.duplicates(within=radius / snapshot.index.typical_distance)
    assert [[int(match.item) for match in group] for group in groups] == [list(range(100))]


@pytest.mark.parametrize(
    ("container", "metric"),
    [(np.asarray, "minkowski"), (np.asarray, "sqeuclidean"), (csr_array, "euclidean")],
)
def test_general_space_equals_brute_force(container, metric):
    matrix = generate_noise_matrix() + 1e8
    space = GeneralSpace(container(matrix[50:]), metric, None)
    expected = cdist(matrix[:50], matrix[50:]).argsort(axis=1)[:, :10]
    np.testing.assert_array_equal(space.query_nearest(container(matrix[:50]), 10).indices, expected)
