"""Progress and messages, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from sonomap.errors import Message, Wording
from sonomap.runtime.execution import override_execution
from sonomap.runtime.progress import get_reporter
from sonomap.runtime.reporter import ProgressCallback, Reporter
from sonomap.text import escape_control_characters, format_throughput
lazy from sonomap.runtime.progress_bars import ProgressBars

_LOG_INTERVAL_SECONDS = 5.0  # seconds between progress lines, if standard error is not a terminal
_MIN_ELAPSED_SECONDS = 1e-3


class ConsoleReporter(Reporter):
    """Prints messages in ``wording``. Progress is a bar on a terminal, and lines elsewhere."""

    def __init__(self, wording: Wording | None = None) -> None:
        self._wording = wording or Wording()

    @cached_property
    def _bars(self) -> ProgressBars:
        return ProgressBars()

    def log_message(self, message: Message, level: int) -> None:
        _print_line(message.format(self._wording))

    @contextmanager
    def track_progress(self, name: str, total: int | None, unit: str) -> Iterator[ProgressCallback]:
        if sys.stderr.isatty():
            with self._bars.show_bar(escape_control_characters(name), total, unit) as advance:
                yield advance
        else:
            yield _ProgressLog(name, total, unit).advance


class _ProgressLog:
    """Prints the progress of one stage at regular intervals."""

    def __init__(self, name: str, total: int | None, unit: str) -> None:
        self._name = name
        self._total = total
        self._unit = unit
        self._completed_count = 0
        self._start_time = time.monotonic()
        self._next_line_seconds = _LOG_INTERVAL_SECONDS

    def advance(self, count: int) -> None:
        self._completed_count += count
        elapsed_seconds = max(time.monotonic() - self._start_time, _MIN_ELAPSED_SECONDS)
        if self._completed_count and elapsed_seconds > self._next_line_seconds:
            self._next_line_seconds += _LOG_INTERVAL_SECONDS
            _print_line(f"{self._name}: {self._format_progress(elapsed_seconds)}")

    def _format_progress(self, elapsed_seconds: float) -> str:
        if not self._total:
            return ""
        rate = self._completed_count / elapsed_seconds
        throughput = format_throughput(self._completed_count, self._total, self._unit, rate)
        minutes, seconds = divmod(round((self._total - self._completed_count) / rate), 60)
        return f"{throughput}, {minutes}:{seconds:02} left"


def _print_line(text: str) -> None:
    print(escape_control_characters(text), file=sys.stderr)


class _InteractiveReporter(ConsoleReporter):
    log_message = Reporter.log_message  # messages still go to the logger


def is_interactive() -> bool:
    """Return whether Python is running at a prompt or in a notebook."""
    return "ipykernel" in sys.modules or hasattr(sys, "ps1") or bool(sys.flags.interactive)


@contextmanager
def show_progress_if_interactive() -> Iterator[None]:
    """Show progress at a prompt or in a notebook, unless the caller has set a reporter."""
    reporter = get_reporter()
    if is_interactive() and type(reporter) is Reporter:
        reporter = _InteractiveReporter()
    with override_execution(reporter=reporter):
        yield
