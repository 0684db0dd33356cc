import numpy as np
import pytest

from tests.audio.features.signals import generate_tremolo
from tests.support import compute_features, generate_clicks, generate_noise, generate_tone

RATE = 22_050


@pytest.fixture(scope="module")
def tone():
    return compute_features("sturm-mean", generate_tone(1000, 30))


@pytest.fixture(scope="module")
def noise():
    return compute_features("sturm-mean", generate_noise(30, rate=RATE), RATE)


@pytest.fixture(scope="module")
def tremolo():
    return compute_features("sturm-mean", generate_tremolo(1000, 4, 30))


def test_rolloff_of_a_tone_is_its_frequency(tone):
    assert tone["mean_rolloff"] == pytest.approx(1000, abs=30)


def test_tone_crosses_zero_twice_a_period(tone):
    assert tone["mean_crossings"] == pytest.approx(2 * 1000 * 2048 / RATE, abs=1)


@pytest.mark.parametrize(("column", "fraction"), [("mean_centroid", 0.5), ("mean_rolloff", 0.85)])
def test_white_noise_has_the_shape_of_a_flat_spectrum(noise, column, fraction):
    assert noise[column] == pytest.approx(fraction * RATE / 2, rel=0.01)


def test_tone_has_more_contrast_than_noise(tone, noise):
    assert tone["mean_contrast_5"] > noise["mean_contrast_5"] + 3


def test_tone_has_less_flux_than_noise(tone, noise):
    assert tone["mean_flux"] < noise["mean_flux"]


def test_tremolo_has_a_higher_modulation_crest_than_noise(tremolo, noise):
    assert tremolo["modulation_crest_5"] > 25
    assert noise["modulation_crest_5"] < 6


def test_tremolo_has_a_lower_modulation_flatness_than_noise(tremolo, noise):
    assert tremolo["modulation_flatness_5"] < 0.05
    assert noise["modulation_flatness_5"] > 0.4


def test_most_frames_of_a_click_track_have_low_energy():
    assert compute_features("sturm-mean", generate_clicks(1, 30))["low_energy"] > 0.8


@pytest.mark.parametrize(("name", "is_invariant"), [("sturm-mean", True), ("sturm", False)])
def test_only_the_mean_is_invariant_to_window_order(name, is_invariant):
    first = generate_noise(15, rate=RATE)
    second = generate_noise(15, 1, RATE) + generate_tone(500, 15, RATE)
    forward = list(compute_features(name, np.concatenate([first, second]), RATE).values())
    backward = list(compute_features(name, np.concatenate([second, first]), RATE).values())
    assert np.allclose(forward, backward, rtol=0.02, atol=0.01) == is_invariant
