"""Key estimation, by correlating the chroma with a profile of each key."""

import numpy as np
from numpy.typing import NDArray

# Temperley (2007): the fraction of musical segments in which each scale degree occurs.
_MAJOR = [0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400]
_MINOR = [0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330]
_MIN_CORRELATION = 0.7
_MIN_CORRELATION_MARGIN = 0.05
_MIN_NOTE_COUNT = 4
# Relative to the strongest pitch class.
_MIN_NOTE_STRENGTH = 0.2
_MAX_BACKGROUND_STRENGTH = 0.6


def _standardize_profiles(profiles: NDArray[np.floating]) -> NDArray[np.floating]:
    """Give each profile zero mean and unit norm, so that dot products are correlations."""
    centered = profiles - profiles.sum(axis=-1, keepdims=True) / profiles.shape[-1]
    return centered / np.sqrt(np.square(centered).sum(axis=-1, keepdims=True) + 1e-12)


_KEY_PROFILES = _standardize_profiles(
    np.array([np.roll(profile, tonic) for profile in (_MAJOR, _MINOR) for tonic in range(12)])
)


def estimate_key(chroma: NDArray[np.floating]) -> float:
    """Return an index into ``KEYS``, or NaN unless one key correlates well and clearly best.

    ``chroma`` is the strength of each of the 12 pitch classes, from C.
    """
    note_count = (chroma > _MIN_NOTE_STRENGTH * chroma.max()).sum()
    if note_count < _MIN_NOTE_COUNT or chroma.min() > _MAX_BACKGROUND_STRENGTH * chroma.max():
        return np.nan
    correlations = _KEY_PROFILES @ _standardize_profiles(chroma)
    second_index, best_index = correlations.argsort()[-2:]
    margin = correlations[best_index] - correlations[second_index]
    if correlations[best_index] > _MIN_CORRELATION and margin > _MIN_CORRELATION_MARGIN:
        return float(best_index)
    return np.nan
