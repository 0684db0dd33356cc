"""SNE (Hinton and Roweis, 2002), whose kernel is Gaussian in the map too. It minimizes

    Σ_i KL(P_i‖Q_i),   q(j|i) = exp(−‖y_i − y_j‖²) / Σ_k exp(−‖y_i − y_k‖²),

by L-BFGS, with Q summed exactly over all pairs.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from sonomap.dataset import Floats, Indices
from sonomap.embed.initialization import initialize_randomly, initialize_with_pca
from sonomap.embed.result import OptimizationResult
from sonomap.embed.tsne.affinities import compute_conditional_probabilities
from sonomap.embed.tsne.graph import find_neighbors
from sonomap.embed.tsne.tree import Shape
from sonomap.errors import LimitError
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import (
    create_shape,
    load,
    load_rows,
    splat,
    store,
    store_row_sums,
    zeros,
)
from sonomap.kernels.simd import (
    SIMD_WIDTH,
    add_squared_norm,
    exp,
    minimum,
    reduce_add,
    reduce_min,
    round_up,
)
from sonomap.neighbors.spaces import Space
from sonomap.runtime.blas import limit_blas_threads
from sonomap.runtime.progress import track_progress
from sonomap.runtime.threads import map_row_blocks

type Doubles = NDArray[np.float64]

MAX_ROW_COUNT = 100_000
DEFAULT_STEP_COUNT = 200

_ONE_ROW = create_shape(1)
_EXCLUDED_DISTANCE = 1e9  # gives padding, and a point paired with itself, a weight of 0


def fit_sne(
    space: Space,
    dimension_count: int,
    perplexity: float,
    max_step_count: int,
    rng: np.random.Generator,
) -> OptimizationResult:
    """Embed the distinct rows of ``space``. The result's divergence is the mean over rows."""
    row_count = len(space)
    if row_count > MAX_ROW_COUNT:
        raise LimitError(
            f"SNE compares all pairs, and is limited to {MAX_ROW_COUNT:,} rows, got {row_count:,}: "
            "use t-SNE."
        )
    if row_count <= 2:
        positions = np.eye(row_count, dimension_count, -1, np.float32)
        return OptimizationResult(positions, divergence=0.0, step_count=0)
    neighbors, perplexities = find_neighbors(space, [perplexity])
    probabilities = compute_conditional_probabilities(neighbors.distances, perplexities)
    objective = create_sne_objective(neighbors.indices, probabilities, dimension_count)
    if space.matrix is None:
        initial_positions = initialize_randomly(row_count, dimension_count, rng)
    else:
        initial_positions = initialize_with_pca(space.matrix, dimension_count, rng)
    with track_progress("Laying out", max_step_count, "steps") as advance, limit_blas_threads():
        result = optimize.minimize(
            objective,
            initial_positions.ravel().astype(float),
            jac=True,
            method="L-BFGS-B",
            callback=lambda _: advance(1),
            options={"maxiter": max_step_count, "ftol": 1e-7},
        )
    positions = result.x.reshape(row_count, dimension_count).astype(np.float32)
    return OptimizationResult(positions, result.fun / row_count, result.nit)


def create_sne_objective(
    indices: Indices, probabilities: Floats, dimension_count: int
) -> Callable[[Doubles], tuple[float, Doubles]]:
    """Return a function from flattened positions to the cost and its flattened gradient.

    ``indices`` and ``probabilities`` are (rows, k): each row's neighbors and their p(j|i). The
    gradient at point i is 2 Σ_j (p(j|i) − q(j|i) + p(i|j) − q(i|j)) (y_i − y_j).
    """
    row_count, k = indices.shape
    shape = create_shape(dimension_count)
    values = probabilities.astype(float).ravel()
    row_offsets = np.arange(row_count + 1) * k
    p = sparse.csr_array((values, indices.ravel(), row_offsets), (row_count, row_count))
    laplacian = (sparse.diags_array((p + p.T).sum(axis=1)) - p - p.T).tocsr()
    negative_entropy = values @ np.log(np.maximum(values, 1e-300))
    coordinates = np.full((dimension_count, round_up(row_count)), _EXCLUDED_DISTANCE, np.float32)
    log_normalizers = np.zeros(round_up(row_count), np.float32)
    repulsion = np.empty((row_count, dimension_count), np.float32)

    def compute_objective(flat_positions: Doubles) -> tuple[float, Doubles]:
        positions = flat_positions.reshape(row_count, dimension_count)
        coordinates[:, :row_count] = positions.T
        map_row_blocks(_compute_log_normalizers, row_count, coordinates, shape, log_normalizers)
        map_row_blocks(
            _compute_repulsion, row_count, coordinates, shape, log_normalizers, repulsion
        )
        attraction = laplacian @ positions
        cost = negative_entropy + (positions * attraction).sum() + log_normalizers.sum(dtype=float)
        return cost, 2 * (attraction - repulsion).ravel()

    return compute_objective


@kernel
def _compute_log_normalizers(
    start: int, stop: int, coordinates: Floats, shape: Shape, log_normalizers: Floats
) -> None:
    """Write log Σ_k exp(−‖y_i − y_k‖²), for k ≠ i, to ``log_normalizers[start:stop]``.

    ``coordinates`` is (dimensions, padded rows).
    """
    padded_count = coordinates.shape[1]
    squared_distances = np.empty(padded_count, np.float32)
    for point in range(start, stop):
        position = splat(coordinates, point, padded_count, shape)
        for offset in range(0, padded_count, SIMD_WIDTH):
            delta = position - load_rows(coordinates, offset, padded_count, shape)
            store(squared_distances, offset, add_squared_norm(0.0, delta))
        squared_distances[point] = _EXCLUDED_DISTANCE
        # Subtracting the minimum prevents the sum of an isolated point from underflowing to 0.
        lane_minima = zeros(_ONE_ROW) + _EXCLUDED_DISTANCE
        for offset in range(0, padded_count, SIMD_WIDTH):
            lane_minima = minimum(lane_minima, load(squared_distances, offset))
        min_squared = reduce_min(lane_minima)
        weights = zeros(_ONE_ROW)
        for offset in range(0, padded_count, SIMD_WIDTH):
            weights += exp(min_squared - load(squared_distances, offset))
        log_normalizers[point] = np.log(reduce_add(weights)) - min_squared


@kernel
def _compute_repulsion(
    start: int,
    stop: int,
    coordinates: Floats,
    shape: Shape,
    log_normalizers: Floats,
    repulsion: Floats,
) -> None:
    """Write Σ_j (q(j|i) + q(i|j)) (y_i − y_j) to ``repulsion[start:stop]``."""
    padded_count = coordinates.shape[1]
    for point in range(start, stop):
        position = splat(coordinates, point, padded_count, shape)
        force = zeros(shape)
        for offset in range(0, padded_count, SIMD_WIDTH):
            delta = position - load_rows(coordinates, offset, padded_count, shape)
            squared_distance = add_squared_norm(0.0, delta)
            q_forward = exp(minimum(-log_normalizers[point] - squared_distance, 0.0))
            q_reverse = exp(minimum(0.0 - load(log_normalizers, offset) - squared_distance, 0.0))
            force += delta * (q_forward + q_reverse)
        store_row_sums(repulsion, point * len(shape), force)
