import numpy as np
import pytest
import torch
from scipy import sparse

from sonomap import TSNE
from sonomap.embed.tsne import affinities as cpu_affinities
from sonomap.embed.tsne.gpu.affinities import (
    compute_conditional_probabilities,
    compute_joint_probabilities,
)
from sonomap.embed.tsne.gpu.mesh import Mesh
from sonomap.embed.tsne.gpu.optimizer import GpuOptimizer
from sonomap.embed.tsne.schedule import Step
from sonomap.metrics import trustworthiness
from sonomap.neighbors import Neighbors
from sonomap.neighbors.gpu.search import DeviceNeighbors
from sonomap.neighbors.search import find_nearest_neighbors
from tests.oracles import compute_exact_forces, compute_relative_error
from tests.support import generate_blobs

ROW_COUNT = 70


def convert_to_dense(row_offsets, columns, values):
    return sparse.csr_array((values, columns, row_offsets), (ROW_COUNT, ROW_COUNT)).toarray()


@pytest.fixture
def neighbors():
    return find_nearest_neighbors(generate_blobs(ROW_COUNT)[0], 40)


@pytest.fixture
def affinities(neighbors, device):
    return compute_joint_probabilities(DeviceNeighbors.from_host(neighbors, device), [10], 0.0)


@pytest.fixture
def dense_p(affinities):
    return convert_to_dense(*(tensor.cpu().numpy() for tensor in affinities)).astype(float)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e9])
def test_each_row_has_the_requested_perplexity(device, scale):
    distances = scale * np.sort(np.random.default_rng(0).lognormal(0, 3, (12, 45)))
    tensor = torch.tensor(distances, dtype=torch.float32, device=device)
    p = compute_conditional_probabilities(tensor, [12]).cpu().numpy()
    np.testing.assert_allclose(p.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(np.exp(-(p * np.log(p + 1e-30)).sum(axis=1)), 12, rtol=1e-3)


def test_joint_probabilities_equal_those_of_the_cpu_in_the_given_order(neighbors, device):
    order = np.random.default_rng(0).permutation(ROW_COUNT)
    ordered = DeviceNeighbors.from_host(
        Neighbors(neighbors.indices, neighbors.distances, order), device
    )
    gpu_affinities = compute_joint_probabilities(ordered, [4, 10], 0.02)
    actual = convert_to_dense(*(tensor.cpu().numpy() for tensor in gpu_affinities))
    cpu = cpu_affinities.compute_joint_probabilities(
        neighbors.indices,
        cpu_affinities.compute_conditional_probabilities(neighbors.distances, [4, 10]),
        prune_fraction=0.02,
    )
    expected = convert_to_dense(cpu.row_offsets, cpu.columns, cpu.probabilities)[order][:, order]
    assert compute_relative_error(actual, expected) < 1e-3
    assert (actual == actual.T).all()


@pytest.mark.parametrize(("scale", "offset"), [(0.01, 0), (0.3, 0), (3, 0), (3, 500)])
def test_mesh_repulsion_matches_exact_sums(device, scale, offset):
    positions = scale * generate_blobs(300, 2, 9)[0] + offset
    _, expected, expected_z, _ = compute_exact_forces(np.zeros((300, 300)), positions.astype(float))
    mesh = Mesh(device)
    mesh.cover((offset, offset), 2 * float(np.abs(positions - offset).max()))
    repulsion = torch.empty((300, 2), device=device)
    z = mesh.compute_repulsion(torch.tensor(positions, device=device), repulsion)
    assert compute_relative_error(repulsion.cpu(), expected) < 0.015
    assert float(z) == pytest.approx(expected_z, rel=0.002)


def test_first_step_follows_the_exact_gradient(affinities, dense_p):
    positions = generate_blobs(ROW_COUNT, 2, 9)[0]
    attraction, repulsion, z, _ = compute_exact_forces(dense_p, positions.astype(float))
    gradient = 4 * attraction + 0.001 * positions - repulsion / z
    optimizer = GpuOptimizer(affinities, positions)
    optimizer.apply_step(Step(4.0, 0.001, 10.0, 0.8, 0.2))
    displacement = optimizer.get_positions() - positions
    assert compute_relative_error(displacement, -10 * 0.86 * gradient) < 0.01  # gain 0.85 + 0.01
    assert optimizer.compute_gradient_norm() == pytest.approx(4 * np.linalg.norm(gradient), 0.01)


def test_divergence_matches_the_exact_sum(affinities, dense_p):
    positions = generate_blobs(ROW_COUNT, 2, 9)[0]
    expected = compute_exact_forces(dense_p, positions.astype(float))[3]
    actual = GpuOptimizer(affinities, positions).compute_divergence()
    assert actual == pytest.approx(expected, rel=0.002)


def test_estimator_follows_the_exact_descent_of_the_cpu(request):
    matrix = generate_blobs(40)[0]
    options = {
        "perplexity": 8,
        "max_iter": 8,
        "init": generate_blobs(40, 2, 9)[0],
        "learning_rate": 5,
    }
    expected = TSNE(angle=0, **options).fit_transform(matrix)
    request.getfixturevalue("forced_gpu")
    actual = TSNE(**options).fit_transform(matrix)
    assert not np.array_equal(actual, expected)
    assert compute_relative_error(actual, expected) < 0.02


@pytest.mark.parametrize("k", [10, 100])
def test_scores_equal_those_of_the_cpu(request, k):
    matrix = generate_blobs(400, 20)[0]
    expected = trustworthiness(matrix, matrix[:, :2], n_neighbors=k)
    request.getfixturevalue("forced_gpu")
    assert trustworthiness(matrix, matrix[:, :2], n_neighbors=k) == pytest.approx(expected, 1e-9)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="too slow without a CUDA GPU")
@pytest.mark.parametrize("row_count", [3, 300, 20_000])
def test_full_layout_is_reproducible_and_as_good_as_that_of_the_cpu(row_count):
    matrix = generate_blobs(row_count, 20, 30, spread=2)[0]
    first, second, cpu = (
        TSNE(random_state=0, device=device).fit(matrix) for device in ("cuda", "cuda", "cpu")
    )
    assert np.array_equal(first.embedding_, second.embedding_)
    assert first.kl_divergence_ == pytest.approx(cpu.kl_divergence_, rel=0.03, abs=0.02)
