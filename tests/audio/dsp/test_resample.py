import numpy as np
import pytest

from sonomap.audio.dsp.resample import resample
from tests.support import generate_tone

NEW_RATE = 32_000
INTERIOR = slice(200, 6000)


def assert_resamples_to_1_khz_tone(samples, rate):
    actual = resample(samples.astype(np.float32), rate, NEW_RATE)
    expected = generate_tone(1000, 0.2, NEW_RATE)
    np.testing.assert_allclose(actual[INTERIOR], expected[INTERIOR], atol=2e-3)


@pytest.mark.parametrize("rate", [8000, 22_050])
def test_upsampling_preserves_a_tone(rate):
    assert_resamples_to_1_khz_tone(generate_tone(1000, 0.2, rate), rate)


@pytest.mark.parametrize("rate", [44_100, 44_056, 48_000, 192_000])
def test_downsampling_removes_only_the_tone_above_the_nyquist_frequency(rate):
    samples = generate_tone(1000, 0.2, rate) + generate_tone(21_000, 0.2, rate)
    assert_resamples_to_1_khz_tone(samples, rate)
