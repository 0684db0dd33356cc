"""The exaggeration, learning rate and momentum of each gradient descent step."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

GAIN_DECAY = 0.85
"""The factor on a coordinate's gain when its direction reverses."""
MIN_GAIN = 0.01
"""Added to a gain after each decay, which bounds it from below."""
MAX_DISPLACEMENT = 5.0
"""The maximum displacement of a coordinate in one step, in map units."""
GRADIENT_FACTOR = 4
"""The gradient of KL(P‖Q) over the sum of the forces. The optimizers omit this factor."""

_MOMENTUM_SWITCH_STEP = 250  # van der Maaten and Hinton (2008)
_COMPRESSION_STEP_COUNT = 50
_MAX_EXAGGERATED_STEP_COUNT = 20
_EARLY_MOMENTUM = 0.8
_FIXED_RATE_GAIN_INCREMENT = 0.2

# Defaults by log10 of the row count. Steps on few rows are cheap, and a slow descent improves
# their result more.
_STEP_COUNT_BY_SIZE = frozendict({3: 750, 3.7: 450, 4.5: 330})
_EXAGGERATION_END_FRACTION_BY_SIZE = frozendict({3: 0.45, 4.5: 0.28})
_GAIN_INCREMENT_BY_SIZE = frozendict({3.7: 0.2, 4.7: 0.4})
_LATE_MOMENTUM_BY_SIZE = frozendict({3: 0.9, 4.5: 0.93})


def interpolate_by_size(row_count: int, values: Mapping[float, float]) -> float:
    """Interpolate ``values``, whose keys are ascending values of log10(row_count)."""
    return float(np.interp(np.log10(row_count), list(values), list(values.values())))


class Step(NamedTuple):
    """The hyperparameters of one step, in the order in which the update kernels take them."""

    exaggeration: float
    compression: float
    learning_rate: float
    momentum: float
    gain_increment: float
    """Added to a coordinate's gain while its direction is unchanged."""


@dataclass(frozen=True)
class Schedule:
    """The parameters of ``TSNE`` that define the steps. None selects a default by row count."""

    step_count: int | None = None
    exaggeration: float = 12.0
    exaggerated_step_count: int | None = None
    """Steps at full exaggeration, which then drops to 1. By default it decays geometrically."""
    compression: float = 0.0
    learning_rate: float | None = None
    momentum: tuple[float, float] | None = None

    def build_steps(self, row_count: int) -> list[Step]:
        step_count = self.step_count or int(interpolate_by_size(row_count, _STEP_COUNT_BY_SIZE))
        step_indices = np.arange(step_count)

        if self.exaggerated_step_count is None:
            decay_start = min(_MAX_EXAGGERATED_STEP_COUNT, step_count // 10)
            end_fraction = interpolate_by_size(row_count, _EXAGGERATION_END_FRACTION_BY_SIZE)
            exponents = np.interp(step_indices, [decay_start, step_count * end_fraction], [1, 0])
            exaggerations = self.exaggeration**exponents
        else:
            decay_start = self.exaggerated_step_count
            exaggerations = np.where(step_indices < decay_start, self.exaggeration, 1.0)

        if self.learning_rate is None:
            learning_rates = row_count / exaggerations
            gain_increment = interpolate_by_size(row_count, _GAIN_INCREMENT_BY_SIZE)
        else:
            learning_rates = np.full(step_count, GRADIENT_FACTOR * float(self.learning_rate))
            gain_increment = _FIXED_RATE_GAIN_INCREMENT

        if self.momentum is None:
            late_momentum = interpolate_by_size(row_count, _LATE_MOMENTUM_BY_SIZE)
            momenta = np.where(step_indices < decay_start, _EARLY_MOMENTUM, late_momentum)
        else:
            momenta = np.where(step_indices < _MOMENTUM_SWITCH_STEP, *self.momentum)

        # The gradient of γ·‖y‖² is 2γy, which is γy/2 without GRADIENT_FACTOR.
        compressions = np.where(step_indices < _COMPRESSION_STEP_COUNT, self.compression / 2, 0.0)
        gain_increments = np.full(step_count, gain_increment)
        columns = [exaggerations, compressions, learning_rates, momenta, gain_increments]
        return [Step(*row) for row in np.column_stack(columns).tolist()]
