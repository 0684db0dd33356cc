"""An unsupervised feature map in which classes are close to linearly separable.

It is the Nyström approximation of a Laplacian kernel, smoothed over the neighbor graph so that
a label spreads through its cluster and stops at a low-density boundary.
"""

import numpy as np
from scipy import sparse

from sonomap.dataset import Floats
from sonomap.neighbors import Neighbors
from sonomap.runtime.blas import limit_blas_threads
from sonomap.runtime.threads import map_row_blocks

_NEIGHBOR_COUNT = 7
_DIFFUSION_WEIGHT = 0.7
_DIFFUSION_STEP_COUNT = 3
_DIRECTED_EDGE_WEIGHT = 0.3
_MIN_EIGENVALUE = 1e-3
_COLUMN_BLOCK_SIZE = 64


def compute_kernel_basis(features: Floats, neighbors: Neighbors) -> Floats:
    """Return a matrix of shape (rows, at most 1,000) whose rows have a norm of about 1."""
    basis = _compute_nystrom_features(features)
    graph = _build_transition_matrix(neighbors) * np.float32(_DIFFUSION_WEIGHT)
    # Column blocks avoid a second copy of the whole basis.
    for start in range(0, basis.shape[1], _COLUMN_BLOCK_SIZE):
        columns = slice(start, start + _COLUMN_BLOCK_SIZE)
        basis[:, columns] = _diffuse_columns(graph, basis[:, columns].copy())
    return basis


def _compute_nystrom_features(features: Floats) -> Floats:
    row_count = len(features)
    landmark_count = int(np.interp(np.log10(row_count), [4, 5, 6], [1000, 512, 256]))
    center = features[:: max(1, row_count // 1000)].mean(axis=0)
    landmark_indices = np.random.default_rng(0).permutation(row_count)[:landmark_count]
    landmarks = features[landmark_indices] - center
    squared_norms = np.vecdot(landmarks, landmarks)
    exponent_scale = np.float32(-1 / (np.sqrt(2 * np.median(squared_norms)) + 1e-30))

    def compute_kernel(rows: Floats) -> Floats:
        distances = rows @ (-2 * landmarks.T) + squared_norms + np.vecdot(rows, rows)[:, np.newaxis]
        np.maximum(distances, 0, out=distances)
        np.sqrt(distances, out=distances)
        return np.exp(distances * exponent_scale)

    eigenvalues, eigenvectors = np.linalg.eigh(compute_kernel(landmarks).astype(float))
    is_significant = eigenvalues > _MIN_EIGENVALUE
    whitening = eigenvectors[:, is_significant] / np.sqrt(eigenvalues[is_significant])
    whitening = whitening.astype(np.float32)
    basis = np.empty((row_count, whitening.shape[1]), np.float32)

    def project_block(start: int, stop: int) -> None:
        np.matmul(compute_kernel(features[start:stop] - center), whitening, out=basis[start:stop])

    with limit_blas_threads():
        map_row_blocks(project_block, row_count, max_size=1024)
    return basis


def _diffuse_columns(graph: sparse.csr_array, columns: Floats) -> Floats:
    """Run a few steps of a random walk with restart."""

    def multiply_block(start: int, stop: int, values: Floats) -> Floats:
        return graph[start:stop] @ values

    restart = columns * np.float32(1 - _DIFFUSION_WEIGHT)
    for _ in range(_DIFFUSION_STEP_COUNT):
        blocks = map_row_blocks(multiply_block, len(columns), columns, min_size=20_000)
        columns = np.vstack(blocks) + restart
    return columns


def _build_transition_matrix(neighbors: Neighbors) -> sparse.csr_array:
    """Return a row-stochastic matrix in which mutual neighbors have the largest weights."""
    indices = neighbors.select_nearest(_NEIGHBOR_COUNT).indices
    row_count, neighbor_count = indices.shape
    rank_weights = 1 / np.sqrt(np.arange(1, neighbor_count + 1, dtype=np.float32))
    row_offsets = np.arange(row_count + 1) * neighbor_count
    graph = sparse.csr_array(
        (np.tile(rank_weights, row_count), indices.ravel(), row_offsets), (row_count, row_count)
    )
    graph = graph * _DIRECTED_EDGE_WEIGHT + graph.multiply(graph.T).sqrt()
    degrees = np.maximum(graph.sum(axis=1), 1e-9)
    return sparse.csr_array(graph.multiply(1 / degrees[:, np.newaxis]), dtype=np.float32)
