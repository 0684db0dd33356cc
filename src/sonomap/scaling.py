"""Centering and scaling of columns. A map stores its scaling, so that additions do not move it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sonomap.errors import InvalidParameterError, NotFoundError, UsageError
from sonomap.runtime.threads import map_row_blocks

_MAX_MAGNITUDE = 1e15  # the squares of thousands of such values still have a finite float32 sum
_BLOCK_SIZE = 2048
_SAMPLE_SIZE = 256
_MAX_GROUP_WEIGHT = 1000
_MAX_LISTED_GROUPS = 12
_MAX_FLOAT32_FACTOR_EXPONENT = 60
# Data within these bounds is accurate in float32 without a shift or a factor.
_SAFE_FACTOR_RANGE = (1e-6, 1e6)
_MAX_SAFE_RELATIVE_OFFSET = 1e3
_ROWS_PER_TOLERATED_OUTLIER = 1000


@dataclass(frozen=True)
class FeatureGroup:
    """``size`` consecutive columns that describe one property and share a weight."""

    name: str
    size: int
    weight: float = 1.0
    floor: float = 0.0
    """The smallest audible deviation. It bounds the factor of a nearly constant column."""


@dataclass(frozen=True)
class ScalingPlan:
    """The data-independent settings from which a ``Scaling`` is fitted."""

    standardize: bool = True
    groups: list[FeatureGroup] = field(default_factory=list)
    is_layered: bool = False
    """Whether each group is a layer of a network."""

    def compute_column_weights(
        self, weights: Mapping[str, float] | None
    ) -> NDArray[np.float64] | float:
        """Expand the user's ``weights``, which are keyed by group name, to one per column."""
        if not weights:
            return 1.0
        self._check_weights(weights)
        return self.expand_to_columns([weights.get(group.name, 1.0) for group in self.groups])

    def compute_typical_distance(self, weights: Mapping[str, float] | None) -> float:
        """Return the RMS distance between two standardized rows if no column is constant."""
        default_weights = self.expand_to_columns([group.weight for group in self.groups])
        column_weights = default_weights * self.compute_column_weights(weights)
        return float(np.sqrt(2 * column_weights @ column_weights))

    def expand_to_columns(self, values: list[float]) -> NDArray[np.float64]:
        """Repeat each group's entry in ``values`` for each of its columns."""
        return np.repeat(np.array(values, float), [group.size for group in self.groups])

    def _check_weights(self, weights: Mapping[str, float]) -> None:
        group_names = list(dict.fromkeys(group.name for group in self.groups))
        for name, weight in weights.items():
            if name not in group_names:
                choices = ", ".join(group_names[:_MAX_LISTED_GROUPS])
                remedy = f"choose from {choices}" if group_names else "these features have none"
                raise NotFoundError(f"There is no feature group named {name!r}: {remedy}.")
            if not 0 <= weight <= _MAX_GROUP_WEIGHT:
                requirement = f"from 0 to {_MAX_GROUP_WEIGHT} for the group {name!r}"
                raise InvalidParameterError("weights", weight, requirement)
        if not any(weights.get(name, 1) for name in group_names):
            raise UsageError("Every feature group has weight 0: give one a positive weight.")


@dataclass(frozen=True)
class Scaling:
    """The transform ``(x - center) * factor``. Both arrays have shape (columns,)."""

    center: NDArray[np.float64]
    factor: NDArray[np.float64]

    @classmethod
    def fit(
        cls, matrix: NDArray[Any], plan: ScalingPlan, weights: Mapping[str, float] | None = None
    ) -> Self:
        """Fit to a (rows, columns) matrix.

        With ``plan.standardize``, a column with standard deviation σ gets the factor
        user weight × group weight / √(σ² + floor²).
        """
        if not plan.standardize:
            return cls._fit_unstandardized(matrix, plan.compute_column_weights(weights))
        mean, deviation = _compute_column_statistics(matrix)
        factor = np.ones_like(mean) * plan.compute_column_weights(weights)
        if plan.groups:
            floors = plan.expand_to_columns([group.floor for group in plan.groups])
            deviation = np.hypot(deviation, floors)
            factor *= plan.expand_to_columns([group.weight for group in plan.groups])
        return cls(mean, factor / np.where(deviation > 0, deviation, 1))

    @classmethod
    def _fit_unstandardized(
        cls, matrix: NDArray[Any], column_weights: NDArray[np.float64] | float
    ) -> Self:
        """Apply only ``column_weights``, unless float32 would lose the differences between rows."""
        uniform = cls.fit_uniform(matrix)
        factor = np.ones(matrix.shape[1]) * column_weights
        min_factor, max_factor = _SAFE_FACTOR_RANGE
        if (
            min_factor < uniform.factor[0] < max_factor
            and np.abs(uniform.center).max() * uniform.factor[0] < _MAX_SAFE_RELATIVE_OFFSET
        ):
            return cls(np.zeros_like(factor), factor)
        return cls(_drop_lossy_shifts(matrix, uniform.center), uniform.factor * factor)

    @classmethod
    def fit_uniform(cls, matrix: NDArray[Any]) -> Self:
        """Center on the median, and bring typical rows near 1 with one power of two.

        Ratios of distances are unchanged.
        """
        sample = matrix[:: max(1, len(matrix) // _SAMPLE_SIZE)].astype(float)
        center = np.sort(sample, axis=0)[len(sample) // 2]
        radii = np.abs(sample - center).max(axis=1)
        radius = np.median(radii[radii > 0]) if radii.any() else np.abs(matrix - center).max()
        _, exponent = np.frexp(radius)
        return cls(center, np.full_like(center, 2.0 ** -int(exponent)))

    def apply(self, matrix: NDArray[Any]) -> NDArray[np.float32]:
        """Return a scaled float32 copy of a (rows, columns) matrix, clipped to ±1e15."""
        result = np.empty(matrix.shape, np.float32)
        fits_float32 = (
            matrix.dtype.itemsize <= 4
            and np.abs(np.log2(self.factor + 1e-9)).max() < _MAX_FLOAT32_FACTOR_EXPONENT
        )
        dtype = np.result_type(matrix.dtype, np.float32 if fits_float32 else float)
        center = self.center.astype(dtype)
        factor = self.factor.astype(dtype)

        def scale_block(start: int, stop: int) -> None:
            block = matrix[start:stop] - center
            with np.errstate(over="ignore"):
                block *= factor
            output = result[start:stop]
            np.clip(block, -_MAX_MAGNITUDE, _MAX_MAGNITUDE, out=output, casting="same_kind")

        map_row_blocks(scale_block, len(matrix), min_size=_BLOCK_SIZE, max_size=_BLOCK_SIZE)
        return result


def _compute_column_statistics(
    matrix: NDArray[Any],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each column's mean and standard deviation, independent of the thread count."""
    origin = matrix[0].astype(float)  # so that a constant column has a deviation of exactly 0

    def sum_block(start: int, stop: int) -> NDArray[np.float64]:
        block = matrix[start * _BLOCK_SIZE : stop * _BLOCK_SIZE] - origin
        return np.array([block.sum(axis=0), np.einsum("ij,ij->j", block, block)])

    block_count = -(-len(matrix) // _BLOCK_SIZE)
    sums = map_row_blocks(sum_block, block_count, min_size=1, max_size=1)
    mean, mean_square = np.sum(sums, axis=0) / len(matrix)
    return origin + mean, np.sqrt(np.maximum(mean_square - mean * mean, 0))


def _drop_lossy_shifts(matrix: NDArray[Any], center: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return ``center`` with 0 in each float32 column that subtracting it would round.

    With distant clusters, centering one of them erases the low bits of the others. A few outliers
    are tolerated, so that they do not prevent centering the remaining rows.
    """
    if matrix.dtype != np.float32:
        return center
    rounded_counts = np.zeros(len(center), int)
    for start in range(0, len(matrix), _BLOCK_SIZE):
        shifted = matrix[start : start + _BLOCK_SIZE] - center
        with np.errstate(over="ignore"):
            rounded_counts += (shifted.astype(np.float32) != shifted).sum(axis=0)
    max_rounded_count = max(1, len(matrix) // _ROWS_PER_TOLERATED_OUTLIER)
    return np.where(rounded_counts > max_rounded_count, 0, center)
