"""Corrupt content is a permanent failure, and a fault of the disk or the network is not."""

import errno
import io
import os
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonomap.audio.io import decode
from sonomap.audio.pipeline import analysis
from sonomap.audio.pipeline.analysis import AnalysisConfig, AnalysisFailure, FileAnalysis
from sonomap.audio.pipeline.worker import analyze_batch
from sonomap.runtime.execution import ExecutionConfig
from sonomap.runtime.process_pool import run_in_worker
from tests.support import generate_chord, generate_clicks, generate_noise, write_audio

SUFFIXES = ["wav", "flac", "ogg", "mp3", "aiff"]
SHORT_SAMPLES = (0.5 * generate_chord([57]) + 0.2 * generate_clicks(4, 1))[:4000]
CONTENT_CAUSES = {"empty", "not finite", "silent", "unreadable"}


class FailingFile(io.FileIO):
    """Raises EIO on the read with index ``failing_read_index``."""

    def __init__(self, path, failing_read_index):
        super().__init__(path)
        self.failing_read_index = failing_read_index
        self.read_count = 0

    def read(self, size=-1):
        self.read_count += 1
        if self.read_count - 1 == self.failing_read_index:
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return super().read(size)


class SlowFile(io.FileIO):
    def read(self, size=-1):
        time.sleep(0.05)
        return super().read(min(size, 4096))


def analyze_file(path):
    [result] = analyze_batch([str(path)], AnalysisConfig())
    return result


def decode_slowly(path):
    """Run in a worker: decoding the first block takes longer than the timeout."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analysis, "DECODE_TIMEOUT_SECONDS", 1.0)
        patch.setattr(decode, "open", lambda *_, **__: SlowFile(path), raising=False)
        analysis.send_decode_heartbeat()
        with decode.open_audio(path) as decoder:
            return sum(block.samples.shape[1] for block in decoder.read_blocks())


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(
    byte_edits=st.lists(st.tuples(st.integers(0, 120), st.integers(0, 255)), max_size=6),
    length=st.integers(0, 9000),
)
def test_corruption_affects_only_the_corrupt_file(tmp_path_factory, suffix, byte_edits, length):
    intact_path = write_audio(tmp_path_factory.getbasetemp() / f"intact.{suffix}", SHORT_SAMPLES)
    data = bytearray(intact_path.read_bytes())
    for offset, value in byte_edits:
        data[offset] = value
    corrupt_path = intact_path.with_stem("corrupt")
    corrupt_path.write_bytes(data[:length])

    corrupt_result, intact_result = analyze_batch(
        [str(corrupt_path), str(intact_path)], AnalysisConfig()
    )

    assert isinstance(intact_result, FileAnalysis)
    np.testing.assert_array_equal(intact_result.vectors, analyze_file(intact_path).vectors)
    if isinstance(corrupt_result, AnalysisFailure):
        assert corrupt_result.is_permanent
        assert corrupt_result.reason.partition(":")[0] in CONTENT_CAUSES
    else:
        assert np.isfinite(corrupt_result.vectors).all()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_truncated_file_is_analyzed_up_to_its_end(tmp_path, suffix):
    path = write_audio(tmp_path / f"sound.{suffix}", generate_noise(6))
    os.truncate(path, path.stat().st_size // 2)
    assert analyze_file(path).spans[0] == pytest.approx([0, 3], abs=0.5)


def test_file_that_is_not_audio_is_a_permanent_failure(tmp_path):
    path = tmp_path / "page.mp3"
    path.write_text("<html>")
    assert analyze_file(path).is_permanent is True


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_error_in_any_read_is_a_transient_failure(tmp_path, monkeypatch, suffix):
    path = write_audio(tmp_path / f"sound.{suffix}", generate_noise(5))

    def analyze_open_file(file):
        monkeypatch.setattr(decode, "open", lambda *_, **__: file, raising=False)
        return analyze_file(path)

    intact_file = FailingFile(path, None)
    assert isinstance(analyze_open_file(intact_file), FileAnalysis)
    expected = AnalysisFailure(f"unreadable: {os.strerror(errno.EIO)}", is_permanent=False)
    assert intact_file.read_count > 0
    for read_index in range(intact_file.read_count):
        assert analyze_open_file(FailingFile(path, read_index)) == expected


def test_slow_reads_that_progress_do_not_time_out(tmp_path):
    samples = generate_noise(2)
    path = write_audio(tmp_path / "slow.wav", samples)
    assert run_in_worker(ExecutionConfig(), decode_slowly, path) == len(samples)
