"""Metrics of neighborhood preservation: trustworthiness and continuity."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sonomap.errors import InputError, InvalidParameterError, Parameter
from sonomap.metrics.ranks import Doubles, RankIndex
from sonomap.metrics.score import SampleSize, Score, sample_rows
from sonomap.metrics.validation import validate_matrix
from sonomap.neighbors.query import RowIndices
from sonomap.runtime.execution import override_execution
from sonomap.runtime.progress import track_progress

_MAX_BATCH_NEIGHBORS = 2_000_000
_MAX_BATCH_ROWS = 16_384


class _Comparison(NamedTuple):
    """Indices of two matrices. Neighbors are found in one, and ranked in the other."""

    rank_space: int
    neighbor_space: int


def trustworthiness(
    X: ArrayLike,
    X_embedded: ArrayLike,
    *,
    n_neighbors: int | Sequence[int] = 5,
    per_point: bool = False,
    sample: SampleSize = "auto",
    random_state: int | None = 0,
    n_jobs: int | None = None,
    device: str | None = None,
) -> Any:
    """Measure how far neighbors in the embedding are also neighbors in the data.

    It penalizes false neighbors, and is 1 if there are none (Venna and Kaski, 2006)::

        T(k) = 1 − 2 / (N k (2N − 3k − 1)) · Σ_i Σ_j max(0, r(i, j) − k)

    Here j runs over the k nearest neighbors of row i in ``X_embedded``, r(i, j) is the rank of j
    among the neighbors of i in ``X``, and N is the number of rows. Distances are Euclidean.

    Rows at equal distances share the best of their ranks, and a tie for the kth neighbor goes to
    the lower index. An embedding that equals its data therefore always scores 1.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The original data.
    X_embedded : array-like of shape (n_samples, n_components)
        Its embedding.
    n_neighbors : int or sequence of int, default=5
        The neighborhood size k, at least 1 and less than ``n_samples / 2``. Several sizes are
        computed in one pass.
    per_point : bool, default=False
        Return each row's own score instead of the mean. ``sample`` is then ignored.
    sample : int, "auto" or None, default="auto"
        The number of rows that are scored, each against all rows. "auto" scores all of up to
        100,000 rows, and otherwise 4,000. None is always exact.
    random_state : int or None, default=0
        The seed of the sample.
    n_jobs : int, optional
        The number of threads. By default, and with -1, there is one for each core.
    device : str, optional
        "auto", "cpu", or a CUDA device such as "cuda".

    Returns
    -------
    Score, list of Score, or ndarray
        From 0 to 1. Higher is better. A sequence of ``n_neighbors`` gives a list, and a sampled
        score has an ``interval``. With ``per_point``, an array of shape (n_samples,), or
        (len(n_neighbors), n_samples) for a sequence.

    Raises
    ------
    SonomapError
        If an argument is invalid, or the matrices have different numbers of rows.
    """
    matrix, embedding = _validate_pair(X, X_embedded)
    with override_execution(jobs=n_jobs, device=device):
        return _compute_scores(matrix, embedding, n_neighbors, per_point, sample, random_state)


def continuity(
    X: ArrayLike,
    X_embedded: ArrayLike,
    *,
    n_neighbors: int | Sequence[int] = 5,
    per_point: bool = False,
    sample: SampleSize = "auto",
    random_state: int | None = 0,
    n_jobs: int | None = None,
    device: str | None = None,
) -> Any:
    """Measure how far neighbors in the data are also neighbors in the embedding.

    It penalizes missing neighbors, and is 1 if there are none (Venna and Kaski, 2006). It equals
    ``trustworthiness`` with the two matrices swapped, and treats ties in the same way.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The original data.
    X_embedded : array-like of shape (n_samples, n_components)
        Its embedding.
    n_neighbors : int or sequence of int, default=5
        The neighborhood size k, at least 1 and less than ``n_samples / 2``. Several sizes are
        computed in one pass.
    per_point : bool, default=False
        Return each row's own score instead of the mean. ``sample`` is then ignored.
    sample : int, "auto" or None, default="auto"
        The number of rows that are scored, each against all rows. "auto" scores all of up to
        100,000 rows, and otherwise 4,000. None is always exact.
    random_state : int or None, default=0
        The seed of the sample.
    n_jobs : int, optional
        The number of threads. By default, and with -1, there is one for each core.
    device : str, optional
        "auto", "cpu", or a CUDA device such as "cuda".

    Returns
    -------
    Score, list of Score, or ndarray
        From 0 to 1. Higher is better. A sequence of ``n_neighbors`` gives a list, and a sampled
        score has an ``interval``. With ``per_point``, an array of shape (n_samples,), or
        (len(n_neighbors), n_samples) for a sequence.

    Raises
    ------
    SonomapError
        If an argument is invalid, or the matrices have different numbers of rows.
    """
    matrix, embedding = _validate_pair(X, X_embedded)
    with override_execution(jobs=n_jobs, device=device):
        return _compute_scores(embedding, matrix, n_neighbors, per_point, sample, random_state)


def score_embeddings(
    matrix: NDArray[Any],
    embeddings: Sequence[NDArray[Any]],
    neighbor_counts: Sequence[int],
    *,
    sample: int | None,
    seed: int,
) -> list[tuple[list[Score], list[Score]]]:
    """Return (trustworthiness, continuity) for each embedding, with a score per neighbor count.

    All embeddings share one pass over ``matrix``.
    """
    rows = sample_rows(np.arange(len(matrix)), sample, np.random.default_rng(seed))
    comparisons = []
    for index in range(1, len(embeddings) + 1):
        comparisons.append(_Comparison(rank_space=0, neighbor_space=index))
        comparisons.append(_Comparison(rank_space=index, neighbor_space=0))
    row_scores = _compute_row_scores([matrix, *embeddings], comparisons, neighbor_counts, rows)
    means = [_average_rows(scores, len(matrix)) for scores in row_scores]
    return list(zip(means[::2], means[1::2], strict=True))


def _validate_pair(X: ArrayLike, X_embedded: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    matrix = validate_matrix(X, "X")
    embedding = validate_matrix(X_embedded, "X_embedded")
    if len(matrix) != len(embedding):
        raise InputError(
            t"{Parameter('X')} and {Parameter('X_embedded')} must have equal numbers of rows, "
            t"got {len(matrix):,} and {len(embedding):,}."
        )
    return matrix, embedding


def _compute_scores(
    rank_matrix: NDArray[Any],
    neighbor_matrix: NDArray[Any],
    n_neighbors: int | Sequence[int],
    per_point: bool,
    sample: SampleSize,
    random_state: int | None,
) -> Score | list[Score] | Doubles:
    row_count = len(rank_matrix)
    neighbor_counts = np.atleast_1d(n_neighbors)
    if neighbor_counts.dtype.kind not in "iu":
        raise InvalidParameterError("n_neighbors", n_neighbors, "one or more integers")
    if not ((neighbor_counts >= 1) & (neighbor_counts < row_count / 2)).all():
        requirement = f"at least 1 and less than half of the {row_count:,} rows"
        raise InvalidParameterError("n_neighbors", n_neighbors, requirement)
    rows = np.arange(row_count)
    if not per_point:
        rows = sample_rows(rows, sample, np.random.default_rng(random_state))
    comparison = _Comparison(rank_space=0, neighbor_space=1)
    [row_scores] = _compute_row_scores(
        [rank_matrix, neighbor_matrix], [comparison], neighbor_counts.tolist(), rows
    )
    scores = row_scores if per_point else _average_rows(row_scores, row_count)
    return scores if np.ndim(n_neighbors) else scores[0]


def _average_rows(row_scores: Doubles, row_count: int) -> list[Score]:
    """Average (neighbor counts, scored rows) scores, out of ``row_count`` rows in all."""
    return [
        Score.from_observations(scores, is_sampled=len(scores) < row_count) for scores in row_scores
    ]


def _compute_row_scores(
    matrices: Sequence[NDArray[Any]],
    comparisons: Sequence[_Comparison],
    neighbor_counts: Sequence[int],
    rows: RowIndices,
) -> Doubles:
    """Return the scores of ``rows``, with shape (comparisons, neighbor counts, rows)."""
    row_count = len(matrices[0])
    max_k = max(neighbor_counts)
    neighbors_per_row = max_k * (len(matrices) - 1)
    batch_size = min(_MAX_BATCH_ROWS, max(1, _MAX_BATCH_NEIGHBORS // neighbors_per_row))
    scores = np.empty((len(comparisons), len(neighbor_counts), len(rows)))
    with track_progress("Scoring", len(rows), "items") as advance:
        spaces = list(map(RankIndex, matrices))
        for start in range(0, len(rows), batch_size):
            batch = slice(start, start + batch_size)
            ranks = _compute_neighbor_ranks(spaces, comparisons, rows[batch], max_k)
            for k_index, k in enumerate(neighbor_counts):
                penalties = np.maximum(ranks[..., :k] - k, 0).sum(axis=2)
                max_penalty = k * (2 * row_count - 3 * k - 1) / 2
                scores[:, k_index, batch] = 1 - penalties / max_penalty
            advance(len(rows[batch]))
    return scores


def _compute_neighbor_ranks(
    spaces: Sequence[RankIndex], comparisons: Sequence[_Comparison], rows: RowIndices, k: int
) -> NDArray[np.int64]:
    """Return ranks of shape (comparisons, rows, k), searching and ranking once per space."""
    neighbors = {
        space: spaces[space].find_neighbors(rows, k)
        for space in {comparison.neighbor_space for comparison in comparisons}
    }
    ranks = np.empty((len(comparisons), len(rows), k), np.int64)
    for space in {comparison.rank_space for comparison in comparisons}:
        indices = [
            index for index, comparison in enumerate(comparisons) if comparison.rank_space == space
        ]
        targets = np.hstack([neighbors[comparisons[index].neighbor_space] for index in indices])
        target_ranks = spaces[space].compute_ranks(rows, targets)
        ranks[indices] = target_ranks.reshape(len(rows), len(indices), k).swapaxes(0, 1)
    return ranks
