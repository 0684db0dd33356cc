"""Geometry of a polyline in feature space, given as vertices of shape (vertices, features)."""

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats
from sonomap.neighbors.query import QueryIndex

_PROJECTION_POINT_COUNT = 40
_SOFTMIN_TEMPERATURE = 0.04
"""Relative to a point's mean excess squared distance."""


def compute_segment_lengths(vertices: Floats) -> Floats:
    return np.linalg.norm(np.diff(vertices, axis=0), axis=1)


def sample_polyline(vertices: Floats, count: int) -> Floats:
    """Return the midpoints of ``count`` arcs of equal length, with shape (count, features)."""
    arc_lengths = np.append(0, np.cumsum(compute_segment_lengths(vertices)))
    sample_arc_lengths = (np.arange(count) + 0.5) / count * arc_lengths[-1]
    positions = np.interp(sample_arc_lengths, arc_lengths, np.arange(len(vertices)))
    segments = np.minimum(positions.astype(int), len(vertices) - 2)
    fractions = (positions - segments).astype(np.float32)[:, np.newaxis]
    return vertices[segments] + fractions * (vertices[segments + 1] - vertices[segments])


def project_onto_polyline(points: Floats, vertices: Floats) -> NDArray[np.floating]:
    """Return how far along the polyline each of ``points`` lies, in arbitrary units.

    The result is a soft argmin of the squared distance to evenly spaced samples of the polyline.
    """
    origin = vertices[0]
    inner_samples = sample_polyline(vertices, _PROJECTION_POINT_COUNT)
    samples = np.vstack([vertices[:1], inner_samples, vertices[-1:]])
    squared_distances = QueryIndex(samples - origin).estimate_squared_distances(points - origin)
    excess = squared_distances - squared_distances.min(axis=1, keepdims=True)
    temperatures = _SOFTMIN_TEMPERATURE * excess.mean(axis=1, keepdims=True) + 1e-30
    weights = np.exp(-excess / temperatures)
    return weights @ np.arange(len(samples)) / weights.sum(axis=1)
