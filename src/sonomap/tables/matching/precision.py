"""The precision at which a table's numbers were saved, and what therefore counts as equal."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sonomap.tables.matching.cells import Cells, Doubles, Rows

_MIN_RELATIVE_TOLERANCE = 5e-6  # six significant digits, as %g and spreadsheets' exponents have
_FLOAT32_TOLERANCE = 2e-7
_MAX_DIGITS = 9
_SAMPLE_SIZE = 256
_BATCH_SIZE = 4096
_MIN_ROUNDED_FRACTION = 0.9  # a few cells may have been edited or appended since the rounding


@dataclass(frozen=True)
class Tolerance:
    """For each column, how far rounding can have moved a value between two versions."""

    absolute: Doubles
    relative: Doubles

    @classmethod
    def estimate(cls, old_sample: Doubles, new_sample: Doubles, is_text: NDArray[np.bool_]) -> Self:
        """Compare the precision of two (rows, columns) samples. Equal precision needs no slack."""
        absolute, relative = (
            np.where(old_unit == new_unit, 0, np.maximum(old_unit, new_unit) / 2)
            for old_unit, new_unit in zip(
                _estimate_units(old_sample), _estimate_units(new_sample), strict=True
            )
        )
        relative = np.maximum(relative, _MIN_RELATIVE_TOLERANCE)
        is_integer = ~((old_sample % 1 > 0).any(axis=0) | (new_sample % 1 > 0).any(axis=0))
        is_exact = is_text | is_integer
        return cls(np.where(is_exact, 0, absolute), np.where(is_exact, 0, relative))

    def compute_limits(self, cells: Doubles) -> Doubles:
        # The factor allows for values that lie exactly between two rounded ones.
        return 1.001 * np.maximum(self.absolute, self.relative * np.abs(cells))

    def compare(self, old_cells: Doubles, new_cells: Doubles) -> NDArray[np.bool_]:
        """Return which cells are equal up to rounding. An empty cell equals nothing."""
        return np.abs(old_cells - new_cells) <= self.compute_limits(old_cells)


def find_unchanged_features(
    old: Cells, new: Cells, old_rows: Rows, new_rows: Rows
) -> NDArray[np.bool_]:
    """Return which pairs of rows have the same empty cells and, up to rounding, features."""
    names = list(old.feature_indices)
    is_unchanged = np.zeros(len(old_rows), bool)
    if not len(old_rows):
        return is_unchanged
    old_sample, new_sample = (
        cells.select(np.arange(0, cells.row_count, 1 + cells.row_count // _SAMPLE_SIZE), names)
        for cells in (old, new)
    )
    tolerance = Tolerance.estimate(old_sample, new_sample, np.zeros(len(names), bool))
    for start in range(0, len(old_rows), _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        old_cells = old.select(old_rows[batch], names)
        new_cells = new.select(new_rows[batch], names)
        are_empty = np.isnan(old_cells) & np.isnan(new_cells)
        is_unchanged[batch] = (tolerance.compare(old_cells, new_cells) | are_empty).all(axis=1)
    return is_unchanged


def _estimate_units(sample: Doubles) -> tuple[Doubles, Doubles]:
    """Return the unit of each column's last digit: absolute, or else relative to the value."""
    magnitudes = np.where(np.isfinite(sample) & (sample != 0), np.abs(sample), np.nan)
    leading_units = 10.0 ** np.floor(np.log10(magnitudes))
    absolute = _find_coarsest_unit(magnitudes)
    relative = _find_coarsest_unit(magnitudes / leading_units)
    # Numbers saved to some decimals also have few significant digits, and the reverse. The rule
    # that was applied is the one with the larger unit at a typical value.
    typical_units = np.ma.median(np.ma.masked_invalid(leading_units), axis=0).filled(1)
    return absolute, np.where(relative * typical_units >= absolute, relative, 0)


def _find_coarsest_unit(magnitudes: Doubles) -> Doubles:
    required_counts = _MIN_ROUNDED_FRACTION * np.isfinite(magnitudes).sum(axis=0)
    units = np.zeros(magnitudes.shape[1])
    for digits in range(_MAX_DIGITS, -1, -1):
        errors = np.abs(magnitudes - magnitudes.round(digits))
        rounded_counts = (errors <= _FLOAT32_TOLERANCE * magnitudes).sum(axis=0)
        units[(rounded_counts >= required_counts) & (required_counts > 0)] = 10.0**-digits
    return units
