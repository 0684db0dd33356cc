"""``sonomap.HDA``."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sonomap.embed.estimators.base import Estimator
from sonomap.embed.estimators.validation import check_number
from sonomap.embed.hda import fit_hda
from sonomap.errors import InputError
from sonomap.neighbors.spaces import check_finite


class HDA(Estimator):
    """Heteroscedastic discriminant analysis: a linear projection that separates labeled classes.

    Linear discriminant analysis (LDA) assumes that all classes share one covariance matrix. HDA
    estimates one for each class, so it also finds directions in which classes differ only in
    variance, and it is not limited to one dimension fewer than the number of classes.

    Parameters
    ----------
    n_components : int, default=2
        The number of dimensions of the embedding.
    shrinkage : float, default=0.1
        The fraction, from 0 to 1, by which each class covariance is shrunk toward the pooled
        within-class covariance. Raise it if classes have few rows. At 1 the result is that of LDA.
    max_iter : int, default=200
        The maximum number of L-BFGS iterations.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,)
        The mean of the labeled training rows.
    components_ : ndarray of shape (n_components, n_features)
        The projection: ``transform(X)`` is ``(X - mean_) @ components_.T``. Its rows are in
        descending order of output variance, and scaled to a pooled within-class variance of 1.
    n_iter_ : int
        The number of iterations that were run.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The column names seen in ``fit``. Defined only if X has names that are all strings.

    References
    ----------
    Kumar and Andreou (1998), "Heteroscedastic discriminant analysis and reduced rank HMMs for
    improved speech recognition".
    """

    def __init__(
        self, n_components: int = 2, *, shrinkage: float = 0.1, max_iter: int = 200
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the projection to the labeled rows of X.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The data.
        y : array-like of shape (n_samples,)
            Labels of at least two classes. Rows labeled -1, None, NaN or "" are ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        X = self._validate_input(X, reset=True)
        check_finite(X)
        check_number("shrinkage", self.shrinkage, 0)
        classes = self._encode_targets(X, y)
        if classes.max() < 1:
            raise InputError(
                "HDA needs labels of at least two classes, and y has one class or none."
            )
        is_labeled = classes >= 0
        self.mean_, self.components_, self.n_iter_ = fit_hda(
            X[is_labeled].astype(float),
            classes[is_labeled],
            self.n_components,
            shrinkage=min(self.shrinkage, 1),
            max_step_count=self.max_iter,
        )
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Project X, of shape (n_queries, n_features), to shape (n_queries, n_components)."""
        X = self._validate_input(X, reset=False)
        check_finite(X)
        return (X - self.mean_) @ self.components_.T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
