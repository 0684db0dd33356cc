"""The input probabilities of t-SNE: p(j|i) over each row's neighbors, and the joint p_ij.

The definitions are those of van der Maaten and Hinton (2008).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats, Indices
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import create_shape, load, store, zeros
from sonomap.kernels.simd import SIMD_WIDTH, exp, maximum, reduce_add
from sonomap.runtime.threads import map_row_blocks

PRUNE_SAMPLE_ROWS = 512
NEIGHBORS_PER_PERPLEXITY = 3
"""The number of neighbors, over the perplexity, that covers the tail of a row's Gaussian."""

_ONE_ROW = create_shape(1)
_MIN_BLOCK_SIZE = 1024
_MAX_NEWTON_STEP_COUNT = 60
_MAX_LOG_BETA_STEP = 2.0
_ENTROPY_TOLERANCE = 1e-5  # nats
_INITIAL_BETA = 3.0
_MAX_BETA = 1e12
_MAX_SCALED_DISTANCE = 1e12
_MIN_EXPONENT = -60.0  # keeps the square of an exponent finite in float32
_MIN_VARIANCE = 1e-12


@dataclass(frozen=True)
class Affinities:
    """A symmetric CSR matrix that sums to 1. Zeros pad each row to whole SIMD vectors."""

    row_offsets: NDArray[np.int64]
    columns: NDArray[np.uint32]
    probabilities: Floats

    def __len__(self) -> int:
        return len(self.row_offsets) - 1


def get_max_perplexity(neighbor_count: int) -> float:
    """Return the highest perplexity that ``neighbor_count`` neighbors support."""
    return max(1.0, neighbor_count / NEIGHBORS_PER_PERPLEXITY)


def compute_conditional_probabilities(distances: Floats, perplexities: Sequence[float]) -> Floats:
    """Return p(j|i) ∝ exp(−β_i d_ij²), with each β_i chosen to give row i the perplexity.

    ``distances`` is (rows, k), with each row ascending, and the result has the same shape. For
    several ``perplexities``, the result is the mean of their distributions.
    """
    distances = np.ascontiguousarray(distances)
    probabilities = np.zeros_like(distances)
    for perplexity in perplexities:
        map_row_blocks(
            _add_conditional_probabilities,
            len(distances),
            distances,
            float(np.log(perplexity)),
            1 / len(perplexities),
            probabilities,
            min_size=_MIN_BLOCK_SIZE,
        )
    return probabilities


@kernel
def _add_conditional_probabilities(
    start: int,
    stop: int,
    distances: Floats,
    target_entropy: float,
    mixture_weight: float,
    probabilities: Floats,
) -> None:
    """Add ``mixture_weight`` · p(j|i) to ``probabilities[start:stop]``.

    Newton's method, safeguarded by bisection, finds the β that gives ``target_entropy`` nats.
    """
    k = distances.shape[1]
    scaled_distances = np.empty(k + SIMD_WIDTH, np.float32)
    weights = np.empty(k + SIMD_WIDTH, np.float32)
    neighbor_mask = np.empty(k + SIMD_WIDTH, np.float32)
    for row in range(start, stop):
        # Squared distances are shifted and scaled so that the first is 0 and the one whose rank
        # is the perplexity is 1. Then β is near 1.
        min_squared = np.float64(distances[row, 0]) ** 2
        unit = 0.0
        rank = min(k - 1, int(np.exp(target_entropy)))
        while unit <= 0 and rank < k:
            unit = np.float64(distances[row, rank]) ** 2 - min_squared
            rank += 1
        scale = 1 / unit if unit > 0 else 0.0
        for j in range(k + SIMD_WIDTH):
            shifted_squared = np.float64(distances[row, min(j, k - 1)]) ** 2 - min_squared
            scaled_distances[j] = min(shifted_squared * scale, _MAX_SCALED_DISTANCE)
            neighbor_mask[j] = j < k
        beta = _INITIAL_BETA
        min_beta = 0.0
        max_beta = _MAX_BETA
        normalizer = 1.0
        for _ in range(_MAX_NEWTON_STEP_COUNT):
            weight_sum = first_moment = second_moment = zeros(_ONE_ROW)
            for j in range(0, k, SIMD_WIDTH):
                exponent = load(scaled_distances, j) * -beta
                weight = exp(exponent) * load(neighbor_mask, j)
                store(weights, j, weight)
                exponent = maximum(exponent, _MIN_EXPONENT)
                weight_sum = weight_sum + weight
                first_moment = first_moment + weight * exponent
                second_moment = second_moment + weight * exponent * exponent
            normalizer = np.float64(reduce_add(weight_sum))
            mean = reduce_add(first_moment) / normalizer
            entropy_error = np.log(normalizer) - mean - target_entropy
            if abs(entropy_error) < _ENTROPY_TOLERANCE:
                break
            if entropy_error > 0:
                min_beta = beta
            else:
                max_beta = beta
            # The derivative of the entropy in log β is minus the variance of the exponent.
            variance = max(reduce_add(second_moment) / normalizer - mean * mean, _MIN_VARIANCE)
            log_step = min(max(entropy_error / variance, -_MAX_LOG_BETA_STEP), _MAX_LOG_BETA_STEP)
            beta *= np.exp(log_step)
            if not min_beta < beta < max_beta:
                beta = (min_beta + max_beta) / 2
        for j in range(k):
            probabilities[row, j] += weights[j] * mixture_weight / normalizer


def compute_prune_threshold(probabilities: Floats, prune_fraction: float) -> float:
    """Return the value below which ``probabilities`` hold ``prune_fraction`` of their sum."""
    if not prune_fraction:
        return 0.0
    sorted_values = np.sort(probabilities, axis=None)
    cumulative = np.cumsum(sorted_values, dtype=np.float64)
    return float(sorted_values[np.searchsorted(cumulative, prune_fraction * cumulative[-1])])


def compute_joint_probabilities(
    indices: Indices, probabilities: Floats, *, prune_fraction: float = 0.0
) -> Affinities:
    """Return p_ij = (p(j|i) + p(i|j)) / 2N, from (rows, k) neighbor indices and p(j|i).

    The weakest edges, which hold ``prune_fraction`` of the mass, are dropped. They are
    numerous, so this removes much of the cost of the attractive forces.
    """
    row_count, k = indices.shape
    sample = probabilities[:: max(1, row_count // PRUNE_SAMPLE_ROWS)]
    threshold = compute_prune_threshold(sample, prune_fraction)
    indices = np.ascontiguousarray(indices)

    in_degrees = np.bincount(indices.ravel(), minlength=row_count)
    reverse_offsets = np.append(0, np.cumsum(in_degrees))
    reverse_indices = np.empty(row_count * k, np.int32)
    reverse_probabilities = np.empty(row_count * k, np.float32)
    cursors = reverse_offsets[:-1].copy()
    _transpose_edges(indices, probabilities, cursors, reverse_indices, reverse_probabilities)

    row_sizes = np.zeros(row_count + 1, np.int64)
    blocks = map_row_blocks(
        _merge_edges,
        row_count,
        indices,
        probabilities,
        reverse_offsets,
        reverse_indices,
        reverse_probabilities,
        threshold,
        row_sizes[1:],
        min_size=_MIN_BLOCK_SIZE,
    )
    columns, joint_probabilities = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    joint_probabilities /= joint_probabilities.sum(dtype=np.float64)
    return Affinities(np.cumsum(row_sizes), columns, joint_probabilities)


@kernel
def _transpose_edges(
    indices: Indices,
    probabilities: Floats,
    cursors: NDArray[np.int64],
    reverse_indices: Indices,
    reverse_probabilities: Floats,
) -> None:
    """Write the transposed graph in CSR form. On entry, ``cursors`` holds its row offsets."""
    for row in range(len(indices)):
        for j in range(indices.shape[1]):
            target = np.uint32(indices[row, j])
            offset = np.uint64(cursors[target])
            reverse_indices[offset] = row
            reverse_probabilities[offset] = probabilities[row, j]
            cursors[target] += 1


@kernel
def _merge_edges(
    start: int,
    stop: int,
    indices: Indices,
    probabilities: Floats,
    reverse_offsets: NDArray[np.int64],
    reverse_indices: Indices,
    reverse_probabilities: Floats,
    threshold: float,
    row_sizes: NDArray[np.int64],
) -> tuple[NDArray[np.uint32], Floats]:
    """Return the columns and values of p(j|i) + p(i|j) ≥ ``threshold``, for rows ``start:stop``.

    Each row is padded to whole SIMD vectors, and its padded length is written to ``row_sizes``.
    """
    k = indices.shape[1]
    reverse_count = reverse_offsets[stop] - reverse_offsets[start]
    capacity = (stop - start) * (k + SIMD_WIDTH) + reverse_count + 1
    columns = np.empty(capacity, np.uint32)
    values = np.empty(capacity, np.float32)
    dense_row = np.empty(len(indices), np.float32)
    for row in range(len(dense_row)):
        dense_row[row] = 0
    end = 0
    for row in range(start, stop):
        row_start = end
        reverse_start = reverse_offsets[row]
        edge_count = k + reverse_offsets[row + 1] - reverse_start
        for j in range(k):
            dense_row[np.uint32(indices[row, j])] = probabilities[row, j]
        for j in range(reverse_start, reverse_start + edge_count - k):
            dense_row[np.uint32(reverse_indices[j])] += reverse_probabilities[j]
        for j in range(edge_count):
            column = np.uint32(indices[row, j] if j < k else reverse_indices[reverse_start + j - k])
            # Branch-free: write the edge, and advance only if it is neither a repeat nor pruned.
            columns[np.uint64(end)] = column
            values[np.uint64(end)] = dense_row[column]
            end += (dense_row[column] > 0) & (dense_row[column] >= threshold)
            dense_row[column] = 0
        while (end - row_start) % SIMD_WIDTH:
            columns[end] = row
            values[end] = 0
            end += 1
        row_sizes[row] = end - row_start
    return columns[:end], values[:end]
