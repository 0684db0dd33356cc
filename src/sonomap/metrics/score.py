"""The result type of every metric, and the row sampling that makes a result an estimate."""

from numbers import Real
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import stdtrit

from sonomap.errors import InvalidParameterError

MAX_EXACT_ROWS = 100_000
DEFAULT_SAMPLE_SIZE = 4_000
_UPPER_QUANTILE = 0.975  # of a two-sided 95% interval

type SampleSize = int | Literal["auto"] | None


class Score(float):
    """A float, with a confidence interval if it was estimated from a sample.

    Attributes
    ----------
    interval : tuple of (float, float) or None
        The 95% confidence interval of the mean, from Student's t-distribution. None if the score
        is exact, or if it is based on a single observation.
    """

    interval: tuple[float, float] | None = None

    @classmethod
    def from_observations(
        cls, values: NDArray[np.number | np.bool_] | list[float], *, is_sampled: bool
    ) -> Self:
        """Return the mean of ``values``, with an interval if they are a random sample."""
        score = cls(np.mean(values))
        if is_sampled and len(values) > 1:
            critical_value = stdtrit(len(values) - 1, _UPPER_QUANTILE)
            margin = float(critical_value * np.std(values, ddof=1) / np.sqrt(len(values)))
            score.interval = (score - margin, score + margin)
        return score


def sample_rows(
    rows: NDArray[np.intp], sample: SampleSize, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Return a sorted random subset of ``rows``, of size ``sample``, or all of them for None.

    "auto" means all of up to ``MAX_EXACT_ROWS`` rows, and otherwise ``DEFAULT_SAMPLE_SIZE``.
    """
    if sample == "auto":
        sample = DEFAULT_SAMPLE_SIZE if len(rows) > MAX_EXACT_ROWS else None
    if sample is None:
        return rows
    if not isinstance(sample, Real) or not sample >= 1:
        raise InvalidParameterError("sample", sample, "at least 1, 'auto' or None")
    if sample >= len(rows):
        return rows
    return np.sort(rng.choice(rows, int(sample), replace=False))
