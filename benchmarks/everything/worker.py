"""Time one baseline, or one operation's Python call, in a new process, and print JSON."""

import json
import os
import sys
import warnings
from functools import partial

from benchmarks.everything import baselines
from benchmarks.everything.library import Library
from benchmarks.timing import measure_seconds, read_peak_megabytes
lazy import sonomap
lazy from benchmarks.everything.operations import OPERATIONS

_MAX_REPEATED_SECONDS = 5


def main(kind, name, size):
    """``kind`` is "baseline" or "operation". A baseline's process never imports sonomap."""
    library = Library(int(size))
    if kind == "baseline":
        warnings.simplefilter("ignore")  # the peers warn about convergence and collinear columns
        run = partial(getattr(baselines, name), library)
        is_repeatable = True
    else:
        operation = OPERATIONS[name]
        project = None if operation.starts_empty else sonomap.Project(library.project_directory)
        run = partial(operation.python, library, project)
        is_repeatable = not operation.needs_fresh_project
    call_seconds = [measure_seconds(run)]
    if is_repeatable and call_seconds[0] < _MAX_REPEATED_SECONDS:
        call_seconds.append(measure_seconds(run))
    peak_megabytes = read_peak_megabytes(os.getpid())
    print(json.dumps({"call_seconds": call_seconds, "peak_megabytes": peak_megabytes}))


if __name__ == "__main__":
    main(*sys.argv[1:])
