"""One long task in a background thread, whose progress the page shows."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sonomap.errors import CancelledError, Message, SonomapError
from sonomap.runtime.execution import ExecutionConfig
from sonomap.runtime.reporter import ProgressCallback, Reporter, logger


@dataclass
class Stage:
    name: str
    total: int | None
    unit: str
    done: int = 0
    start_time: float = field(default_factory=time.monotonic)


class LogEntry(NamedTuple):
    message: Message
    level: int
    kind: Literal["log", "summary"]


class Job(Reporter):
    """Starts ``work`` under ``execution``, whose reporter also receives progress and messages."""

    def __init__(self, work: Callable[[], str | None], execution: ExecutionConfig) -> None:
        self.start_time = time.time()
        self.result: str | None = None
        self.error: Exception | None = None
        self.is_cancelled = False
        self.get_positions: Callable[[], Any] | None = None
        self._console = execution.reporter
        self._stages: list[Stage] = []
        self._log: list[LogEntry] = []
        job_execution = execution.override(reporter=self)
        self._thread = threading.Thread(target=self._run, args=[work, job_execution], daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, timeout_seconds: float | None = None) -> None:
        self._thread.join(timeout_seconds)

    def cancel(self) -> None:
        """Make the job stop when it next reports progress."""
        self.is_cancelled = True

    def get_log(self) -> list[LogEntry]:
        return list(self._log)

    def get_current_stage(self) -> Stage | None:
        """Return the innermost stage that has a total, or else the innermost stage."""
        innermost_first = self._stages[::-1]
        return min(innermost_first, key=lambda stage: not stage.total, default=None)

    def add_summary(self, text: str) -> None:
        """Show ``text`` on the page only, as the outcome of the job."""
        self._log.append(LogEntry(Message(text), logging.INFO, "summary"))

    @contextmanager
    def track_progress(self, name: str, total: int | None, unit: str) -> Iterator[ProgressCallback]:
        stage = Stage(name, total, unit)
        self._stages.append(stage)
        try:
            with self._console.track_progress(name, total, unit) as advance_console:

                def advance(count: int) -> None:
                    if self.is_cancelled:
                        raise CancelledError
                    stage.done += int(count)
                    advance_console(count)

                advance(0)
                yield advance
        finally:
            self._stages.pop()
            self.get_positions = None  # or the page would fetch and draw a finished layout again

    def log_message(self, message: Message, level: int) -> None:
        self._log.append(LogEntry(message, level, "log"))
        self._console.log_message(message, level)

    def show_preview(self, get_positions: Callable[[], Any]) -> None:
        self.get_positions = get_positions

    def _run(self, work: Callable[[], str | None], execution: ExecutionConfig) -> None:
        try:
            with execution.activate():
                self.result = work()
        except CancelledError:
            message = Message("Stopped. The next build resumes from here.")
            self._console.log_message(message, logging.INFO)
        except (SonomapError, OSError, MemoryError) as error:
            self.error = error
        except Exception as error:
            self.error = error
            logger.exception("A background job failed.")
