"""Metrics of class separation: the k-nearest-neighbor error and the silhouette."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from sklearn.metrics import silhouette_samples

from sonomap.dataset import Floats, Indices, encode_classes
from sonomap.errors import InputError, InvalidParameterError, Parameter, UsageError
from sonomap.metrics.score import SampleSize, Score, sample_rows
from sonomap.metrics.validation import validate_matrix
from sonomap.neighbors.query import RowIndices
from sonomap.neighbors.search import query_nearest
from sonomap.scaling import Scaling

_MAX_SILHOUETTE_ROWS = 5000


def knn_error(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    n_neighbors: int = 5,
    labelled: float = 1.0,
    draws: int = 10,
    groups: ArrayLike | None = None,
    sample: SampleSize = "auto",
    random_state: int | None = 0,
) -> Score:
    """Compute the error rate of a k-nearest-neighbor classifier, by cross-validation.

    Each test row is assigned the majority class of its nearest training rows, by Euclidean
    distance. A tied vote goes to the class with the nearest member.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The features or the embedding.
    labels : array-like of shape (n_samples,)
        Class labels of any type. Rows labeled None, NaN, "" or -1 are ignored.
    n_neighbors : int, default=5
        The number of neighbors that vote.
    labelled : float, default=1.0
        The fraction of the labeled rows to train on, above 0 and at most 1. The other labeled
        rows are the test set. 1 selects leave-one-out cross-validation.
    draws : int, default=10
        The number of random splits, if ``labelled`` is below 1.
    groups : array-like of shape (n_samples,), optional
        A group for each row, such as its recording. No row receives a vote from its own group.
        A row whose group is None, NaN, "" or -1 is a group of its own.
    sample : int, "auto" or None, default="auto"
        The number of test rows that are scored in each split. "auto" scores all of up to 100,000
        rows, and otherwise 4,000. None always scores all.
    random_state : int or None, default=0
        The seed of the splits and of the sample.

    Returns
    -------
    Score
        The fraction of misclassified rows, from 0 to 1. Lower is better. Its ``interval`` is over
        the splits if ``labelled`` is below 1, and otherwise over the rows if they were sampled.

    Raises
    ------
    SonomapError
        If an argument is invalid, fewer than two rows are labeled, or all are in one group.
    """
    matrix = validate_matrix(X, "X")
    classes = encode_classes(labels)
    _check_length("labels", len(classes), len(matrix))
    group_codes = encode_groups(groups, len(matrix))
    if not 0 < labelled <= 1:
        raise InvalidParameterError("labelled", labelled, "above 0 and at most 1")
    if n_neighbors < 1:
        raise InvalidParameterError("n_neighbors", n_neighbors, "at least 1")
    if draws < 1:
        raise InvalidParameterError("draws", draws, "at least 1")

    matrix = Scaling.fit_uniform(matrix).apply(matrix)
    rng = np.random.default_rng(random_state)
    error_masks = []
    for train_rows, test_rows in draw_label_splits(classes, labelled, draws, rng):
        scored_rows = sample_rows(test_rows, sample, rng)
        error_masks.append(
            find_misclassified(matrix, classes, train_rows, scored_rows, n_neighbors, group_codes)
        )
    if labelled == 1:
        return Score.from_observations(error_masks[0], is_sampled=len(scored_rows) < len(test_rows))
    return Score.from_observations([is_error.mean() for is_error in error_masks], is_sampled=True)


def class_separation(X: ArrayLike, labels: ArrayLike) -> Score:
    """Compute the mean silhouette coefficient of the classes (Rousseeuw, 1987).

    A row's coefficient is (b − a) / max(a, b), where a is its mean Euclidean distance to the other
    rows of its class, and b is its mean distance to the rows of the nearest other class.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The features or the embedding.
    labels : array-like of shape (n_samples,)
        Class labels of any type. Rows labeled None, NaN, "" or -1 are ignored.

    Returns
    -------
    Score
        From -1 to 1. Higher is better. NaN if there are fewer than two classes, or if no two rows
        share one. With more than 5,000 labeled rows it is estimated from a fixed random sample of
        5,000, and has an ``interval``.

    Raises
    ------
    SonomapError
        If ``X`` is not a finite matrix with one row per label.
    """
    classes = encode_classes(labels)
    labeled_rows = np.flatnonzero(classes >= 0)
    rows = sample_rows(labeled_rows, _MAX_SILHOUETTE_ROWS, np.random.default_rng(0))
    if not 1 < len(np.unique(classes[rows])) < len(rows):
        return Score(np.nan)
    matrix = validate_matrix(X, "X")
    _check_length("labels", len(classes), len(matrix))
    coefficients = silhouette_samples(matrix[rows], classes[rows])
    return Score.from_observations(coefficients, is_sampled=len(rows) < len(labeled_rows))


def encode_groups(groups: ArrayLike | None, row_count: int) -> Indices:
    """Return a code for each row's group. A row without a group gets a code of its own."""
    singleton_codes = np.arange(row_count, dtype=np.int32)
    if groups is None:
        return singleton_codes
    codes = encode_classes(groups)
    _check_length("groups", len(codes), row_count)
    return np.where(codes < 0, singleton_codes, codes + row_count)


def draw_label_splits(
    classes: Indices, train_fraction: float, split_count: int, rng: np.random.Generator
) -> Iterator[tuple[RowIndices, RowIndices]]:
    """Yield random (train, test) splits of the labeled rows.

    ``train_fraction=1`` yields one split, for leave-one-out, with every labeled row in both sets.
    """
    rows = np.flatnonzero(classes >= 0)
    if len(rows) < 2:
        raise UsageError("Fewer than two items have a label: label more.")
    if train_fraction == 1:
        yield rows, rows
        return
    train_count = np.clip(round(train_fraction * len(rows)), 1, len(rows) - 1)
    for _ in range(split_count):
        train_rows, test_rows = np.split(rng.permutation(rows), [train_count])
        yield np.sort(train_rows), np.sort(test_rows)


def find_misclassified(
    matrix: Floats,
    classes: Indices,
    train_rows: RowIndices,
    test_rows: RowIndices,
    k: int,
    group_codes: Indices | None = None,
) -> NDArray[np.bool_]:
    """Return, for each test row, whether its ``k`` nearest training rows vote for another class.

    Training rows with the test row's value in ``group_codes`` do not vote.
    """
    tags = None if group_codes is None else (group_codes[test_rows], group_codes[train_rows])
    indices = query_nearest(matrix[test_rows], matrix[train_rows], k, tags).indices
    is_valid = indices < len(train_rows)  # excluding a large group may leave fewer than k
    if not is_valid[:, 0].any():
        raise UsageError(
            "Every labelled item is in one group, so none can be held out: give other groups."
        )
    votes = np.where(is_valid, classes[train_rows][np.where(is_valid, indices, 0)], -1)
    vote_counts = sum((votes == votes[:, [rank]]) & is_valid for rank in range(votes.shape[1]))
    # argmax returns the first maximum, so a tie goes to the nearest neighbor's class.
    predictions = votes[np.arange(len(votes)), np.argmax(vote_counts, axis=1)]
    return predictions != classes[test_rows]


def _check_length(parameter_name: str, length: int, row_count: int) -> None:
    if length != row_count:
        raise InputError(
            t"{Parameter(parameter_name)} must have one value for each of the {row_count:,} rows, "
            t"got {length:,}."
        )
