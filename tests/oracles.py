"""Exact references in float64, which share no code with the product."""

import numpy as np
from scipy.spatial.distance import cdist


def compute_exact_forces(p, positions):
    """Return t-SNE's attraction, repulsion, normalizer Z and KL divergence for a dense P."""
    w = 1 / (1 + cdist(positions, positions, "sqeuclidean")) - np.eye(len(p))
    attraction, repulsion = (
        weights.sum(axis=1, keepdims=True) * positions - weights @ positions
        for weights in (p * w, w * w)
    )
    divergence = np.sum(p[p > 0] * np.log(p[p > 0] * w.sum() / w[p > 0]))
    return attraction, repulsion, w.sum(), divergence


def compute_relative_error(actual, expected):
    """Ignore any rows of padding at the end of ``actual``."""
    return np.linalg.norm(np.asarray(actual)[: len(expected)] - expected) / np.linalg.norm(expected)


def find_exact_neighbors(matrix, k):
    """Return the (rows, k) indices and distances of each row's nearest other rows."""
    distances = cdist(matrix, matrix)
    np.fill_diagonal(distances, np.inf)
    indices = distances.argsort(axis=1)[:, :k]
    return indices, np.take_along_axis(distances, indices, axis=1)


def compute_recall(actual_indices, expected_indices):
    return (actual_indices[:, :, None] == expected_indices[:, None, :]).any(axis=1).mean()
