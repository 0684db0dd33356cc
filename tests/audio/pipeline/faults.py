"""Replacements for ``dispatch.run_batch`` that fail in the worker, as a file's name says."""

import os
import time
from pathlib import Path

from sonomap.audio.pipeline.analysis import AnalysisFailure
from sonomap.runtime.worker_loop import send_heartbeat
lazy from sonomap.audio.pipeline.worker import analyze_batch


def crash_or_hang(path):
    if Path(path).stem == "crash":
        os.abort()
    if Path(path).stem == "hang":
        send_heartbeat(timeout_seconds=0.2)
        time.sleep(60)


def fail_every_file(paths, _analysis):
    """Append a line to the file, and then crash, hang or report an I/O error."""
    [path] = paths
    with open(path, "a") as file:
        file.write("attempt\n")
    crash_or_hang(path)
    return [AnalysisFailure("unreadable: Input/output error", is_permanent=False)]


def analyze_with_faults(paths, analysis):
    for path in paths:
        crash_or_hang(path)
    return analyze_batch(paths, analysis)
