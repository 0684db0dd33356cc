"""One-versus-rest ridge regression with grouped cross-validation."""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from sonomap.dataset import Floats, Indices
from sonomap.labels.examples import Examples, RowIndices

_PENALTY = 0.03
_FOLD_COUNT = 10
_MAX_HELD_OUT_ROWS = 20_000
_MAX_HELD_OUT_SCORES = 10_000_000


class RidgeClassifier:
    """The normal equations of the examples, from which any fold can be subtracted."""

    def __init__(self, basis: Floats, examples: Examples) -> None:
        self._examples = examples
        self._rows = basis[examples.indices]
        self.gram = self._rows.T @ self._rows
        # One-hot targets are sparse, so that memory does not grow with labels × classes.
        self._targets = sparse.csr_array(
            (np.ones(len(examples), np.float32), examples.labels, np.arange(len(examples) + 1))
        )
        self._class_sums = (self._targets.T @ self._rows).T
        # With fewer rows than columns, the dual system is smaller and has the same solution.
        use_dual = len(examples) < basis.shape[1]
        self._kernel = self._rows @ self._rows.T if use_dual else None

    def fit_weights(self, is_excluded: NDArray[np.bool_] | None = None) -> Floats:
        """Return (columns, classes) weights, fitted without the examples in ``is_excluded``."""
        if is_excluded is None:
            is_excluded = np.zeros(len(self._rows), bool)
        if self._kernel is not None:
            included = np.flatnonzero(~is_excluded)
            targets = np.zeros((len(included), self._examples.class_count), np.float32)
            targets[np.arange(len(included)), self._examples.labels[included]] = 1
            kernel = self._kernel[included][:, included]
            return self._rows[included].T @ _solve_regularized(kernel, targets)
        excluded_rows = self._rows[is_excluded]
        excluded_sums = (self._targets[is_excluded].T @ excluded_rows).T
        gram = self.gram - excluded_rows.T @ excluded_rows
        return _solve_regularized(gram, self._class_sums - excluded_sums)

    def cross_validate(self) -> tuple[RowIndices, Floats, int]:
        """Return indices into the examples, their held-out class scores, and the testable count.

        An example is testable if another fold contains its class. The indices are a random
        sample of the testable examples if all their scores would exceed the memory limit.
        """
        labels = self._examples.labels
        class_count = self._examples.class_count
        max_fold_size = min(_MAX_HELD_OUT_ROWS, _MAX_HELD_OUT_SCORES // class_count) // _FOLD_COUNT
        folds = _assign_folds(self._examples)
        rng = np.random.default_rng(0)
        testable_count = 0
        indices = [np.zeros(0, np.intp)]
        scores = [np.zeros((0, class_count), np.float32)]
        for fold in range(_FOLD_COUNT):
            is_held_out = folds == fold
            is_testable = is_held_out & np.isin(labels, labels[~is_held_out])
            testable_count += int(is_testable.sum())
            fold_indices = np.sort(rng.permutation(np.flatnonzero(is_testable))[:max_fold_size])
            if len(fold_indices):
                indices.append(fold_indices)
                scores.append(self._rows[fold_indices] @ self.fit_weights(is_held_out))
        return np.concatenate(indices), np.concatenate(scores), testable_count


def _assign_folds(examples: Examples) -> Indices:
    """Assign whole groups to folds, stratified by class."""
    _, first_indices, inverse_indices = np.unique(
        examples.groups, return_index=True, return_inverse=True
    )
    tie_breakers = np.random.default_rng(0).random(len(first_indices))
    order = np.lexsort((tie_breakers, examples.labels[first_indices]))
    return (np.argsort(order) % _FOLD_COUNT).astype(np.int32)[inverse_indices]


def _solve_regularized(gram: Floats, targets: Floats) -> Floats:
    # The trace term keeps the float32 Gram matrix positive definite.
    penalty = _PENALTY + 1e-6 * float(gram.trace())
    # The transpose of a symmetric matrix is the same matrix in LAPACK's column-major order.
    system = gram.astype(np.float64).T
    system[np.diag_indices_from(system)] += penalty
    factor = linalg.cho_factor(system, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, targets, check_finite=False).astype(np.float32)
