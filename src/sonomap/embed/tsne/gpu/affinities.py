"""The joint probabilities P, computed and kept on the device."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
import triton
from torch import Tensor

from sonomap.embed.tsne.affinities import PRUNE_SAMPLE_ROWS, compute_prune_threshold
from sonomap.embed.tsne.gpu import kernels
from sonomap.neighbors.gpu.search import DeviceNeighbors


class DeviceAffinities(NamedTuple):
    """A symmetric CSR matrix that sums to 1."""

    row_offsets: Tensor
    columns: Tensor
    probabilities: Tensor


def compute_conditional_probabilities(distances: Tensor, perplexities: Sequence[float]) -> Tensor:
    """Return p(j|i) for sorted (rows, k) distances, averaged over the perplexities."""
    row_count, k = distances.shape
    padded_k = triton.next_power_of_2(k)
    probabilities = torch.zeros_like(distances)
    with torch.cuda.device_of(distances):
        for perplexity in perplexities:
            kernels.add_conditional_probabilities[(row_count,)](
                distances,
                probabilities,
                k,
                math.log(perplexity),
                1 / len(perplexities),
                PADDED_K=padded_k,
                num_warps=min(max(1, padded_k // 256), 16),
            )
    return probabilities


def compute_joint_probabilities(
    neighbors: DeviceNeighbors, perplexities: Sequence[float], prune_fraction: float
) -> DeviceAffinities:
    """Return p_ij ∝ p(j|i) + p(i|j), with rows and columns in ``neighbors.order``.

    The weakest edges, which hold ``prune_fraction`` of the mass, are dropped.
    """
    row_count = len(neighbors.order)
    probabilities = compute_conditional_probabilities(neighbors.distances, perplexities)
    sample = probabilities[:: max(1, row_count // PRUNE_SAMPLE_ROWS)].cpu().numpy()
    threshold = compute_prune_threshold(sample, prune_fraction)

    # An edge and its reverse share a key, so one sort puts them side by side.
    sources = neighbors.order.argsort()[:, None]
    targets = sources[neighbors.indices, 0]
    keys = torch.minimum(sources, targets).mul_(row_count).add_(torch.maximum(sources, targets))
    del targets
    keys, permutation = keys.flatten().sort()
    probabilities = probabilities.flatten()[permutation]
    del permutation
    is_reverse = keys[1:] == keys[:-1]
    probabilities[:-1] += probabilities[1:] * is_reverse
    is_selected = (probabilities >= threshold) & (probabilities > 0)
    is_selected[1:] &= ~is_reverse
    keys = keys[is_selected]
    probabilities = probabilities[is_selected]
    probabilities /= 2 * probabilities.sum()

    lower = (keys // row_count).int()
    upper = (keys % row_count).int()
    del keys
    rows, permutation = torch.cat([upper, lower]).sort(stable=True)
    row_indices = torch.arange(row_count + 1, dtype=torch.int32, device=rows.device)
    return DeviceAffinities(
        row_offsets=torch.searchsorted(rows, row_indices),
        columns=torch.cat([lower, upper])[permutation],
        probabilities=probabilities.repeat(2)[permutation],
    )
