"""Heteroscedastic discriminant analysis (Kumar and Andreou, 1998).

HDA finds the projection A that maximizes the likelihood of a model in which each class c has its
own covariance W_c in the projected space, and all classes share one distribution in the remaining
directions. At the optimum those directions are uncorrelated with A. With T the total covariance,
the log-likelihood therefore reduces to

    log det(A T Aᵀ) − Σ_c (N_c / N) log det(A W_c Aᵀ).

With equal W_c this is Fisher's criterion, and gives the subspace of LDA.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize

from sonomap.dataset import Indices
from sonomap.embed.signs import compute_axis_signs
from sonomap.neighbors.class_limit import MAX_CLASS_COUNT, check_class_limit, count_classes
from sonomap.runtime.blas import limit_blas_threads

type Doubles = NDArray[np.float64]

_MAX_COVARIANCE_VALUES = 250_000_000  # 2 GB of float64
_MIN_RELATIVE_VARIANCE = 1e-9
_MIN_RIDGE = 1e-8


class HdaResult(NamedTuple):
    mean: Doubles
    """(columns,)."""
    components: Doubles
    """(dimensions, columns)."""
    step_count: int


def check_hda_size(class_count: int, row_count: int, column_count: int) -> None:
    """Raise ``SonomapError`` if the class covariance matrices would exceed the memory limit."""
    max_rank = max(1, min(row_count, column_count))
    max_class_count = min(MAX_CLASS_COUNT, max(2, _MAX_COVARIANCE_VALUES // max_rank**2))
    check_class_limit(class_count, f"HDA on {column_count:,} columns", max_class_count)


def fit_hda(
    matrix: Doubles,
    classes: Indices,
    dimension_count: int,
    shrinkage: float = 0.1,
    max_step_count: int = 200,
) -> HdaResult:
    """Fit HDA to the (rows, columns) ``matrix`` by L-BFGS, initialized with LDA.

    ``classes`` is (rows,), with consecutive codes from 0. Each W_c is shrunk toward the pooled
    covariance by the fraction ``shrinkage``. In the projected space the pooled covariance is the
    identity, and the axes are in descending order of total variance.
    """
    check_hda_size(count_classes(classes), *matrix.shape)
    with limit_blas_threads():
        mean = matrix.mean(axis=0)
        column_scales = matrix.std(axis=0)
        column_scales[column_scales == 0] = 1
        standardized = (matrix - mean) / column_scales
        variances, axes = linalg.eigh(standardized.T @ standardized / len(standardized))
        has_variance = variances > _MIN_RELATIVE_VARIANCE * max(variances[-1], 1)
        components = np.zeros((dimension_count, matrix.shape[1]))
        if not has_variance.any():
            return HdaResult(mean, components, step_count=0)
        whitening = axes[:, has_variance] / np.sqrt(variances[has_variance])
        whitened = standardized @ whitening

        priors = np.bincount(classes) / len(classes)
        # This is by far the largest array, so it is filled and updated in place.
        class_covariances = np.empty((len(priors), whitened.shape[1], whitened.shape[1]))
        for class_index in range(len(priors)):
            class_covariances[class_index] = np.cov(whitened[classes == class_index].T, bias=True)
        # With few rows per column, a class has near-zero variance in some direction by chance.
        ridge_strength = (has_variance.sum() / len(whitened)) ** 2 + _MIN_RIDGE
        ridge = np.diag(ridge_strength / variances[has_variance])
        pooled_covariance = np.tensordot(priors, class_covariances, 1) + ridge
        class_covariances += ridge
        class_covariances *= 1 - shrinkage
        class_covariances += shrinkage * pooled_covariance
        total_covariance = np.eye(len(pooled_covariance)) + ridge

        lda_projection = _solve_fisher(total_covariance, pooled_covariance)[:dimension_count]
        result = optimize.minimize(
            compute_hda_objective,
            lda_projection.ravel(),
            (total_covariance, class_covariances, priors),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": max_step_count},
        )
        projection = result.x.reshape(lda_projection.shape)
        basis_change = _solve_fisher(
            projection @ total_covariance @ projection.T,
            projection @ pooled_covariance @ projection.T,
        )
        projection = basis_change @ projection
        components[: len(projection)] = projection @ whitening.T / column_scales
    signs = compute_axis_signs(components.T)
    return HdaResult(mean, components * signs[:, np.newaxis], max(1, result.nit))


def compute_hda_objective(
    flat_projection: Doubles, total_covariance: Doubles, class_covariances: Doubles, priors: Doubles
) -> tuple[float, Doubles]:
    """Return the negative reduced log-likelihood, and its flat gradient in A.

    ``flat_projection`` is the (dimensions, rank) matrix A, flattened. ``total_covariance`` is
    (rank, rank), ``class_covariances`` is (classes, rank, rank), and ``priors`` is N_c / N.
    """
    projection = flat_projection.reshape(-1, len(total_covariance))
    products = np.concatenate([[projection @ total_covariance], projection @ class_covariances])
    projected_covariances = products @ projection.T
    weights = np.append(-1, priors)
    gradient = 2 * np.tensordot(weights, np.linalg.solve(projected_covariances, products), 1)
    return weights @ np.linalg.slogdet(projected_covariances)[1], gradient.ravel()


def _solve_fisher(total_covariance: Doubles, pooled_covariance: Doubles) -> Doubles:
    """Return the generalized eigenvectors as rows, in descending order of eigenvalue."""
    return linalg.eigh(total_covariance, pooled_covariance)[1][:, ::-1].T
