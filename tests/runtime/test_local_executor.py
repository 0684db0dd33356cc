from contextlib import closing

import pytest

from devtools.polling import wait_until
from sonomap.runtime.execution import ExecutionConfig, get_execution_config
from sonomap.runtime.executor import create_executor
from sonomap.runtime.process_pool import WorkerDiedError
from tests.runtime.tasks import touch_and_sleep


@pytest.fixture
def executor():
    with closing(create_executor(ExecutionConfig(job_count=3, device="cpu"))) as executor:
        yield executor


def test_job_count_sets_the_slot_count(executor):
    assert executor.slot_count == 3


def test_device_reaches_the_worker(executor):
    assert executor.get_result(executor.submit(get_execution_config)).device == "cpu"


def test_worker_uses_one_thread(executor):
    assert executor.get_result(executor.submit(get_execution_config)).job_count == 1


def test_close_kills_a_running_task(executor, tmp_path):
    future = executor.submit(touch_and_sleep, tmp_path / "started")
    wait_until((tmp_path / "started").exists)
    executor.close()
    assert isinstance(future.exception(timeout=0), WorkerDiedError)
