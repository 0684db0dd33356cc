import logging
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from devtools.polling import wait_until
from sonomap.errors import InputError
from sonomap.runtime import process_pool
from sonomap.runtime.execution import ExecutionConfig
from sonomap.runtime.process_pool import WorkerTimeoutError, run_in_worker
from tests.platforms.simulation import Proxy
from tests.runtime.tasks import UnpicklableError, raise_error, sleep_after_heartbeats

CONFIG = ExecutionConfig()
CREATE_NEW_PROCESS_GROUP = 0x200


def has_exited(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_watchdog_honors_a_longer_timeout():
    assert run_in_worker(CONFIG, sleep_after_heartbeats, [0.5, 60], 1) == "finished"


def test_watchdog_honors_a_shorter_timeout():
    with pytest.raises(WorkerTimeoutError):
        run_in_worker(CONFIG, sleep_after_heartbeats, [60, 0.2], 10)


def test_unexpected_error_carries_the_worker_traceback():
    with pytest.raises(KeyError) as raised:
        run_in_worker(CONFIG, raise_error, KeyError, "name")
    assert "in raise_error" in raised.value.__notes__[0]


def test_worker_traceback_is_logged(caplog):
    with caplog.at_level(logging.DEBUG, "sonomap"), pytest.raises(InputError):
        run_in_worker(CONFIG, raise_error, InputError, "bad input")
    assert "in raise_error" in caplog.text


def test_unpicklable_error_keeps_its_message():
    with pytest.raises(RuntimeError, match="UnpicklableError.*1 and 2"):
        run_in_worker(CONFIG, raise_error, UnpicklableError, 1, 2)


def test_printed_output_does_not_corrupt_the_reply():
    assert run_in_worker(CONFIG, print, "\0" * 100_000) is None


def test_worker_exits_when_its_parent_is_killed():
    code = (
        "import os\n"
        "from sonomap.runtime.process_pool import ExecutionConfig, run_in_worker\n"
        "print(run_in_worker(ExecutionConfig(), os.getpid), flush=True)\n"
        "input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    assert wait_until(lambda: has_exited(worker))


def test_worker_starts_in_its_own_process_group_on_windows(monkeypatch):
    # Windows ignores start_new_session, and sends Ctrl-C to a console's whole process group.
    requested_flags = []

    def start_process(command, *, creationflags, **options):
        requested_flags.append(creationflags)
        return subprocess.Popen(command, **options)

    windows_subprocess = Proxy(
        subprocess, Popen=start_process, CREATE_NEW_PROCESS_GROUP=CREATE_NEW_PROCESS_GROUP
    )
    monkeypatch.setattr(process_pool, "subprocess", windows_subprocess)
    process_pool.stop_idle_workers()
    assert run_in_worker(CONFIG, abs, -1) == 1
    assert requested_flags == [CREATE_NEW_PROCESS_GROUP]
