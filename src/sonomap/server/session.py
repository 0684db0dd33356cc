"""The state of a running server."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sonomap.errors import UsageError
from sonomap.runtime.execution import ExecutionConfig
from sonomap.runtime.reporter import Reporter
from sonomap.server.job import Job
from sonomap.server.temporary_files import TemporaryFiles
from sonomap.server.views import ViewRegistry
lazy from sonomap.project import MapExplorer, Project

_MAX_DRAFT_TIME_FRACTION = 0.1  # so that showing a first build hardly slows it
_CANCEL_TIMEOUT_SECONDS = 3


class JobRunningError(UsageError):
    """A session runs one job at a time."""


class Session:
    """``execution`` applies to every request and job. The page first shows ``initial_map``."""

    def __init__(
        self, project: Project, execution: ExecutionConfig, initial_map: str | None = None
    ) -> None:
        self.project = project
        self.initial_map = initial_map
        self.views = ViewRegistry()
        self.temporary_files = TemporaryFiles()
        self.job: Job | None = None
        self.selection: list[str] = []
        self.report_path: Path | None = None
        self._execution = execution
        self._job_lock = threading.Lock()
        self._draft_lock = threading.Lock()
        self._draft: MapExplorer | None = None
        self._next_draft_time = 0.0

    def activate_execution(self) -> AbstractContextManager[None]:
        """Apply the execution settings to a request. Only jobs draw progress on the terminal."""
        return self._execution.override(reporter=Reporter()).activate()

    def start_job(self, work: Callable[[], str | None]) -> Job:
        """Run ``work`` in the background. It may return the name of a map to show."""
        with self._job_lock:
            if self.job and self.job.is_running:
                raise JobRunningError("Another job is running: wait for it, or cancel it.")
            self.job = Job(work, self._execution)
            return self.job

    def get_draft(self) -> MapExplorer | None:
        """Return a recent draft of a project that has no map yet."""
        with self._draft_lock:
            start_time = time.monotonic()
            if start_time > self._next_draft_time:
                self._draft = self.project.explore_draft(self._draft)
                elapsed_seconds = time.monotonic() - start_time
                self._next_draft_time = start_time + elapsed_seconds / _MAX_DRAFT_TIME_FRACTION
            return self._draft

    def close(self) -> None:
        if self.job:
            self.job.cancel()
            self.job.wait(_CANCEL_TIMEOUT_SECONDS)
        self.temporary_files.close()
