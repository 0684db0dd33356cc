"""Timing operations through each interface.

Each ``iterate_`` function takes a library, a dict of operations and a browser. For each operation
it restores the starting state, and yields the name and a function that returns a ``Measurement``.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from typing import NamedTuple

from benchmarks.everything.page_actions import wait_for_frame
from benchmarks.server import ServerProcess
from benchmarks.timing import (
    Measurement,
    measure_command,
    measure_seconds,
    read_peak_megabytes,
    reset_peak_memory,
    time_call,
)
from devtools.browser import BrowserTab

_IDLE_SECONDS = 1.0  # the time for which a user looks at the map before the first action


class WorkerTimes(NamedTuple):
    process_seconds: float
    """The whole process, as if it had made the call only once."""
    first_seconds: float
    warm_seconds: float
    """The second call, or the first if it was not repeated."""
    peak_megabytes: float


def run_worker(kind, name, library):
    command = [sys.executable, "-m", "benchmarks.everything.worker", kind, name, str(library.size)]
    total_seconds, process = time_call(subprocess.run, command, capture_output=True, text=True)
    if process.returncode:
        raise RuntimeError(process.stderr.strip().splitlines()[-1])
    output = json.loads(process.stdout.splitlines()[-1])
    call_seconds = output["call_seconds"]
    return WorkerTimes(
        process_seconds=total_seconds - sum(call_seconds[1:]),
        first_seconds=call_seconds[0],
        warm_seconds=call_seconds[-1],
        peak_megabytes=output["peak_megabytes"],
    )


def iterate_python_calls(library, operations, _browser):
    """Time a second call on an open project, or the first if it needs a fresh project."""

    def measure_call(name):
        times = run_worker("operation", name, library)
        return Measurement(times.warm_seconds, times.peak_megabytes)

    for name, operation in operations.items():
        library.reset_project(empty=operation.starts_empty)
        yield name, partial(measure_call, name)


def iterate_commands(library, operations, _browser):
    for name, operation in operations.items():
        library.reset_project(empty=operation.starts_empty)
        environment = dict(os.environ)
        if operation.includes_compilation:
            environment["NUMBA_CACHE_DIR"] = str(library.output_directory)
        yield name, partial(measure_command, *operation.command(library), environment=environment)


class _HttpSession:
    """A new server, which times the first request of each kind. The memory is the server's."""

    def __init__(self, library):
        self._library = library
        self._start_time = time.perf_counter()
        self._server = ServerProcess(
            library.sound_directory, "--project", library.project_directory
        )

    def close(self):
        self._server.close()

    def wait_until_ready(self):
        self._server.wait_for_job()
        self._wait_for_client()
        assert self._server.view_path  # this and the rows are cached, so that neither is timed
        assert self._library.query_rows
        time.sleep(_IDLE_SECONDS)

    def measure_operation(self, operation):
        action = self._prepare_action(operation)
        process_id = self._server.process.pid
        reset_peak_memory(process_id)
        seconds = measure_seconds(action)
        if operation.includes_server_start:
            seconds = time.perf_counter() - self._start_time
        return Measurement(seconds, read_peak_megabytes(process_id))

    def _wait_for_client(self):
        pass

    def _prepare_action(self, operation):
        return partial(operation.http, self._library, self._server)


class _ServedTab(BrowserTab):
    def __init__(self, browser, server):
        super().__init__(browser, server.url)
        self.server = server


class _PageSession(_HttpSession):
    """A new server and a tab, which time from the click until the result is rendered."""

    def __init__(self, library, browser):
        super().__init__(library)
        try:
            self._tab = _ServedTab(browser, self._server)
        except BaseException:
            self._server.close()
            raise
        self._tab.page.set_default_timeout(600_000 if library.size > 300 else 30_000)

    def close(self):
        with closing(self._server):
            self._tab.page.close()

    def _wait_for_client(self):
        self._tab.locate_item(self._library.query_items[0])

    def _prepare_action(self, operation):
        action = operation.page(self._library, self._tab)
        wait_for_frame(self._tab)
        return action


def _group_by_session(operations):
    """Return a dict for each server. Operations share one if they can, as they do for a user."""
    shared_group = {}
    separate_groups = []
    for name, operation in operations.items():
        if operation.needs_fresh_project:
            separate_groups.append({name: operation})
        else:
            shared_group[name] = operation
    return [shared_group, *separate_groups] if shared_group else separate_groups


def _iterate_sessions(library, operations, start_session):
    for group in _group_by_session(operations):
        library.reset_project(empty=any(operation.starts_empty for operation in group.values()))
        with closing(start_session(library)) as session:
            if not any(operation.includes_server_start for operation in group.values()):
                session.wait_until_ready()
            for name, operation in group.items():
                yield name, partial(session.measure_operation, operation)


def iterate_http_requests(library, operations, _browser):
    return _iterate_sessions(library, operations, _HttpSession)


def iterate_page_actions(library, operations, browser):
    return _iterate_sessions(library, operations, partial(_PageSession, browser=browser))


INTERFACES = frozendict(
    python=iterate_python_calls,
    command=iterate_commands,
    http=iterate_http_requests,
    page=iterate_page_actions,
)
