"""The main loop of a worker process.

Standard input carries pickled ``Request`` tuples. Standard output carries ``REPLY_MARKER`` and a
pickled ``Reply``, once at start-up and once for each request. Any other output is the traceback
that ``faulthandler`` writes as the process dies.
"""

import faulthandler
import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO, NoReturn
lazy import traceback

from sonomap.runtime.execution import ExecutionConfig
from sonomap.runtime.watchdog import Watchdog

type Request = tuple[ExecutionConfig, Callable[..., Any], tuple[Any, ...]]

REPLY_MARKER = b"\0"  # never part of a traceback
_GC_THRESHOLD = 20_000  # importing creates many objects and no garbage

_watchdog: Watchdog | None = None


@dataclass(frozen=True)
class Reply:
    result: Any = None
    error: Exception | None = None
    traceback_text: str = ""


def send_heartbeat(*, timeout_seconds: float) -> None:
    """Reset the watchdog. The worker exits unless this is called again within ``timeout_seconds``.

    Outside a worker this does nothing.
    """
    if _watchdog is not None:
        _watchdog.reset(timeout_seconds)


def serve_requests() -> NoReturn:
    """Execute requests until the parent process closes the pipes or dies."""
    global _watchdog
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_GC_THRESHOLD)
    reply_pipe = _detach_stdout()
    faulthandler.enable(reply_pipe)
    _watchdog = Watchdog(reply_pipe.fileno())
    reply = Reply()
    while True:
        try:
            reply_pipe.write(REPLY_MARKER)
            pickle.dump(reply, reply_pipe, pickle.HIGHEST_PROTOCOL)
            reply_pipe.flush()
            request = pickle.load(sys.stdin.buffer)
        except EOFError, OSError:
            os._exit(0)
        reply = _execute_request(request)
        _watchdog.cancel()


def _detach_stdout() -> BinaryIO:
    """Return the output pipe, and discard what libraries print so that it cannot corrupt it."""
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    with open(os.devnull, "wb") as null_device:
        os.dup2(null_device.fileno(), sys.stdout.fileno())
    return pipe


def _execute_request(request: Request) -> Reply:
    config, function, args = request
    try:
        with config.activate():
            return Reply(function(*args))
    except Exception as error:
        return Reply(error=_make_picklable(error), traceback_text=traceback.format_exc())


def _make_picklable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except pickle.PickleError, AttributeError, TypeError:
        return RuntimeError(repr(error))
    return error
