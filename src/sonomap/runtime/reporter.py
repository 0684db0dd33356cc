"""The receiver of a job's progress and messages."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sonomap.errors import Message

type ProgressCallback = Callable[[int], None]
"""Takes the number of units that have been completed since the last call."""

logger = logging.getLogger("sonomap")


class Reporter:
    """Shows no progress, and sends messages to the logger ``sonomap``.

    A subclass cancels a job by raising ``CancelledError`` from any of these methods.
    """

    @contextmanager
    def track_progress(self, name: str, total: int | None, unit: str) -> Iterator[ProgressCallback]:
        """Report one stage of a job, which has ``total`` units if that is known."""
        yield lambda _count: None

    def log_message(self, message: Message, level: int) -> None:
        """Report ``message`` at a level of the ``logging`` module."""
        logger.log(level, "%s", message)

    def show_preview(self, get_positions: Callable[[], Any]) -> None:
        """Report that a layout has moved. ``get_positions`` returns its (rows, 2) array."""


class SilentReporter(Reporter):
    """Discards messages too."""

    def log_message(self, message: Message, level: int) -> None:
        pass
