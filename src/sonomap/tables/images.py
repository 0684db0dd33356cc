"""Detect whether the rows of a matrix are images."""

import numpy as np

from sonomap.dataset import Column

_MIN_SIDE_PIXELS = 8
_SAMPLE_ROW_COUNT = 1000
_MAX_ADJACENT_DIFFERENCE_RATIO = 0.7


def detect_image_shape(cell_shape: tuple[int, ...], matrix: Column) -> tuple[int, ...] | None:
    """Return (height, width) or (height, width, 3) if each row of ``matrix`` is an image.

    ``cell_shape`` is the shape of a row before it was flattened, or () if it had none.
    """
    match cell_shape:
        case (height, width) | (height, width, 1):
            return height, width
        case (_, _, 3):
            return cell_shape
    pixel_count = matrix.shape[1]
    side = round(pixel_count**0.5)
    if side < _MIN_SIDE_PIXELS or side * side != pixel_count:
        return None
    sample = matrix[:_SAMPLE_ROW_COUNT].astype(float)
    if sample.min() < 0:
        return None
    # Vertically adjacent pixels are correlated. The dimensions of an embedding are not.
    adjacent_difference = _measure_shifted_difference(sample, side)
    distant_difference = _measure_shifted_difference(sample, pixel_count // 2 + side // 2)
    is_image = adjacent_difference < _MAX_ADJACENT_DIFFERENCE_RATIO * distant_difference
    return (side, side) if is_image else None


def _measure_shifted_difference(matrix: Column, shift: int) -> float:
    return np.abs(matrix - np.roll(matrix, shift, axis=1)).mean()
