"""The quality of a large layout, from a sample. It uses none of sonomap's code."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

_SAMPLE_SIZE = 2000


def measure_recall(matrix, layout, k=10):
    """Return the fraction of the k true neighbors that are among the k nearest on the map."""
    sample = np.arange(0, len(matrix), max(1, len(matrix) // _SAMPLE_SIZE))
    expected, actual = (
        NearestNeighbors(n_jobs=-1).fit(points).kneighbors(points[sample], k + 1)[1][:, 1:]
        for points in (matrix, np.asarray(layout))
    )
    return float((actual[:, :, None] == expected[:, None, :]).any(axis=1).mean())
