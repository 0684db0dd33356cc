"""Reporting progress and messages to the active ``Reporter``."""

import logging
from contextlib import AbstractContextManager

from sonomap.errors import Message, Text
from sonomap.runtime.execution import get_execution_config
from sonomap.runtime.reporter import ProgressCallback, Reporter


def get_reporter() -> Reporter:
    return get_execution_config().reporter


def track_progress(
    name: str, total: int | None = None, unit: str = ""
) -> AbstractContextManager[ProgressCallback]:
    """Report one stage of a job. Calling the result counts units, and lets the user cancel."""
    return get_reporter().track_progress(name, total, unit)


def log_message(text: Text, level: int = logging.WARNING) -> None:
    """Tell the user something. Python shows the default level without any configuration."""
    get_reporter().log_message(Message(text), level)
