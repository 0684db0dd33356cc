"""Waiting for a condition that another thread or process makes true."""

import time

_POLL_INTERVAL_SECONDS = 0.02


def wait_until(condition, timeout_seconds=90):
    """Call ``condition`` until it returns a true value, and return that value."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        if time.monotonic() >= deadline:
            raise TimeoutError(f"The condition was still false after {timeout_seconds} s.")
        time.sleep(_POLL_INTERVAL_SECONDS)
    return result
