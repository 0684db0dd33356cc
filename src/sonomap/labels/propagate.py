"""Prediction of every row's class from the labeled rows.

A prediction's confidence is the product of two probabilities: that the row belongs to a labeled
class (``open_set``), and that the top-scoring class is the correct one among them (``softmax``).
"""

from dataclasses import dataclass

import numpy as np

from sonomap.dataset import Floats, Indices
from sonomap.errors import UsageError
from sonomap.labels.basis import compute_kernel_basis
from sonomap.labels.examples import Examples, RowIndices
from sonomap.labels.novelty import NoveltyDetector
from sonomap.labels.open_set import OpenSetEstimator, OpenSetModel
from sonomap.labels.ridge import RidgeClassifier
from sonomap.labels.softmax import (
    DEFAULT_INVERSE_TEMPERATURE,
    fit_inverse_temperature,
    select_top_classes,
)
from sonomap.labels.suggest import suggest_rows
from sonomap.neighbors import Neighbors
from sonomap.neighbors.class_limit import MAX_CLASS_COUNT, check_class_limit

MAX_SCORE_COUNT = 2_000_000_000
"""The limit of classes × rows, to which the time of a prediction is proportional."""
MAX_CONFIDENCE = 0.99
"""No finite set of labels justifies certainty, and 0.99 does not round to 100%."""

_BLOCK_SCORE_COUNT = 1 << 21
_MIN_HELD_OUT_COUNT = 6
_MIN_SUSPECT_CONFIDENCE = 0.7
_MAX_OPEN_SET_CLASS_COUNT = 100
_CERTAIN_COMPLETENESS = 0.99
_MIN_MEMBERSHIP = 0.78
_COMPLETENESS_RAMP = (0.0, 0.15)
"""The completeness interval over which the minimum membership falls to 0."""


@dataclass(frozen=True)
class Prediction:
    codes: Indices
    """-1 for a row that resembles no labeled class. A labeled row keeps its code."""
    confidence: Floats
    """The probability that the code is correct: 1 for a labeled row, NaN for code -1."""
    accuracy: float | None
    """On held-out labels. None if there are too few, or if they are all of one class."""
    checked: int
    """The number of held-out labels behind ``accuracy``."""
    suspects: list[tuple[int, int, float]]
    """Probably incorrect labels, as (row index, predicted code, confidence)."""
    suggestions: RowIndices


@dataclass(frozen=True)
class _Validation:
    inverse_temperature: float
    accuracy: float | None
    held_out_count: int
    suspects: list[tuple[int, int, float]]


@dataclass(frozen=True)
class _RowScores:
    top_classes: Indices
    top_scores: Floats
    class_probabilities: Floats
    membership: Floats


def check_class_count(class_count: int, row_count: int) -> None:
    """Raise ``LimitError`` if propagation cannot score ``row_count`` rows for these classes."""
    max_class_count = min(MAX_CLASS_COUNT, MAX_SCORE_COUNT // max(row_count, 1))
    check_class_limit(class_count, f"Label propagation on {row_count:,} items", max_class_count)


class Propagator:
    """Precompute everything that is independent of the labels, so that ``predict`` is fast."""

    def __init__(
        self, features: Floats, neighbors: Neighbors, groups: Indices | None = None
    ) -> None:
        """Rows with one value in ``groups``, such as slices of one file, are held out together."""
        self._basis = compute_kernel_basis(features, neighbors)
        self._groups = np.arange(len(features), dtype=np.int32) if groups is None else groups
        mean = self._basis.mean(axis=0)
        self._novelty = NoveltyDetector(self._basis, mean)
        self._open_set = OpenSetEstimator(self._basis, mean)

    def predict(self, classes: Indices, suggestions: int = 10) -> Prediction:
        """Predict the rows whose code in ``classes`` is -1, and suggest rows to label next."""
        labeled_indices = np.flatnonzero(classes >= 0)
        if not len(labeled_indices):
            raise UsageError("No item has a label yet: label at least one of each class.")
        class_codes, labels = np.unique(classes[labeled_indices], return_inverse=True)
        check_class_count(len(class_codes), len(classes))
        examples = Examples(labeled_indices, labels.astype(np.int32), self._groups[labeled_indices])

        classifier = RidgeClassifier(self._basis, examples)
        validation = _validate_classifier(classifier, examples, class_codes)
        sample = examples.draw_sample()
        scores = self._score_rows(
            classifier.fit_weights(),
            validation.inverse_temperature,
            self._fit_open_set_model(sample),
        )
        is_blank = np.isnan(scores.membership)
        candidates = np.flatnonzero(~is_blank & (classes < 0))
        is_blank[self._novelty.detect_outliers(sample, candidates, scores.top_scores)] = True

        codes = class_codes.astype(np.int32)[scores.top_classes]
        confidence = MAX_CONFIDENCE * scores.membership * scores.class_probabilities
        codes[is_blank] = -1
        confidence[is_blank] = np.nan
        codes[labeled_indices] = classes[labeled_indices]
        confidence[labeled_indices] = 1

        class_probabilities = np.where(is_blank, 0, scores.class_probabilities)
        return Prediction(
            codes=codes,
            confidence=confidence,
            accuracy=validation.accuracy,
            checked=validation.held_out_count,
            suspects=validation.suspects,
            suggestions=suggest_rows(
                self._basis, classifier.gram, class_probabilities, labeled_indices, suggestions
            ),
        )

    def _fit_open_set_model(self, sample: Examples) -> OpenSetModel | None:
        """Return None if the labels are to be treated as covering every class."""
        if len(sample) == len(self._basis) or sample.class_count > _MAX_OPEN_SET_CLASS_COUNT:
            return None
        model = self._open_set.fit_model(sample)
        return None if model.estimate_completeness() > _CERTAIN_COMPLETENESS else model

    def _score_rows(
        self, weights: Floats, inverse_temperature: float, model: OpenSetModel | None
    ) -> _RowScores:
        """Apply both models in one pass over the basis, in blocks of bounded size."""
        row_count = len(self._basis)
        class_count = weights.shape[1]
        if model is not None:
            weights = np.hstack([weights, model.weights])
        result = _RowScores(
            top_classes=np.empty(row_count, np.int32),
            top_scores=np.empty(row_count, np.float32),
            class_probabilities=np.empty(row_count, np.float32),
            membership=np.ones(row_count, np.float32),
        )
        block_size = _BLOCK_SCORE_COUNT // weights.shape[1]
        for start in range(0, row_count, block_size):
            block = slice(start, start + block_size)
            scores, open_set_scores = np.hsplit(self._basis[block] @ weights, [class_count])
            top_classes, probabilities = select_top_classes(scores, inverse_temperature)
            result.top_classes[block] = top_classes
            result.top_scores[block] = scores[np.arange(len(scores)), top_classes]
            result.class_probabilities[block] = probabilities
            if model is not None:
                result.membership[block] = _estimate_membership(model, open_set_scores)
        return result


def _estimate_membership(model: OpenSetModel, scores: Floats) -> Floats:
    """Return each row's probability of a labeled class, or NaN if it is to stay blank."""
    completeness = model.estimate_completeness()
    membership = model.estimate_membership(model.compute_affinities(scores))
    # While the labels may be complete, a low confidence is more useful than a blank.
    min_membership = np.interp(completeness, _COMPLETENESS_RAMP, [_MIN_MEMBERSHIP, 0])
    membership[membership < min_membership] = np.nan
    return completeness + (1 - completeness) * membership


def _validate_classifier(
    classifier: RidgeClassifier, examples: Examples, class_codes: Indices
) -> _Validation:
    """Use held-out predictions to calibrate the softmax, estimate accuracy and find suspects."""
    unavailable = _Validation(DEFAULT_INVERSE_TEMPERATURE, None, 0, [])
    # With one class every held-out prediction is trivially correct.
    if examples.class_count == 1:
        return unavailable
    indices, scores, testable_count = classifier.cross_validate()
    if testable_count < max(_MIN_HELD_OUT_COUNT, len(examples) / 2):
        return unavailable

    labels = examples.labels[indices]
    inverse_temperature = fit_inverse_temperature(scores, labels)
    top_classes, probabilities = select_top_classes(scores, inverse_temperature)
    confidence = MAX_CONFIDENCE * probabilities
    is_correct = top_classes == labels
    suspect_indices = np.flatnonzero(~is_correct & (confidence > _MIN_SUSPECT_CONFIDENCE))
    suspect_indices = suspect_indices[np.argsort(-confidence[suspect_indices], kind="stable")]
    suspects = zip(
        examples.indices[indices[suspect_indices]].tolist(),
        class_codes[top_classes[suspect_indices]].tolist(),
        confidence[suspect_indices].tolist(),
        strict=True,
    )
    return _Validation(inverse_temperature, float(is_correct.mean()), len(indices), list(suspects))
