"""Checks of estimator parameters."""

from typing import Any

import numpy as np

from sonomap.errors import InvalidParameterError

MIN_PERPLEXITY = 1e-3


def check_integer(parameter: str, value: Any, minimum: int) -> None:
    if not isinstance(value, int | np.integer) or value < minimum:
        raise InvalidParameterError(parameter, value, f"an integer of at least {minimum}")


def check_number(parameter: str, value: Any, minimum: float) -> None:
    is_number = isinstance(value, int | float | np.integer | np.floating)
    if not is_number or not minimum <= value < np.inf:
        raise InvalidParameterError(parameter, value, f"a finite number of at least {minimum:g}")


def check_choice(parameter: str, value: Any, *choices: str) -> None:
    if value not in choices:
        raise InvalidParameterError(parameter, value, " or ".join(map(repr, choices)))
