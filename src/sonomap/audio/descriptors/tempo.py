"""Tempo estimation, by comb filters on the autocorrelation of the onset envelope."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.descriptors import MAX_LOOP_SECONDS
from sonomap.audio.representations.frames import FRAMES_PER_SECOND
from sonomap.audio.representations.onsets import LAG_COUNT
from sonomap.dataset import Floats

_CANDIDATE_TEMPOS = np.geomspace(60, 200, 480)
_PRIOR_TEMPO = 118
_PRIOR_SIGMA = 0.75  # octaves
_PRIOR = np.exp(-0.5 * (np.log2(_CANDIDATE_TEMPOS / _PRIOR_TEMPO) / _PRIOR_SIGMA) ** 2)
# The weight of each multiple of the beat period at which music in duple meter repeats.
_METER_WEIGHTS = frozendict({0.25: 0.3, 0.5: 0.6, 1: 1.0, 2: 1.0, 3: 0.4, 4: 1.0, 8: 0.4})
_TOOTH_RADIUS = 1.5  # frames
_MIN_SCORE = 0.15
_MIN_LOOP_SCORE = 0.5 * _MIN_SCORE
_MIN_BEAT_COUNT = 3.9
_LOOP_BEAT_COUNTS = np.array([4, 8, 12, 16, 24, 32, 48, 64, 128])
_LOOP_RELATIVE_TOLERANCE = 0.012
_LOOP_TOLERANCE_SECONDS = 0.1


class TempoEstimate(NamedTuple):
    beats_per_minute: float
    is_loop: bool
    """Whether the duration is a whole number of bars, in which case it gives the exact tempo."""


NO_TEMPO = TempoEstimate(np.nan, is_loop=False)


def _build_comb_filters() -> Floats:
    """Return the weights on each lag, of shape (len(_CANDIDATE_TEMPOS), LAG_COUNT)."""
    beat_periods = 60 * FRAMES_PER_SECOND / _CANDIDATE_TEMPOS[:, np.newaxis]
    teeth = []
    for multiple, weight in _METER_WEIGHTS.items():
        distances = np.abs(np.arange(LAG_COUNT) - multiple * beat_periods)
        teeth.append(weight * np.maximum(1 - distances / _TOOTH_RADIUS, 0))
    total_weight = _TOOTH_RADIUS * sum(_METER_WEIGHTS.values())
    return (np.sum(teeth, axis=0) / total_weight).astype(np.float32)


_COMB_FILTERS = _build_comb_filters()


def estimate_tempo(autocorrelation: NDArray[np.floating], seconds: float) -> TempoEstimate:
    """Return the tempo of a sound that lasts ``seconds``, or ``NO_TEMPO`` if it has no clear one.

    ``autocorrelation`` is that of its onset envelope, of shape (LAG_COUNT,).
    """
    scores = _COMB_FILTERS @ autocorrelation.astype(np.float32)
    best_index = (scores * _PRIOR).argmax()
    tempo = float(_CANDIDATE_TEMPOS[best_index])
    loop_tempos = _LOOP_BEAT_COUNTS * 60 / seconds
    relative_errors = np.abs(loop_tempos / tempo - 1)
    tolerance = min(_LOOP_RELATIVE_TOLERANCE, _LOOP_TOLERANCE_SECONDS / seconds)
    is_loop = relative_errors.min() < tolerance and seconds < MAX_LOOP_SECONDS
    min_score = _MIN_LOOP_SCORE if is_loop else _MIN_SCORE
    if scores[best_index] < min_score or seconds * tempo / 60 < _MIN_BEAT_COUNT:
        return NO_TEMPO
    if is_loop:
        return TempoEstimate(round(loop_tempos[relative_errors.argmin()], 1), is_loop=True)
    return TempoEstimate(round(tempo, 1), is_loop=False)
