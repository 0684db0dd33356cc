"""A stratified, grouped split into training, validation and test sets."""

import numpy as np

from sonomap.dataset import Indices
from sonomap.errors import InputError

SPLIT_NAMES = ("train", "validation", "test")
_SPLIT_CYCLE = np.array([0, 2, 1, 0, 0, 0, 0, 2, 0, 0], np.int32)  # three groups fill every split


def split_dataset(classes: Indices, groups: Indices, seed: int) -> Indices:
    """Return each row's index in ``SPLIT_NAMES``, in proportions of about 70:10:20.

    ``classes`` and ``groups`` are (rows,) codes, with class -1 for no label. The rows of a group
    share one split, and each class is divided in the same proportions.
    """
    _, first_rows, group_indices = np.unique(groups, return_index=True, return_inverse=True)
    group_count = len(first_rows)
    if group_count < len(SPLIT_NAMES):
        raise InputError(
            f"There are {group_count} items or groups, too few to hold any out: give at "
            "least three."
        )
    group_classes = np.full(group_count, -1)
    np.maximum.at(group_classes, group_indices, classes)
    # A group's random key depends on its first row, because its code may be a hash of features.
    random_keys = np.random.default_rng(seed).random(len(groups))[first_rows]
    group_ranks = np.argsort(np.lexsort([random_keys, -group_classes]))
    return _SPLIT_CYCLE[group_ranks % len(_SPLIT_CYCLE)][group_indices]
