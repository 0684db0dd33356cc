"""The result of the methods that minimize a KL divergence."""

from dataclasses import dataclass

from sonomap.dataset import Floats


@dataclass(frozen=True)
class OptimizationResult:
    positions: Floats
    """(distinct rows, dimensions)."""
    divergence: float
    """The final KL divergence, in nats."""
    step_count: int
