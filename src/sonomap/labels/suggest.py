"""Active learning: selection of the rows to label next."""

import numpy as np
from scipy import linalg

from sonomap.dataset import Floats
from sonomap.labels.examples import RowIndices

_POOL_SIZE = 600
_NOISE_VARIANCE = 0.1


def suggest_rows(
    basis: Floats, gram: Floats, confidence: Floats, labeled_indices: RowIndices, count: int
) -> RowIndices:
    """Select the ``count`` rows whose labels most reduce the variance of low-confidence rows.

    Ridge regression is a Gaussian process, whose variance does not depend on the label values.
    Each greedy choice is therefore conditioned on the earlier ones, which avoids redundancy.
    """
    unlabeled_count = len(basis) - len(labeled_indices)
    count = min(count, unlabeled_count)
    if not count:
        return labeled_indices[:0]

    uncertainty = 1 - confidence.astype(float) + 1e-4
    uncertainty[labeled_indices] = 0
    pool_size = max(_POOL_SIZE, 2 * count)
    if unlabeled_count > pool_size:
        rng = np.random.default_rng(0)
        pool = rng.choice(len(basis), pool_size, replace=False, p=uncertainty / uncertainty.sum())
        # The sampling has already favored uncertain rows.
        weights = np.sqrt(uncertainty[pool])
    else:
        pool = np.flatnonzero(uncertainty)
        weights = uncertainty[pool]

    noise = _NOISE_VARIANCE + 1e-6 * float(gram.trace())
    factor = linalg.cholesky(gram / noise + np.eye(len(gram)), lower=True, check_finite=False)
    whitened = linalg.solve_triangular(factor, basis[pool].T, lower=True, check_finite=False)
    covariance = whitened.T @ whitened
    selected: list[int] = []
    for _ in range(count):
        gains = weights @ np.square(covariance) / (covariance.diagonal() + noise) * weights
        gains[selected] = -1
        best = int(gains.argmax())
        selected.append(best)
        kalman_gain = covariance[best] / (covariance[best, best] + noise)
        covariance -= np.outer(covariance[best], kalman_gain)
    return pool[selected]
