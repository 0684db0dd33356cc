import pytest

from sonomap.errors import InvalidParameterError
from sonomap.runtime.execution import (
    ExecutionConfig,
    get_core_count,
    get_execution_config,
    get_job_count,
    override_execution,
)
from sonomap.runtime.reporter import SilentReporter
from sonomap.runtime.threads import map_threads


def test_override_keeps_the_settings_that_it_does_not_name():
    with override_execution(jobs=3), override_execution(device="cpu"):
        assert get_job_count() == 3
        assert get_execution_config().device == "cpu"


def test_settings_are_restored_after_the_block():
    config = get_execution_config()
    with override_execution(jobs=3):
        assert get_execution_config() is not config
    assert get_execution_config() is config


def test_settings_reach_worker_threads():
    reporter = SilentReporter()
    with override_execution(jobs=2, device="cpu", reporter=reporter):
        configs = map_threads(lambda _: get_execution_config(), range(8))
    assert {config.device for config in configs} == {"cpu"}
    assert {config.reporter for config in configs} == {reporter}


def test_negative_job_count_counts_back_from_all_cores():
    assert ExecutionConfig().override(jobs=-1).job_count == get_core_count()


def test_unknown_device_is_rejected():
    with pytest.raises(InvalidParameterError, match="`device` must be auto, cpu or cuda"):
        ExecutionConfig().override(device="torch")
