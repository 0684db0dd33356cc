"""The base classes of the estimators: input validation and scikit-learn's conventions."""

from contextlib import AbstractContextManager
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from sonomap.dataset import Floats, Indices, encode_classes
from sonomap.embed.estimators.validation import check_integer
from sonomap.errors import InputError
from sonomap.neighbors.spaces import Space, create_space
from sonomap.neighbors.supervised import SupervisedSpace
from sonomap.runtime.execution import override_execution


def draw_seed(random_state: Any) -> int:
    """Draw an integer seed from a scikit-learn ``random_state``."""
    return check_random_state(random_state).randint(2**31 - 1)


class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    n_components: int

    @property
    def _n_features_out(self) -> int:
        check_is_fitted(self)
        return self.n_components

    def _validate_input(self, X: Any, *, reset: bool, accept_sparse: bool = False) -> Any:
        """Return X as an array. ``reset`` is true in ``fit``, and false in ``transform``."""
        if reset:
            check_integer("n_components", self.n_components, 1)
        else:
            check_is_fitted(self)
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr" if accept_sparse else False,
            dtype=[np.float64, np.float32, np.uint8],
            ensure_all_finite=False,  # check_finite does this later, and reports the row
        )

    def _encode_targets(self, X: Any, y: Any) -> Indices:
        """Return a class code for each row of X, or -1 for no label."""
        if y is None:
            # scikit-learn's estimator checks require this wording.
            name = type(self).__name__
            raise InputError(f"{name} requires y to be passed, but the target y is None.")
        y = y if isinstance(y, list) else np.asarray(y)
        check_consistent_length(X, y)
        return encode_classes(y)


class NeighborEstimator(Estimator):
    """An estimator that is fitted to the neighbors in a ``Space``."""

    metric: Any
    metric_params: dict[str, Any] | None
    n_jobs: int | None
    random_state: Any
    # The values for subclasses that lack these parameters.
    supervised: bool = False
    device: str | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Compute the embedding of X, and store it in ``embedding_``.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The data. With ``metric="precomputed"``, distances of shape (n_samples, n_samples).
            Identical rows get identical positions.
        y : array-like of shape (n_samples,), optional
            Class labels, used only with ``supervised=True``. -1, None, NaN or "" is no label.

        Returns
        -------
        self
            The fitted estimator.
        """
        X = self._validate_input(X, reset=True, accept_sparse=True)
        rng = np.random.default_rng(draw_seed(self.random_state))
        with self._override_execution():
            self._space = create_space(X, self.metric, self.metric_params)
            if self.supervised:
                self._space = SupervisedSpace(self._space, self._encode_targets(X, y))
            self._positions = self._fit_positions(self._space, rng)
        self.embedding_ = self._positions[self._space.inverse_indices]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Call ``fit(X, y)``, and return ``embedding_``, of shape (n_samples, n_components)."""
        return self.fit(X, y).embedding_

    def transform(self, X: Any) -> Floats:
        """Embed new rows without changing the fitted embedding.

        Each position is independent of the other rows of X. A row that was fitted gets its position
        in ``embedding_``.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_queries, n_features)
            The new rows. With ``metric="precomputed"``, their distances to the fitted rows, of
            shape (n_queries, n_samples).

        Returns
        -------
        ndarray of shape (n_queries, n_components)
            The positions, as float32.
        """
        X = self._validate_input(X, reset=False, accept_sparse=True)
        with self._override_execution():
            return self._embed_queries(X)

    def _override_execution(self) -> AbstractContextManager[None]:
        return override_execution(jobs=self.n_jobs, device=self.device)

    def _fit_positions(self, space: Space, rng: np.random.Generator) -> Floats:
        """Return one position for each distinct row of ``space``."""
        raise NotImplementedError

    def _embed_queries(self, X: Any) -> Floats:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.target_tags.required = self.supervised
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
