import numpy as np
import pytest
from scipy import ndimage

from sonomap.audio.dsp.constant_q import FREQUENCIES, compute_constant_q
from sonomap.audio.dsp.local_contrast import normalize_local_contrast
from tests.support import SAMPLE_RATE, generate_tone


@pytest.fixture(scope="module")
def spectrogram():
    return np.random.default_rng(0).gamma(2, size=(96, 50)).astype(np.float32)


def compute_local_mean(values):
    window = {"sigma": 2, "radius": 4, "mode": "constant"}
    window_sums = ndimage.gaussian_filter(np.ones(values.shape), **window)
    return ndimage.gaussian_filter(values.astype(float), **window) / window_sums


def test_result_matches_scipy(spectrogram):
    centered = spectrogram - compute_local_mean(spectrogram)
    deviation = np.sqrt(compute_local_mean(centered**2))
    expected = centered / np.maximum(deviation, deviation.mean())
    np.testing.assert_allclose(normalize_local_contrast(spectrogram), expected, atol=1e-5)


def test_result_is_invariant_to_gain_and_offset(spectrogram):
    actual = normalize_local_contrast(3 * spectrogram + 5)
    np.testing.assert_allclose(actual, normalize_local_contrast(spectrogram), atol=1e-5)


def test_silence_does_not_divide_by_zero():
    np.testing.assert_array_equal(normalize_local_contrast(np.zeros((96, 50), np.float32)), 0)


def test_tone_remains_the_peak():
    tone = generate_tone(FREQUENCIES[50], 3).astype(np.float32)
    assert normalize_local_contrast(compute_constant_q(tone, SAMPLE_RATE))[:, 64].argmax() == 50
