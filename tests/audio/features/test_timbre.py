import numpy as np
import pytest

from tests.audio.features.signals import generate_tremolo
from tests.support import SAMPLE_RATE, compute_features, generate_chord, generate_clicks


def compute_intervals(notes):
    features = compute_features("timbre", generate_chord(notes, 2))
    return [features[f"intervals_{number}"] for number in range(1, 7)]


def test_tremolo_peaks_in_its_modulation_band():
    features = compute_features("timbre", generate_tremolo(700, 6, 5))
    second_register = [features[f"modulation_{number}"] for number in range(8, 15)]
    assert np.argmax(second_register) == 3  # 4 to 8 Hz


def test_intervals_are_invariant_to_transposition():
    expected = compute_intervals([60, 64, 67])
    assert compute_intervals([63, 67, 70]) == pytest.approx(expected, abs=0.08)


def test_vector_is_invariant_to_level_and_surrounding_silence():
    click = generate_clicks(1, 0.5)
    expected = compute_features("timbre", np.pad(click, SAMPLE_RATE // 10))
    actual = compute_features("timbre", 0.01 * np.pad(click, SAMPLE_RATE))
    assert actual == pytest.approx(expected, abs=0.02)
