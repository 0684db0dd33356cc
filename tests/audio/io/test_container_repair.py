import numpy as np
import pytest

import sonomap
from sonomap.audio.io.playback import load_clip
from sonomap.dataset import Clip
from tests.support import SAMPLE_RATE, generate_tone, write_audio


@pytest.fixture(scope="module")
def chained_ogg(tmp_path_factory):
    """Return an Ogg file with three links of 4 seconds. The last has another sample rate."""
    directory = tmp_path_factory.mktemp("chained")
    links = [
        write_audio(directory / "link.ogg", generate_tone(frequency, 4, rate), rate).read_bytes()
        for frequency, rate in [(220, SAMPLE_RATE), (440, SAMPLE_RATE), (880, 22_050)]
    ]
    path = directory / "radio.ogg"
    path.write_bytes(b"".join(links))
    return path


def test_every_link_of_a_chained_ogg_is_decoded(chained_ogg):
    assert sonomap.extract(chained_ogg).metadata["seconds"] == pytest.approx([12], abs=0.05)


@pytest.mark.parametrize(("start", "expected_frequency"), [(2.5, 220), (6, 440), (10, 880)])
def test_clip_can_start_in_any_link(chained_ogg, start, expected_frequency):
    samples = load_clip(Clip(str(chained_ogg), start, start + 1), SAMPLE_RATE).samples[0]
    assert np.abs(np.fft.rfft(samples, SAMPLE_RATE)).argmax() == expected_frequency
