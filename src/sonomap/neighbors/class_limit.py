"""The class limit of every method that learns from labels.

It is in this package because ``supervised`` is the lowest module that learns from labels.
"""

import numpy as np

from sonomap.dataset import Indices
from sonomap.errors import LimitError

MAX_CLASS_COUNT = 5000


def count_classes(classes: Indices) -> int:
    """Count the distinct codes in ``classes``, ignoring -1."""
    return len(np.unique(classes[classes >= 0]))


def check_class_limit(
    class_count: int, method_name: str, max_class_count: int = MAX_CLASS_COUNT
) -> None:
    """Raise ``LimitError`` if ``class_count`` exceeds ``max_class_count``."""
    if class_count > max_class_count:
        raise LimitError(
            f"{method_name} supports at most {max_class_count:,} classes, got {class_count:,}. "
            "Check that the labels are categories and not identifiers, or merge classes."
        )
