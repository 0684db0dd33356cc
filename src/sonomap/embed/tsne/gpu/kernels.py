"""Triton kernels of t-SNE. ``positions`` and every force are (rows, 2) float32."""

import triton
import triton.language as tl

from sonomap.embed.tsne import schedule

CHARGE_SCALE = tl.constexpr(2.0**30)
"""A unit charge in fixed point."""

_GAIN_DECAY = tl.constexpr(schedule.GAIN_DECAY)
_MIN_GAIN = tl.constexpr(schedule.MIN_GAIN)
_MAX_DISPLACEMENT = tl.constexpr(schedule.MAX_DISPLACEMENT)
_BISECTION_STEPS = tl.constexpr(24)


@triton.jit
def add_conditional_probabilities(
    distances: tl.tensor,
    probabilities: tl.tensor,
    k: int,
    target_entropy: float,
    fraction: float,
    PADDED_K: tl.constexpr,
) -> None:
    """Add ``fraction`` × p(j|i) to one (k,) row, bisecting log β to ``target_entropy`` nats."""
    ranks = tl.arange(0, PADDED_K)
    in_range = ranks < k
    row_offset = tl.program_id(0).to(tl.int64) * k
    row = tl.load(distances + row_offset + ranks, in_range, 0.0)
    nearest = tl.load(distances + row_offset)
    scale = 1 / (tl.max(row) + 1e-30)
    # d² − d₁² as a product, which neither cancels nor overflows. It lies in [0, 1].
    gaps = tl.where(in_range, ((row - nearest) * scale) * ((row + nearest) * scale), 0.0)

    log_beta = 22.0
    step = 16.0
    for _ in range(_BISECTION_STEPS):
        exponents = gaps * tl.exp(log_beta)
        weights = tl.where(in_range, tl.exp(-exponents), 0.0)
        total = tl.sum(weights)
        entropy = tl.log(total) + tl.sum(weights * exponents) / total
        log_beta += tl.where(entropy > target_entropy, step, -step)
        step *= 0.5

    weights = tl.where(in_range, tl.exp(-gaps * tl.exp(log_beta)), 0.0)
    outputs = probabilities + row_offset + ranks
    previous = tl.load(outputs, in_range, 0.0)
    tl.store(outputs, previous + weights * (fraction / tl.sum(weights)), in_range)


@triton.jit
def _load_points(positions: tl.tensor, rows: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    """Return x and y. They are read as one int64, so that a gather is one memory access."""
    packed = tl.load(positions.to(tl.pointer_type(tl.int64)) + rows)
    x = packed.to(tl.int32).to(tl.float32, bitcast=True)
    y = (packed >> 32).to(tl.int32).to(tl.float32, bitcast=True)
    return x, y


@triton.jit(do_not_specialize=["row_count"])
def sum_edge_terms(
    positions: tl.tensor,
    row_offsets: tl.tensor,
    columns: tl.tensor,
    probabilities: tl.tensor,
    output: tl.tensor,
    row_count: int,
    DIVERGENCE: tl.constexpr,
    BLOCK_SIZE: tl.constexpr,
    LANE_COUNT: tl.constexpr,
) -> None:
    """Sum over each row of the CSR matrix P, with w = 1 / (1 + ‖y_i − y_j‖²).

    The (rows, 2) ``output`` is Σ p w (y_i − y_j), or with ``DIVERGENCE`` (Σ p log(p / w), 0).
    """
    rows = tl.minimum(tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE), row_count - 1)
    starts = tl.load(row_offsets + rows)
    stops = tl.load(row_offsets + rows + 1)
    x, y = _load_points(positions, rows)
    sum_x = tl.zeros((BLOCK_SIZE, LANE_COUNT), tl.float32)
    sum_y = tl.zeros((BLOCK_SIZE, LANE_COUNT), tl.float32)
    for offset in range(0, tl.max(stops - starts), LANE_COUNT):
        edges = starts[:, None] + offset + tl.arange(0, LANE_COUNT)[None, :]
        in_row = edges < stops[:, None]
        probability = tl.load(probabilities + edges, in_row, 0.0)
        other_x, other_y = _load_points(positions, tl.load(columns + edges, in_row, 0))
        dx = x[:, None] - other_x
        dy = y[:, None] - other_y
        inverse_w = 1 + dx * dx + dy * dy
        if DIVERGENCE:
            sum_x += probability * tl.log(probability * inverse_w + 1e-30)
        else:
            weight = probability / inverse_w
            sum_x += weight * dx
            sum_y += weight * dy
    tl.store(output + 2 * rows, tl.sum(sum_x, 1))
    tl.store(output + 2 * rows + 1, tl.sum(sum_y, 1))


@triton.jit
def _evaluate_spline(
    coordinates: tl.tensor, center: float, spacing: float, node_count: int, taps: tl.tensor
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Return the node index, the cubic B-spline weight and its derivative, for taps 0 to 3."""
    limit = node_count // 2 - 3
    scaled = tl.clamp((coordinates - center) / spacing, -1.0 * limit, 1.0 * limit)
    nodes = tl.floor(scaled)[:, None] - 1 + taps[None, :]
    offsets = scaled[:, None] - nodes
    inner = tl.abs(offsets)
    outer = 2 - inner
    weights = tl.where(inner < 1, 2 / 3 - inner * inner * outer / 2, outer * outer * outer / 6)
    slopes = tl.where(inner < 1, inner * (1.5 * inner - 2), -outer * outer / 2)
    derivatives = tl.where(offsets < 0, -slopes, slopes) / spacing
    return nodes.to(tl.int32) + node_count // 2, weights, derivatives


@triton.jit(do_not_specialize=["row_count", "node_count", "replica_count"])
def spread_charges(
    positions: tl.tensor,
    charges: tl.tensor,
    row_count: int,
    center_x: float,
    center_y: float,
    spacing: float,
    node_count: int,
    replica_count: int,
    BLOCK_SIZE: tl.constexpr,
) -> None:
    """Add each point to 4 × 4 nodes of the int64 (replicas, nodes, nodes) array ``charges``.

    Integer atomics give the same sum in any order. Replicas reduce contention on a small mesh.
    """
    rows = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    x, y = _load_points(positions, tl.minimum(rows, row_count - 1))
    taps = tl.arange(0, 16)
    node_x, weight_x, _ = _evaluate_spline(x, center_x, spacing, node_count, taps // 4)
    node_y, weight_y, _ = _evaluate_spline(y, center_y, spacing, node_count, taps % 4)
    nodes = ((rows % replica_count)[:, None] * node_count + node_x) * node_count + node_y
    charge = (weight_x * weight_y * CHARGE_SCALE).to(tl.int64)
    tl.atomic_add(charges + nodes, charge, (rows < row_count)[:, None], sem="relaxed")


@triton.jit(do_not_specialize=["row_count", "node_count"])
def interpolate_field(
    positions: tl.tensor,
    field: tl.tensor,
    repulsion: tl.tensor,
    potentials: tl.tensor,
    row_count: int,
    center_x: float,
    center_y: float,
    spacing: float,
    node_count: int,
    BLOCK_SIZE: tl.constexpr,
) -> None:
    """Store −½∇φ and φ − 1 at each point, from φ on a (2 × nodes, 2 × nodes) mesh."""
    rows = tl.minimum(tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE), row_count - 1)
    x, y = _load_points(positions, rows)
    taps = tl.arange(0, 16)
    node_x, weight_x, slope_x = _evaluate_spline(x, center_x, spacing, node_count, taps // 4)
    node_y, weight_y, slope_y = _evaluate_spline(y, center_y, spacing, node_count, taps % 4)
    samples = tl.load(field + node_x * 2 * node_count + node_y)
    potential = tl.sum(samples * weight_x * weight_y, 1)
    samples -= potential[:, None]  # the slopes sum to 0, so this only removes rounding error
    tl.store(repulsion + 2 * rows, -0.5 * tl.sum(samples * slope_x * weight_y, 1))
    tl.store(repulsion + 2 * rows + 1, -0.5 * tl.sum(samples * weight_x * slope_y, 1))
    tl.store(potentials + rows, potential - 1)


@triton.jit(do_not_specialize=["value_count"])
def update_positions(
    positions: tl.tensor,
    velocities: tl.tensor,
    gains: tl.tensor,
    gradients: tl.tensor,
    repulsion: tl.tensor,
    normalizer: tl.tensor,
    value_count: int,
    exaggeration: float,
    compression: float,
    learning_rate: float,
    momentum: float,
    gain_increment: float,
    BLOCK_SIZE: tl.constexpr,
) -> None:
    """Take one step. ``gradients`` holds the attraction on entry, and the gradient on exit."""
    indices = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    in_range = indices < value_count
    position = tl.load(positions + indices, in_range, 0.0)
    velocity = tl.load(velocities + indices, in_range, 0.0)
    gain = tl.load(gains + indices, in_range, 0.0)
    gradient = exaggeration * tl.load(gradients + indices, in_range, 0.0) + compression * position
    gradient -= tl.load(repulsion + indices, in_range, 0.0) / tl.maximum(tl.load(normalizer), 1e-12)

    gain = tl.where(gradient * velocity < 0, gain + gain_increment, gain * _GAIN_DECAY + _MIN_GAIN)
    velocity = momentum * velocity - learning_rate * gain * gradient
    velocity = tl.clamp(velocity, -_MAX_DISPLACEMENT, _MAX_DISPLACEMENT)
    tl.store(positions + indices, position + velocity, in_range)
    tl.store(velocities + indices, velocity, in_range)
    tl.store(gains + indices, gain, in_range)
    tl.store(gradients + indices, gradient, in_range)
