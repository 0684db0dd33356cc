import numpy as np
import pytest

from sonomap.project.exports.page_previews import mix_to_mono
from tests.support import generate_noise, generate_tone


def measure_level_db(samples):
    return 10 * np.log10(np.mean(samples**2))


@pytest.mark.parametrize(
    "channels",
    [
        pytest.param([generate_tone(440)], id="mono"),
        pytest.param([generate_tone(440), generate_tone(440)], id="centered"),
        pytest.param([generate_tone(440), -generate_tone(440)], id="opposite phase"),
        pytest.param([generate_tone(440), np.zeros(44_100)], id="panned"),
        pytest.param([generate_noise(seed=1), generate_noise(seed=2)], id="uncorrelated"),
    ],
)
def test_mono_mix_keeps_the_level(channels):
    samples = np.array(channels, np.float32)
    mono = mix_to_mono(samples)
    assert measure_level_db(mono) == pytest.approx(measure_level_db(samples), abs=1)
    assert np.abs(mono).max() <= np.abs(samples).max() * 1.0001


def test_silence_stays_silent():
    assert not mix_to_mono(np.zeros((2, 100), np.float32)).any()
