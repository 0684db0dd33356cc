"""Progress bars for a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TextColumn, TimeRemainingColumn
from rich.text import Text

from sonomap.runtime.reporter import ProgressCallback
from sonomap.text import format_throughput


class _ThroughputColumn(ProgressColumn):
    """Rich's own speed columns count only bytes, or only tasks without a total."""

    def render(self, task: Task) -> Text:
        if not task.total:
            return Text()
        unit = task.fields["unit"]
        return Text(format_throughput(task.completed, task.total, unit, task.speed or 0.0) + ",")


class ProgressBars:
    """One bar for each active stage, on standard error."""

    def __init__(self) -> None:
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            _ThroughputColumn(),
            TimeRemainingColumn(compact=True),
            TextColumn("{task.fields[time_suffix]}"),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )

    @contextmanager
    def show_bar(self, name: str, total: int | None, unit: str) -> Iterator[ProgressCallback]:
        time_suffix = "" if total is None else "left"
        task_id = self._progress.add_task(name, total=total, unit=unit, time_suffix=time_suffix)
        self._progress.start()
        try:
            yield partial(self._progress.advance, task_id)
        finally:
            self._progress.remove_task(task_id)
            if not self._progress.tasks:
                self._progress.stop()
