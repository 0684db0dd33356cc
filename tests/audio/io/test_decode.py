import os
import socket

import av
import numpy as np
import pytest

import sonomap
from sonomap.audio.io.decode import open_audio
from sonomap.audio.io.playback import load_clip
from sonomap.dataset import Clip
from tests.support import SAMPLE_RATE, generate_noise, generate_tone, run_command, write_audio

CODECS_BY_SUFFIX = {
    ".wav": "pcm_s16le",
    ".w64": "pcm_s16le",
    ".aiff": "pcm_s16be",
    ".au": "pcm_s16be",
    ".caf": "alac",
    ".flac": "flac",
    ".mp3": "libmp3lame",
    ".m4a": "aac",
    ".aac": "aac",
    ".opus": "libopus",
    ".mka": "flac",
    ".wma": "wmav2",
    ".wv": "wavpack",
}


def write_with_codec(path, codec, samples, sample_rate, bit_rate):
    """Write mono ``samples`` in the container that the suffix of ``path`` names."""
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[np.newaxis], "flt", "mono")
    frame.rate = sample_rate
    frame.pts = 0
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, sample_rate, layout="mono", bit_rate=bit_rate)
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("suffix", "codec"), CODECS_BY_SUFFIX.items())
def test_container_is_decoded_without_a_warning(tmp_path, caplog, suffix, codec):
    samples = generate_tone(440, 1, 48_000)
    path = write_with_codec(tmp_path / f"tone{suffix}", codec, samples, 48_000, 64_000)
    with open_audio(path) as decoder:
        seconds = sum(block.samples.shape[1] / block.rate for block in decoder.read_blocks())
    assert seconds == pytest.approx(1, abs=0.06)
    assert caplog.messages == []


def test_awkward_library_is_built_without_a_library_warning(awkward_library, tmp_path):
    # Workers decode the files, so only the command's standard error shows their warnings.
    stderr = run_command("build", awkward_library, "--project", tmp_path / "project").stderr
    assert "Warning" not in stderr
    assert "max_size" not in stderr


@pytest.mark.parametrize("suffix", ["wav", "flac", "aiff"])
@pytest.mark.parametrize(
    ("stored_title", "expected_title"),
    [(b"caf\xe9s", "caf\ufffds"), (b"\xe6\x97\xa5ok", "日ok")],
    ids=["latin-1", "utf-8"],
)
def test_tag_is_stored_as_valid_unicode(tmp_path, suffix, stored_title, expected_title):
    path = write_audio(tmp_path / "sounds" / f"tagged.{suffix}", generate_tone(440), title="xxxxx")
    path.write_bytes(path.read_bytes().replace(b"xxxxx", stored_title))
    project = sonomap.build(path.parent, tmp_path / "project")
    assert list(project.table()["title"]) == [expected_title]


@pytest.mark.parametrize(("codec", "name"), [("wmav2", "a.wma"), ("adpcm_ms", "a.wav")])
def test_start_offset_is_exact_in_codecs_with_inexact_timestamps(tmp_path, codec, name):
    path = str(write_with_codec(tmp_path / name, codec, generate_noise(12), SAMPLE_RATE, 128_000))
    expected = load_clip(Clip(path, 0, 10), SAMPLE_RATE).samples[0, 9 * SAMPLE_RATE :]
    actual = load_clip(Clip(path, 9, 10), SAMPLE_RATE).samples[0]
    assert np.corrcoef(expected[:40_000], actual[:40_000])[0, 1] > 0.99


def test_playlist_with_an_audio_suffix_opens_no_other_resource(tmp_path):
    audio_path = write_audio(tmp_path / "good.wav", generate_tone(440))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x.mp3"
        (tmp_path / "hls.mp3").write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        )
        (tmp_path / "concat.wav").write_text(f"ffconcat version 1.0\nfile {audio_path.name}\n")
        assert [item for item, _ in sonomap.extract(tmp_path).skipped] == ["concat.wav", "hls.mp3"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.fixture(scope="module")
def edge_case_project(tmp_path_factory):
    """Return a project of a short ALAC file, and FLAC files with a large tag and a late mtime."""
    source = tmp_path_factory.mktemp("edge_cases")
    samples = generate_tone(440)
    write_audio(source / "short.caf", samples[:2048], SAMPLE_RATE, "ALAC_16")
    flac_path = write_audio(source / "dated.flac", samples)
    tag_size = 2_000_000
    synchsafe_size = bytes(tag_size >> shift & 127 for shift in (21, 14, 7, 0))
    id3_tag = b"ID3\3\0\0" + synchsafe_size + bytes(tag_size)
    (source / "cover.flac").write_bytes(id3_tag + flac_path.read_bytes())
    os.utime(flac_path, (1e10, 1e10))
    return sonomap.build(source, tmp_path_factory.mktemp("output") / "project")


@pytest.mark.parametrize(
    ("item", "expected_seconds"),
    [("cover.flac", 1), ("dated.flac", 1), ("short.caf", 2048 / SAMPLE_RATE)],
)
def test_edge_case_keeps_its_duration(edge_case_project, item, expected_seconds):
    table = edge_case_project.table()
    durations = dict(zip(table["item"], table["seconds"], strict=True))
    assert durations[item] == pytest.approx(expected_seconds)


def test_file_with_mtime_beyond_int64_is_not_analyzed_again(edge_case_project):
    assert edge_case_project.update().status()["analysed_last_run"] == 0
