import numpy as np
import pytest

from sonomap.embed.tsne.forces import ForceEvaluator
from tests.embed.tsne.support import convert_to_dense, generate_affinities
from tests.oracles import compute_exact_forces, compute_relative_error
from tests.support import generate_blobs

ROW_COUNT = 1700  # enough for several threads


@pytest.fixture(scope="module")
def affinities():
    return generate_affinities(ROW_COUNT)


@pytest.mark.parametrize("dimension_count", [1, 2, 3, 10])
@pytest.mark.parametrize(("angle", "tolerance"), [(0, 1e-5), (0.5, 0.03)])
def test_forces_match_exact_sums(affinities, dimension_count, angle, tolerance):
    positions = 3 * generate_blobs(ROW_COUNT, dimension_count, 9)[0]
    attraction, repulsion, normalizer, divergence = compute_exact_forces(
        convert_to_dense(affinities), positions.astype(float)
    )
    forces = ForceEvaluator(affinities, dimension_count, angle)
    forces.update(positions)
    assert compute_relative_error(forces.attraction, attraction) < 1e-5
    assert compute_relative_error(forces.repulsion, repulsion) < tolerance
    # In ten dimensions the bounding boxes are loose, and more so with eight SIMD lanes.
    normalizer_tolerance = tolerance / (2 if dimension_count > 3 else 3)
    assert forces.compute_normalizer() == pytest.approx(normalizer, rel=normalizer_tolerance)
    assert forces.compute_divergence(positions) == pytest.approx(divergence, rel=tolerance)


def test_gradient_matches_finite_differences():
    affinities = generate_affinities(40)
    p = convert_to_dense(affinities)
    positions = generate_blobs(40, 2, spread=1)[0]

    def compute_divergence(perturbation):
        return compute_exact_forces(p, positions + perturbation)[3]

    perturbations = 1e-5 * np.eye(80).reshape(80, 40, 2)
    expected = [
        (compute_divergence(step) - compute_divergence(-step)) / 2e-5 for step in perturbations
    ]
    forces = ForceEvaluator(affinities, 2, angle=0)
    forces.update(positions)
    gradient = 4 * (forces.attraction - forces.repulsion / forces.compute_normalizer())
    assert compute_relative_error(gradient, np.reshape(expected, (40, 2))) < 1e-4
