"""``sonomap.TSNE``."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from sonomap.dataset import Floats
from sonomap.embed.estimators.base import NeighborEstimator
from sonomap.embed.estimators.validation import (
    MIN_PERPLEXITY,
    check_choice,
    check_integer,
    check_number,
)
from sonomap.embed.tsne.fit import Callback, TsneConfig, fit_tsne
from sonomap.embed.tsne.schedule import GRADIENT_FACTOR, Schedule
from sonomap.embed.tsne.transform import embed_with_tsne
from sonomap.errors import InputError, InvalidParameterError, Parameter
from sonomap.neighbors.spaces import Space

_MIN_LEARNING_RATE = 1e-9


class TSNE(NeighborEstimator):
    """t-distributed stochastic neighbor embedding: a map that keeps similar rows close together.

    t-SNE converts distances between rows to neighbor probabilities, and moves the points by
    gradient descent until their probabilities in the embedding are similar. Neighbors attract each
    other, and all points repel. Local neighborhoods are reliable in the result; the sizes of
    clusters and the distances between them are not.

    This class accepts every parameter of ``sklearn.manifold.TSNE``, and adds ``transform``.

    Parameters
    ----------
    n_components : int, default=2
        The number of dimensions of the embedding.
    perplexity : float or sequence of float, default=30.0
        The effective number of neighbors of each row. Larger values favor global over local
        structure. A value that is too high for the number of rows is lowered, with a warning.
        Several values mix neighborhoods of several sizes, which preserves more global structure.
    early_exaggeration : float, default=12.0
        The factor, at least 1, on the attractive forces in the first steps. It lets clusters form
        and move past each other before the details are optimized.
    learning_rate : float or "auto", default="auto"
        The step size, on scikit-learn's scale. "auto" is the number of distinct rows, divided by
        four times the current exaggeration.
    max_iter : int, optional
        The maximum number of steps. The default falls from 750 for up to 1,000 rows to 330 for
        about 30,000 rows or more.
    n_iter_without_progress : int, default=300
        Stop if the loss has not improved for this many steps. It is checked every 25 steps, once
        exaggeration has ended.
    min_grad_norm : float, default=1e-7
        Stop if the norm of the gradient is below this value. It is checked at the same steps.
    metric : str or callable, default="euclidean"
        The distance between rows: any metric of ``sklearn.neighbors.NearestNeighbors``, or
        "precomputed" if X is a distance matrix or a sparse neighbor graph. "euclidean" and "cosine"
        on dense input are the fastest; other choices compare all pairs of rows.
    metric_params : dict, optional
        Keyword arguments for the metric.
    init : "pca", "random" or array-like of shape (n_samples, n_components), default="pca"
        The initial positions. "pca" uses the principal components, which preserves more global
        structure than "random". With precomputed distances, "pca" is the same as "random".
    verbose : int, default=0
        If nonzero, print the loss to standard error every 25 steps.
    random_state : int, RandomState instance or None, default=None
        The seed of the initial positions. Pass an integer for a reproducible result.
    method : "barnes_hut" or "exact", default="barnes_hut"
        "barnes_hut" attracts only nearest neighbors, and approximates the repulsion of distant
        groups of points. "exact" evaluates all pairs, and is limited to 20,000 distinct rows.
    angle : float, default=0.5
        The accuracy of "barnes_hut". A group of points is approximated as a whole if its width over
        its distance is below about this value. Smaller is slower, and 0 gives exact repulsion.
    n_jobs : int, optional
        The number of threads. None and -1 use every core. The result does not depend on it.
    early_exaggeration_iter : int, optional
        Apply ``early_exaggeration`` for this many steps, and then none. By default it is constant
        for up to 20 steps, and then decays to 1 within the first half of the steps.
    early_compression : float, default=0.0
        The weight γ of a penalty γ·Σ‖y‖² on the positions y, which keeps the points near the origin
        for the first 50 steps.
    momentum : (float, float), optional
        The fraction of the previous update that is added to each step, before and after step 250.
        Each is at least 0 and below 1. The default is 0.8 at full exaggeration, and then 0.9 to
        0.93, depending on the number of rows.
    supervised : bool, default=False
        Use the labels ``y`` to shorten distances within a class and lengthen those between classes
        (Geng, Zhan and Zhou, 2005). It needs dense input, with Euclidean or cosine distance.
    callback : callable, optional
        Called as ``callback(step, kl_divergence, positions)`` every 25 steps. ``positions`` has
        shape (n_samples, n_components). A true result stops the fit.
    device : str, default="auto"
        "auto", "cpu" or "cuda". "auto" is the CPU, because the GPU kernels have not been run on
        a GPU.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The position of each training row, as float32.
    kl_divergence_ : float
        The final loss: the Kullback-Leibler divergence between the neighbor probabilities of the
        input and those of the embedding, in nats.
    n_iter_ : int
        The number of steps that were run.
    learning_rate_ : float
        The learning rate after exaggeration has ended.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The column names seen in ``fit``. Defined only if X has names that are all strings.

    References
    ----------
    van der Maaten and Hinton (2008), "Visualizing data using t-SNE".
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float | Sequence[float] = 30.0,
        early_exaggeration: float = 12.0,
        learning_rate: float | str = "auto",
        max_iter: int | None = None,
        n_iter_without_progress: int = 300,
        min_grad_norm: float = 1e-7,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        init: Any = "pca",
        verbose: int = 0,
        random_state: Any = None,
        method: str = "barnes_hut",
        angle: float = 0.5,
        n_jobs: int | None = None,
        early_exaggeration_iter: int | None = None,
        early_compression: float = 0.0,
        momentum: tuple[float, float] | None = None,
        supervised: bool = False,
        callback: Callback | None = None,
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.early_exaggeration = early_exaggeration
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.n_iter_without_progress = n_iter_without_progress
        self.min_grad_norm = min_grad_norm
        self.metric = metric
        self.metric_params = metric_params
        self.init = init
        self.verbose = verbose
        self.random_state = random_state
        self.method = method
        self.angle = angle
        self.n_jobs = n_jobs
        self.early_exaggeration_iter = early_exaggeration_iter
        self.early_compression = early_compression
        self.momentum = momentum
        self.supervised = supervised
        self.callback = callback
        self.device = device

    def _fit_positions(self, space: Space, rng: np.random.Generator) -> Floats:
        config = self._build_config(sample_count=len(space.inverse_indices))
        result = fit_tsne(space, config, rng)
        self.kl_divergence_ = result.divergence
        self.n_iter_ = result.step_count
        self.learning_rate_ = config.schedule.learning_rate or len(space) / GRADIENT_FACTOR
        return result.positions

    def _embed_queries(self, X: Any) -> Floats:
        return embed_with_tsne(self._space, self._positions, X)

    def _build_config(self, sample_count: int) -> TsneConfig:
        perplexities = np.atleast_1d(self.perplexity).tolist()
        if not perplexities:
            raise InvalidParameterError("perplexity", self.perplexity, "one or more numbers")
        for perplexity in perplexities:
            check_number("perplexity", perplexity, MIN_PERPLEXITY)
        check_choice("method", self.method, "barnes_hut", "exact")
        check_number("angle", self.angle, 0)
        return TsneConfig(
            dimension_count=self.n_components,
            perplexities=perplexities,
            init=self._validate_init(sample_count),
            schedule=self._build_schedule(),
            angle=self.angle,
            exact=self.method == "exact",
            max_steps_without_progress=self.n_iter_without_progress,
            min_gradient_norm=self.min_grad_norm,
            callback=self._print_progress if self.verbose else self.callback,
        )

    def _validate_init(self, sample_count: int) -> Any:
        if isinstance(self.init, str):
            check_choice("init", self.init, "pca", "random")
            return self.init
        positions = np.array(self.init, np.float32)
        expected_shape = (sample_count, self.n_components)
        if positions.shape != expected_shape:
            raise InputError(
                t"{Parameter('init')} must have the shape {expected_shape}, got {positions.shape}."
            )
        if not np.isfinite(positions).all():
            raise InputError(t"{Parameter('init')} must be finite, got NaN or infinity.")
        return positions

    def _build_schedule(self) -> Schedule:
        check_number("early_exaggeration", self.early_exaggeration, 1)
        check_number("early_compression", self.early_compression, 0)
        learning_rate: Any = None if self.learning_rate == "auto" else self.learning_rate
        if learning_rate is not None:
            check_number("learning_rate", learning_rate, _MIN_LEARNING_RATE)
        if self.max_iter is not None:
            check_integer("max_iter", self.max_iter, 1)
        if self.momentum is not None:
            is_pair = np.shape(self.momentum) == (2,)
            if not is_pair or not all(0 <= value < 1 for value in self.momentum):
                raise InvalidParameterError("momentum", self.momentum, "two numbers in [0, 1)")
        return Schedule(
            step_count=self.max_iter,
            exaggeration=self.early_exaggeration,
            exaggerated_step_count=self.early_exaggeration_iter,
            compression=self.early_compression,
            learning_rate=learning_rate,
            momentum=self.momentum,
        )

    def _print_progress(self, step_number: int, divergence: float, positions: Floats) -> object:
        """Print the loss, and return the result of ``callback``, if there is one."""
        print(f"[t-SNE] step {step_number}: KL divergence {divergence:.4f}", file=sys.stderr)
        if self.callback is None:
            return False
        return self.callback(step_number, divergence, positions)
