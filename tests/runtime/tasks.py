"""Functions that run in workers. This module imports little, so that they start quickly."""

import time

from sonomap.runtime.worker_loop import send_heartbeat


class UnpicklableError(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def raise_error(error_type, *args):
    raise error_type(*args)


def sleep_after_heartbeats(timeouts, sleep_seconds):
    for timeout in timeouts:
        send_heartbeat(timeout_seconds=timeout)
    time.sleep(sleep_seconds)
    return "finished"


def touch_and_sleep(path):
    path.touch()
    time.sleep(600)
