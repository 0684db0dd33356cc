"""``sonomap.SNE``."""

from typing import Any

import numpy as np

from sonomap.dataset import Floats
from sonomap.embed.estimators.base import NeighborEstimator
from sonomap.embed.estimators.validation import MIN_PERPLEXITY, check_integer, check_number
from sonomap.embed.regression import embed_by_regression
from sonomap.embed.sne import DEFAULT_STEP_COUNT, fit_sne
from sonomap.neighbors.spaces import Space


class SNE(NeighborEstimator):
    """Stochastic neighbor embedding, the predecessor of ``TSNE``.

    SNE converts distances to the probability that each row selects each other row as a neighbor,
    and finds positions with similar probabilities. It uses a Gaussian kernel in the embedding, so
    clusters are less separated than in t-SNE. Its time is quadratic in the number of distinct rows,
    which is limited to 100,000. ``transform`` averages the positions of a row's nearest neighbors.

    Parameters
    ----------
    n_components : int, default=2
        The number of dimensions of the embedding.
    perplexity : float, default=30.0
        The effective number of neighbors of each row. Larger values favor global over local
        structure. A value that is too high for the number of rows is lowered, with a warning.
    max_iter : int, default=200
        The maximum number of L-BFGS iterations.
    metric : str or callable, default="euclidean"
        The distance between rows: any metric of ``sklearn.neighbors.NearestNeighbors``, or
        "precomputed" if X is a distance matrix or a sparse neighbor graph. "euclidean" and "cosine"
        on dense input are the fastest; other choices compare all pairs of rows.
    metric_params : dict, optional
        Keyword arguments for the metric.
    random_state : int, RandomState instance or None, default=None
        The seed of the initial positions. Pass an integer for a reproducible result.
    n_jobs : int, optional
        The number of threads. None and -1 use every core. The result does not depend on it.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The position of each training row, as float32.
    kl_divergence_ : float
        The final loss: the Kullback-Leibler divergence between a row's neighbor probabilities in
        the input and in the embedding, in nats, averaged over distinct rows.
    n_iter_ : int
        The number of iterations that were run.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The column names seen in ``fit``. Defined only if X has names that are all strings.

    References
    ----------
    Hinton and Roweis (2002), "Stochastic neighbor embedding".
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = 30.0,
        max_iter: int = DEFAULT_STEP_COUNT,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.max_iter = max_iter
        self.metric = metric
        self.metric_params = metric_params
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit_positions(self, space: Space, rng: np.random.Generator) -> Floats:
        check_number("perplexity", self.perplexity, MIN_PERPLEXITY)
        check_integer("max_iter", self.max_iter, 1)
        result = fit_sne(space, self.n_components, self.perplexity, self.max_iter, rng)
        self.kl_divergence_ = result.divergence
        self.n_iter_ = result.step_count
        return result.positions

    def _embed_queries(self, X: Any) -> Floats:
        return embed_by_regression(self._space, self._positions, X)
