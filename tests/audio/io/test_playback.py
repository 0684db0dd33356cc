"""Mixes and previews play every channel layout at the same loudness."""

import numpy as np
import pytest

from sonomap.audio.io.playback import load_clip, normalize_preview
from sonomap.dataset import Clip
from sonomap.export.mix import mix_tracks
from sonomap.export.tracks import Track
from tests.audio.ebur128 import measure_reference_loudness
from tests.support import SAMPLE_RATE, generate_noise, write_audio

TARGET_LUFS = -18


@pytest.fixture(params=[1, 2, 6], ids=["mono", "stereo", "5.1"])
def samples(request):
    return np.column_stack([0.3 * generate_noise(3, seed) for seed in range(request.param)])


@pytest.fixture
def clip(samples, tmp_path):
    return Clip(str(write_audio(tmp_path / "sound.wav", samples)))


def test_mix_has_the_target_loudness(samples, clip):
    blocks = mix_tracks([Track("sound", clip, 3)], 0)
    mix = np.hstack([block.samples for block in blocks])
    assert measure_reference_loudness(mix.T, SAMPLE_RATE) == pytest.approx(TARGET_LUFS, abs=0.1)


def test_preview_has_the_target_loudness_on_two_loudspeakers(samples, clip):
    preview = normalize_preview(
        load_clip(clip), measure_reference_loudness(samples, SAMPLE_RATE), fade_in=False
    )
    stereo = np.broadcast_to(preview.samples, (2, len(samples)))
    assert measure_reference_loudness(stereo.T, SAMPLE_RATE) == pytest.approx(TARGET_LUFS, abs=0.1)
