import librosa
import numpy as np
import pytest

from sonomap.audio.dsp.constant_q import FREQUENCIES, compute_constant_q
from tests.support import SAMPLE_RATE, generate_tone

TONE_BIN = 50
MIDDLE_FRAME = 64
TONE = generate_tone(FREQUENCIES[TONE_BIN], 3).astype(np.float32)


@pytest.fixture(scope="module")
def magnitudes():
    return compute_constant_q(TONE, SAMPLE_RATE)[:, MIDDLE_FRAME]


def test_tone_peaks_in_its_bin(magnitudes):
    assert magnitudes.argmax() == TONE_BIN


def test_peak_magnitude_is_the_amplitude(magnitudes):
    assert magnitudes.max() == pytest.approx(0.3, rel=0.01)


def test_magnitudes_correlate_with_librosa(magnitudes):
    expected = librosa.cqt(
        TONE, sr=SAMPLE_RATE, hop_length=1024, fmin=FREQUENCIES[0], n_bins=96, bins_per_octave=24
    )
    assert np.corrcoef(magnitudes, np.abs(expected[:, MIDDLE_FRAME]))[0, 1] > 0.99
