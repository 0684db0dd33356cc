import pytest

from sonomap.audio.pipeline import dispatch
from sonomap.audio.pipeline.analysis import AnalysisConfig
from sonomap.audio.pipeline.training import prepare_model
from sonomap.errors import UnavailableError
from tests.audio.pipeline.faults import fail_every_file


def test_transient_failure_while_sampling_yields_no_model(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatch, "run_batch", fail_every_file)
    with pytest.raises(UnavailableError, match="No file could be sampled"):
        prepare_model(AnalysisConfig("sparse"), [str(tmp_path / "io_error.wav")], [1])
