"""Temporal Echonest features (Schindler and Rauber, 2014): statistics over a song's segments.

The columns are in the order of the Free Music Archive's 224. The slides' total of 232 requires a
29th descriptor, which they do not name; the segment's confidence is our reconstruction.
"""

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.dsp.moments import Doubles, compute_moments, compute_power_sums
from sonomap.audio.dsp.ragged import RaggedIndex
from sonomap.audio.features.base import build_column_names
from sonomap.scaling import FeatureGroup

PITCH_COUNT = 12
TIMBRE_COUNT = 12
STATISTICS = ("mean", "median", "variance", "minimum", "maximum", "range", "skewness", "kurtosis")
_LOUDNESS_SCALARS = ("loudness_max", "loudness_max_time", "loudness_start")
_SEGMENT_SCALARS = ("duration", "confidence")
SCALARS = _LOUDNESS_SCALARS + _SEGMENT_SCALARS
_GROUP_COLUMNS = frozendict(
    pitch=build_column_names(["pitch"], STATISTICS, range(1, PITCH_COUNT + 1)),
    timbre=build_column_names(["timbre"], STATISTICS, range(1, TIMBRE_COUNT + 1)),
    loudness=build_column_names(_LOUDNESS_SCALARS, STATISTICS),
    segments=build_column_names(_SEGMENT_SCALARS, STATISTICS),
)
COLUMNS = [column for columns in _GROUP_COLUMNS.values() for column in columns]
GROUPS = [FeatureGroup(name, len(columns)) for name, columns in _GROUP_COLUMNS.items()]


def compute_segment_statistics(segments: NDArray[np.floating]) -> Doubles:
    """Return the values of ``COLUMNS``.

    ``segments`` has shape (29, segment_count): 12 pitches, 12 timbre values, then ``SCALARS``.
    """
    segment_count = segments.shape[1]
    power_sums = compute_power_sums(segments, RaggedIndex([segment_count]))
    mean, deviation, skewness, kurtosis = compute_moments(power_sums)[..., 0]
    sorted_values = np.sort(segments, axis=1)
    minimum = sorted_values[:, 0]
    maximum = sorted_values[:, -1]
    median = (sorted_values[:, segment_count // 2] + sorted_values[:, (segment_count - 1) // 2]) / 2
    statistics = np.array(
        [mean, median, deviation**2, minimum, maximum, maximum - minimum, skewness, kurtosis]
    )
    pitches, timbre, scalars = np.hsplit(statistics, [PITCH_COUNT, PITCH_COUNT + TIMBRE_COUNT])
    return np.concatenate([pitches, timbre, scalars.T], axis=None)
