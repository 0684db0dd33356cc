import numpy as np
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from sonomap import HDA


def test_equal_covariances_give_the_lda_subspace():
    rng = np.random.default_rng(0)
    samples = rng.standard_normal((300, 6)) @ rng.standard_normal((6, 6))
    matrix = np.vstack([samples + 3 * rng.standard_normal(6) for _ in range(3)])
    labels = np.repeat([0, 1, 2], 300)
    expected_axes = LinearDiscriminantAnalysis().fit(matrix, labels).scalings_
    assert subspace_angles(HDA().fit(matrix, labels).components_.T, expected_axes).max() < 0.02


def test_axis_that_differs_only_in_variance_is_found():
    matrix = np.random.default_rng(0).standard_normal((2000, 5))
    labels = np.arange(2000) % 2
    matrix[:, 3] *= np.where(labels, 5, 0.3)
    axis = HDA(1).fit(matrix, labels).components_[0] * matrix.std(axis=0)
    assert abs(axis[3]) > 0.98 * np.linalg.norm(axis)
