"""Open-set recognition: the probability that a row belongs to any labeled class.

Labels give no counter-examples of the classes that have none, so the collection serves instead.
Ridge regression in the centered basis gives the collection a mean score of 0 and a class's
examples a high score. A row's highest such score is its *affinity*. Two logistic models follow:

- completeness, P(every class has a label), compares the affinities of the collection with those
  of held-out examples. The two distributions agree if no class lacks a label.
- membership, P(the row's class has a label | some class has none), rises with the row's affinity.

``benchmarks.label_calibration`` fits the coefficients of both.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.special import expit

from sonomap.dataset import Floats
from sonomap.labels.examples import Examples

type Doubles = NDArray[np.float64]

COMPLETENESS_COEFFICIENTS = np.array(
    [-10.25, 2.37, 3.58, 0.27, -8.71, 8.64, 18.45, 3.56, -2.56, 2.11, -3.88, -6.64]
)
INTERCEPT_COEFFICIENTS = np.array([-4.67, 1.37, 2.33, 1.42, 1.33, 4.99, 1.45, 2.24])
SLOPE_COEFFICIENTS = np.array([14.17, -2.32, -9.67, -3.09, -0.31, -7.68, -1.31, -4.22])

_PENALTY = 0.1
_REFERENCE_SIZE = 1000
_LOW_AFFINITY = 0.1
_PRIOR_GROUP_COUNT = 3
_MIN_SLOPE = 1.0  # Keeps membership increasing for features outside the fitted range.


@dataclass(frozen=True)
class OpenSetModel:
    """The affinity regression for one set of examples, and the inputs of the logistic models."""

    weights: Floats
    """Shape (basis columns, classes)."""
    offsets: Floats
    completeness_features: Doubles
    membership_features: Doubles
    """They determine the intercept and the slope of the membership logit in the affinity."""

    def compute_affinities(self, scores: Floats) -> Floats:
        """Return the affinities from ``scores``, which are ``basis_rows @ weights``."""
        # A reduction over the long axis of the transpose is faster than one over short rows.
        return np.ascontiguousarray((scores - self.offsets).T).max(axis=0)

    def estimate_completeness(self) -> float:
        """Return the probability that every class of the collection has a label."""
        if len(self.offsets) == 1:
            return 0.0
        return float(expit(self.completeness_features @ COMPLETENESS_COEFFICIENTS))

    def estimate_membership(self, affinities: Floats) -> Floats:
        """Return each row's probability of a labeled class, given that some class has no label."""
        intercept = float(self.membership_features @ INTERCEPT_COEFFICIENTS)
        slope = float(self.membership_features @ SLOPE_COEFFICIENTS)
        return expit(intercept + max(slope, _MIN_SLOPE) * affinities)


class OpenSetEstimator:
    """The label-independent state from which each ``OpenSetModel`` is fitted."""

    def __init__(self, basis: Floats, mean: Floats) -> None:
        self._basis = basis
        self._mean = mean
        self._reference_indices = np.random.default_rng(0).permutation(len(basis))[:_REFERENCE_SIZE]
        self._reference = basis[self._reference_indices] - mean
        self._variance = max(float(np.vecdot(self._reference, self._reference).mean()), 1e-6)

    def fit_model(self, examples: Examples) -> OpenSetModel:
        """Fit to a sample of examples. At least one row of the basis must not be among them."""
        class_count = examples.class_count
        centered = self._basis[examples.indices] - self._mean
        # A penalty proportional to the class size makes affinities independent of the label count.
        penalties = _PENALTY * self._variance * np.bincount(examples.labels)[examples.labels]
        kernel = centered @ centered.T + np.diag(penalties)
        precision = linalg.inv(kernel, check_finite=False)
        dual_weights = precision @ np.eye(class_count)[examples.labels]
        weights = centered.T @ dual_weights.astype(np.float32)

        is_example = np.isin(self._reference_indices, examples.indices)
        affinities = np.sort((self._reference @ weights).max(axis=1)[~is_example])
        held_out, group_count = _compute_held_out_affinities(examples, precision, dual_weights)
        completeness_features, membership_features = _compute_logistic_features(
            examples, affinities, held_out, group_count, _compute_imbalance(centered, examples)
        )
        offsets = self._mean @ weights
        return OpenSetModel(weights, offsets, completeness_features, membership_features)


def _compute_logistic_features(
    examples: Examples, affinities: Floats, held_out: Doubles, group_count: int, imbalance: float
) -> tuple[Doubles, Doubles]:
    """Return the inputs of the completeness model and of the membership model.

    ``affinities`` are the sorted affinities of a sample of the collection, and ``held_out`` are
    those of the examples in ``group_count`` held-out groups.
    """
    class_count = examples.class_count
    # Held-out statistics are shrunk towards neutral values when few groups support them.
    reliability = group_count / (group_count + _PRIOR_GROUP_COUNT)
    log_coverage = np.log(np.maximum(affinities, 0).mean() + 0.01)
    log_coverage_ratio = 0.0
    rank_shift = 0.0
    if group_count:
        typical_affinity = (group_count * held_out.mean() + 0.5) / (group_count + 1)
        log_coverage_ratio = reliability * (log_coverage - np.log(max(typical_affinity, 0.05)))
        quantiles = np.searchsorted(affinities, held_out) / len(affinities)
        rank_shift = reliability * (quantiles.mean() - 0.5)
    # A class that is well separated leaves few affinities between 0 and 1.
    clipped = np.clip(affinities, 0, 1)
    ambiguity = ((clipped * (1 - clipped)).mean() + 0.01) / (clipped.mean() + 0.01)
    label_sparsity = np.sqrt(min(1, class_count / len(np.unique(examples.groups))))

    completeness_features = [
        1,
        log_coverage_ratio,
        rank_shift,
        reliability,
        (affinities < _LOW_AFFINITY).mean(),
        np.quantile(affinities, 0.1),
        1 / class_count,
        np.log(class_count),
        imbalance,
        imbalance * reliability,
        log_coverage,
        ambiguity,
    ]
    membership_features = [
        1,
        log_coverage_ratio,
        rank_shift,
        reliability,
        log_coverage,
        ambiguity,
        1 / class_count,
        label_sparsity,
    ]
    return np.array(completeness_features), np.array(membership_features)


def _compute_imbalance(centered: Floats, examples: Examples) -> float:
    """Return the log squared distance of the collection's mean from the centroids' affine hull.

    The mean is a mixture of the centroids of all classes, so the distance is small if none is
    missing. Centroids are normalized, and the result is 0 for orthogonal ones.
    """
    class_count = examples.class_count
    centroids = np.eye(class_count)[examples.labels].T @ centered
    centroids /= np.linalg.norm(centroids, axis=1, keepdims=True) + 1e-12
    gram = centroids @ centroids.T + 0.01 * np.eye(class_count)
    return -float(np.log(np.linalg.solve(gram, np.ones(class_count)).mean()))


def _compute_held_out_affinities(
    examples: Examples, precision: Doubles, dual_weights: Doubles
) -> tuple[Doubles, int]:
    """Return the leave-one-group-out affinities, and the number of groups that they come from.

    The residuals of group g have the closed form ``precision[g, g]⁻¹ dual_weights[g]``. An example
    is skipped if no other group contains its class.
    """
    is_same_group = examples.groups[:, np.newaxis] == examples.groups
    is_same_class = examples.labels[:, np.newaxis] == examples.labels
    is_testable = (is_same_class & ~is_same_group).any(axis=1)
    residuals = np.linalg.solve(precision * is_same_group, dual_weights)
    scores = np.eye(examples.class_count)[examples.labels] - residuals
    return scores[is_testable].max(axis=1), len(np.unique(examples.groups[is_testable]))
