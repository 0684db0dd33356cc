import numpy as np
import pytest
import soundfile

from sonomap.audio.io.decode import AudioBlock
from sonomap.audio.io.encode import ENCODINGS, encode_blocks
from sonomap.audio.io.playback import load_clip
from sonomap.dataset import Clip
from tests.support import SAMPLE_RATE, generate_noise, generate_tone


@pytest.mark.parametrize("suffix", ENCODINGS)
def test_encoded_stereo_stream_keeps_its_length_and_signal(tmp_path, suffix):
    # Long enough to fill the frames that LAME delays at a constant bit rate.
    samples = np.float32([generate_tone(440, 4) + generate_noise(4) / 10, generate_tone(660, 4)])
    blocks = [AudioBlock(part, SAMPLE_RATE) for part in np.array_split(samples, 5, axis=1)]
    path = tmp_path / f"mix{suffix}"
    with path.open("wb") as file:
        encode_blocks(blocks, file, suffix)

    decoded = load_clip(Clip(str(path)), SAMPLE_RATE).samples
    assert decoded.shape[1] / SAMPLE_RATE == pytest.approx(4, abs=0.03)
    peak_frequencies = np.abs(np.fft.rfft(decoded, SAMPLE_RATE)).argmax(axis=1)
    assert peak_frequencies.tolist() == [440, 660]


def test_mp3_mix_has_the_right_length_in_another_decoder(project, tmp_path):
    items = project.table()["item"]
    playlist = project.playlist_path(items[0], items[-1], length=8)
    mp3_info = soundfile.info(playlist.export(tmp_path / "mix.mp3", crossfade=0.1))
    wav_info = soundfile.info(playlist.export(tmp_path / "mix.wav", crossfade=0.1))
    assert wav_info.duration > 2
    assert mp3_info.duration == pytest.approx(wav_info.duration, abs=0.03)
