"""``sonomap.Isomap``."""

from typing import Any

import numpy as np

from sonomap.dataset import Floats
from sonomap.embed.estimators.base import NeighborEstimator
from sonomap.embed.estimators.validation import check_integer
from sonomap.embed.isomap import fit_isomap
from sonomap.neighbors.spaces import Space


class Isomap(NeighborEstimator):
    """Isometric mapping: an embedding that preserves distances along the data manifold.

    Isomap connects each row to its nearest neighbors, computes shortest paths in that graph, and
    finds positions whose distances match the path lengths. It suits data that varies continuously;
    ``TSNE`` is better at separating clusters. Disconnected parts of the graph are joined.

    Parameters
    ----------
    n_neighbors : int, default=10
        The number of neighbors to which each row is connected. A value that is too high for the
        number of rows is lowered, with a warning.
    n_components : int, default=2
        The number of dimensions of the embedding.
    n_landmarks : int, "auto" or None, default="auto"
        The number of randomly chosen rows from which paths are computed. Memory use is
        4 · n_landmarks · n_samples bytes, and is limited to 4 GB. None uses every row, which is
        exact Isomap. "auto" uses every row up to 2,000 rows, and 500 landmarks above that.
    metric : str or callable, default="euclidean"
        The distance between rows: any metric of ``sklearn.neighbors.NearestNeighbors``, or
        "precomputed" if X is a distance matrix or a sparse neighbor graph. "euclidean" and "cosine"
        on dense input are the fastest; other choices compare all pairs of rows.
    metric_params : dict, optional
        Keyword arguments for the metric.
    supervised : bool, default=False
        Use the labels ``y`` to shorten distances within a class and lengthen those between classes
        (Geng, Zhan and Zhou, 2005). It needs dense input, with Euclidean or cosine distance.
        This is S-Isomap. ``transform`` then averages the positions of a row's nearest neighbors.
    random_state : int, RandomState instance or None, default=0
        The seed for the choice of landmarks.
    n_jobs : int, optional
        The number of threads. None and -1 use every core. The result does not depend on it.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The position of each training row, as float32.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The column names seen in ``fit``. Defined only if X has names that are all strings.

    References
    ----------
    Tenenbaum, de Silva and Langford (2000), "A global geometric framework for nonlinear
    dimensionality reduction".
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 10,
        n_components: int = 2,
        n_landmarks: int | str | None = "auto",
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        supervised: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.n_landmarks = n_landmarks
        self.metric = metric
        self.metric_params = metric_params
        self.supervised = supervised
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit_positions(self, space: Space, rng: np.random.Generator) -> Floats:
        check_integer("n_neighbors", self.n_neighbors, 1)
        if self.n_landmarks == "auto":
            landmark_count = None
        elif self.n_landmarks is None:
            landmark_count = len(space)
        else:
            check_integer("n_landmarks", self.n_landmarks, 1)
            landmark_count = int(self.n_landmarks)
        self._model = fit_isomap(
            space,
            self.n_components,
            self.n_neighbors,
            landmark_count,
            rng,
            landmark_parameter="n_landmarks",
        )
        return self._model.positions

    def _embed_queries(self, X: Any) -> Floats:
        return self._model.transform(X)
