import numpy as np
from scipy.optimize import check_grad

from sonomap.embed.hda import compute_hda_objective


def test_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    class_covariances = np.array([np.cov(rng.standard_normal((4, 20))) for _ in range(3)])
    total_covariance = class_covariances.mean(axis=0) + np.eye(4)
    arguments = (total_covariance, class_covariances, np.full(3, 1 / 3))
    error = check_grad(
        lambda projection: compute_hda_objective(projection, *arguments)[0],
        lambda projection: compute_hda_objective(projection, *arguments)[1],
        rng.standard_normal(8),
    )
    assert error < 1e-4
