"""Classical multidimensional scaling, from the distances to a set of landmarks.

With Δ the landmarks' squared distances and H the centering matrix, take the top eigenpairs (λ, v)
of −½HΔH. A point whose squared distances to the landmarks are δ has the coordinate
−v·(δ − mean Δ) / 2√λ (de Silva and Tenenbaum, 2004). When every point is a landmark, this is
exactly classical MDS.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, eigsh

from sonomap.dataset import Floats
from sonomap.embed.signs import compute_axis_signs
from sonomap.runtime.blas import limit_blas_threads
from sonomap.runtime.threads import map_row_blocks, map_threads

MAX_EXACT_ROW_COUNT = 2_000
DEFAULT_LANDMARK_COUNT = 500

_MIN_RELATIVE_EIGENVALUE = 1e-6  # smaller ones are float32 rounding error
_TRANSFORM_BLOCK_SIZE = 512  # fixed, so that results are independent of the thread count
_MIN_ITERATIVE_SIZE = 100  # smaller eigenproblems use the dense solver
_MIN_ROWS_PER_EIGENPAIR = 10


def choose_landmarks(
    row_count: int, landmark_count: int | None, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Return the ascending indices of up to ``landmark_count`` random rows.

    None selects all rows up to ``MAX_EXACT_ROW_COUNT``, and ``DEFAULT_LANDMARK_COUNT`` above it.
    """
    if landmark_count is None:
        landmark_count = row_count if row_count <= MAX_EXACT_ROW_COUNT else DEFAULT_LANDMARK_COUNT
    if landmark_count >= row_count:
        return np.arange(row_count)
    return np.sort(rng.choice(row_count, landmark_count, replace=False))


@dataclass(frozen=True)
class LandmarkMds:
    """A fitted model, whose positions are ``(δ - mean) @ projection``."""

    mean: Floats
    """(landmarks,)."""
    projection: Floats
    """(landmarks, dimensions). The columns beyond the rank of the data are zero."""

    @classmethod
    def fit(cls, squared_distances: Floats, dimension_count: int) -> Self:
        """Fit to the (landmarks, landmarks) matrix Δ."""
        landmark_count = len(squared_distances)
        with limit_blas_threads():
            eigenvalues, eigenvectors = _compute_top_eigenpairs(
                squared_distances, min(dimension_count, landmark_count)
            )
        is_significant = eigenvalues > _MIN_RELATIVE_EIGENVALUE * max(eigenvalues[0], 0)
        axes = (eigenvectors * compute_axis_signs(eigenvectors))[:, is_significant]
        scales = -2 * np.sqrt(eigenvalues[is_significant])
        projection = np.zeros((landmark_count, dimension_count), np.float32)
        projection[:, np.flatnonzero(is_significant)] = axes / scales
        return cls(squared_distances.mean(axis=1, dtype=float).astype(np.float32), projection)

    def transform(self, squared_distances: Floats) -> Floats:
        """Return (points, dimensions) positions, from (landmarks, points) squared distances."""

        def transform_block(start: int) -> Floats:
            block = squared_distances[:, start : start + _TRANSFORM_BLOCK_SIZE]
            return np.einsum("lp,la->ap", block - self.mean[:, np.newaxis], self.projection).T

        block_starts = range(0, squared_distances.shape[1], _TRANSFORM_BLOCK_SIZE)
        return np.concatenate(map_threads(transform_block, block_starts))


def _compute_top_eigenpairs(
    squared_distances: Floats, pair_count: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the largest eigenvalues of −½HΔH in descending order, and eigenvectors as columns."""
    size = len(squared_distances)

    def multiply_vector(vector: NDArray[np.float64]) -> NDArray[np.float64]:
        centered = (vector - vector.mean()).astype(np.float32)
        blocks = map_row_blocks(
            lambda start, stop: np.vecdot(squared_distances[start:stop], centered),
            size,
            min_size=1024,
        )
        product = np.concatenate(blocks).astype(float)
        return -0.5 * (product - product.mean())

    is_small = size < max(_MIN_ITERATIVE_SIZE, _MIN_ROWS_PER_EIGENPAIR * pair_count)
    if is_small or not squared_distances[0].any():
        centering = np.eye(size) - 1 / size
        eigenvalues, eigenvectors = np.linalg.eigh(-0.5 * centering @ squared_distances @ centering)
    else:
        initial_vector = np.random.default_rng(0).standard_normal(size)
        operator = LinearOperator((size, size), multiply_vector, dtype=float)
        eigenvalues, eigenvectors = eigsh(
            operator, pair_count, which="LA", v0=initial_vector, tol=1e-6
        )
    return eigenvalues[::-1][:pair_count], eigenvectors[:, ::-1][:, :pair_count]
