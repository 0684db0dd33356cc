"""Comparisons with the values that release 0.1 reported."""

import numpy as np

from tests.compatibility.readers import read_coordinates, read_lists


def assert_coordinates_unchanged(project, expected) -> None:
    """Every item that had a position has exactly that position, on every map."""
    for map_name, record in expected["maps"].items():
        coordinates = read_coordinates(project, map_name)
        for item, position in record["coordinates"].items():
            # An item that is newer than a kept old map has no position on it.
            if None not in position:
                assert coordinates[item] == position, f"{item} on {map_name}"


def assert_lists_equal(lists, expected_lists, present_items) -> None:
    """Compare names, and the order of ``present_items``. Entries of missing files are ignored."""
    actual_lists = {
        name: [item for item in items if item in present_items]
        for name, items in read_lists(lists).items()
    }
    assert actual_lists == expected_lists


def assert_vector_close(actual, expected, tolerance: float, message: str) -> None:
    """``tolerance`` is relative to the largest magnitude in ``expected``."""
    absolute_tolerance = tolerance * np.abs(expected).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=absolute_tolerance, err_msg=message)
