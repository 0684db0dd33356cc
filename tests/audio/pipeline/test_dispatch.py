"""A worker that dies fails one file, and only until the next build."""

import logging
from itertools import chain

import pytest

from sonomap.audio.pipeline import dispatch
from sonomap.audio.pipeline.analysis import AnalysisConfig, FileAnalysis
from sonomap.runtime.execution import override_execution
from sonomap.runtime.local_executor import LocalExecutor
from tests.audio.pipeline.faults import analyze_with_faults, fail_every_file
from tests.support import generate_tone, write_audio


def analyze_file(path):
    [[(_, result)]] = dispatch.analyze_files([str(path)], [1], AnalysisConfig())
    return result


@pytest.fixture
def faulty_worker(monkeypatch):
    monkeypatch.setattr(dispatch, "run_batch", fail_every_file)


def test_crash_or_hang_fails_only_its_own_file(tmp_path, monkeypatch):
    names = ["a", "crash", "b", "hang", *"cdefghijklmnopqrstuv"]
    paths = [str(write_audio(tmp_path / f"{name}.wav", generate_tone(440))) for name in names]
    monkeypatch.setattr(dispatch, "run_batch", analyze_with_faults)
    batches = dispatch.analyze_files(paths, [1] * len(paths), AnalysisConfig())
    results = dict(chain.from_iterable(batches))
    failed_names = [
        name for index, name in enumerate(names) if not isinstance(results[index], FileAnalysis)
    ]
    assert failed_names == ["crash", "hang"]


@pytest.mark.usefixtures("faulty_worker")
@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_worker_death_is_a_transient_failure(tmp_path, fault):
    assert analyze_file(tmp_path / f"{fault}.wav").is_permanent is False


@pytest.mark.usefixtures("faulty_worker")
@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_traceback_of_a_dead_worker_is_logged(tmp_path, caplog, fault):
    with caplog.at_level(logging.INFO, "sonomap"):
        analyze_file(tmp_path / f"{fault}.wav")
    assert "in crash_or_hang" in caplog.text


@pytest.mark.usefixtures("faulty_worker")
@pytest.mark.parametrize(("fault", "expected_count"), [("crash", 2), ("hang", 1)])
def test_only_a_crash_is_retried_within_a_build(tmp_path, fault, expected_count):
    path = tmp_path / f"{fault}.wav"
    analyze_file(path)
    assert path.read_text().count("attempt") == expected_count


@pytest.mark.usefixtures("faulty_worker")
@pytest.mark.parametrize("fault", ["crash", "hang", "io_error"])
def test_transient_failure_on_a_cluster_is_not_a_missing_mount(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(dispatch, "create_executor", LocalExecutor)
    with override_execution(scheduler="mock"):
        assert analyze_file(tmp_path / f"{fault}.wav").is_permanent is False
