from tests.support import compute_features, generate_noise, generate_tone


def test_tone_has_low_flatness():
    assert compute_features("dupont", generate_tone(1500))["flatness_mean_1000"] < 0.01


def test_noise_has_high_flatness():
    assert 0.5 < compute_features("dupont", generate_noise())["flatness_mean_1000"] < 0.65
