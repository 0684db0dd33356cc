import numpy as np
import pytest

from sonomap.audio.dsp.spectrum import Spectrogram, build_hann_window
from tests.audio.features.librosa_reference import compute_power_spectrogram
from tests.support import generate_noise


@pytest.mark.parametrize(
    ("fft_size", "window_length"), [(64, 64), (512, 400), (1024, 960), (2048, 2048)]
)
def test_power_spectrogram_matches_librosa(fft_size, window_length):
    signals = [generate_noise(seconds).astype(np.float32) for seconds in (0.3, 0.1, 0.2)]
    window = build_hann_window(window_length)
    spectrogram = Spectrogram(
        window=window, hop_length=100, fft_size=fft_size, bank=fft_size // 2 + 1
    )
    powers, frame_index = spectrogram.transform_signals(signals)
    for actual, samples in zip(frame_index.split(powers), signals, strict=True):
        expected = compute_power_spectrogram(samples, fft_size, 100, window)
        np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-9)


@pytest.mark.parametrize("frame_start", [-1, 37])
def test_frame_outside_the_samples_is_rejected(frame_start):
    spectrogram = Spectrogram(window=np.ones(64), fft_size=64, bank=33)
    with pytest.raises(ValueError, match=r"frames must lie in samples \[0, 100\)"):
        spectrogram.transform_frames(np.zeros(100, np.float32), np.array([frame_start]))
