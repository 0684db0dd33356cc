import pytest

from tests.support import compute_features, generate_clicks, generate_tone


@pytest.fixture(scope="module")
def click_track():
    return compute_features("echonest", generate_clicks(2, 10))


def test_segment_duration_is_the_interval_between_clicks(click_track):
    assert click_track["duration_median"] == pytest.approx(0.5, abs=0.01)


def test_loudness_peaks_soon_after_a_segment_starts(click_track):
    assert click_track["loudness_max_time_median"] < 0.1


def test_segment_starts_before_the_attack(click_track):
    assert click_track["loudness_max_median"] > click_track["loudness_start_median"] + 20


def test_pitches_of_a_c_major_chord_are_c_e_and_g():
    chord = sum(generate_tone(frequency, 2) for frequency in (261.6, 329.6, 392))
    features = compute_features("echonest", chord)
    actual = [number for number in range(1, 13) if features[f"pitch_mean_{number}"] > 0.3]
    assert actual == [1, 5, 8]
