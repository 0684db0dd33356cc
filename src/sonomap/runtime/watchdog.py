"""A timer that terminates the current process if it hangs."""

import faulthandler
import time

WATCHDOG_EXIT_CODE = 1  # set by faulthandler
_MARGIN_FRACTION = 0.1


class Watchdog:
    """Writes a traceback to ``file_descriptor`` and exits, unless it is reset in time.

    It uses ``faulthandler``, which works even if the GIL is never released.
    """

    def __init__(self, file_descriptor: int) -> None:
        self._file_descriptor = file_descriptor
        self._timeout_seconds: float | None = None
        self._next_restart_time = 0.0

    def reset(self, timeout_seconds: float) -> None:
        now = time.monotonic()
        if timeout_seconds == self._timeout_seconds and now < self._next_restart_time:
            return
        # A restart creates a thread, so a margin covers the resets that follow soon after.
        margin_seconds = _MARGIN_FRACTION * timeout_seconds
        faulthandler.dump_traceback_later(
            timeout_seconds + margin_seconds, exit=True, file=self._file_descriptor
        )
        self._timeout_seconds = timeout_seconds
        self._next_restart_time = now + margin_seconds

    def cancel(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self._timeout_seconds = None
