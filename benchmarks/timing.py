"""Measuring the time and the memory of calls and processes."""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# On Linux a child inherits its parent's peak memory, so a small intermediate process measures it.
_MEASUREMENT_SCRIPT = """
import resource, subprocess, sys, time
start_time = time.perf_counter()
result = subprocess.run(sys.argv[1:], capture_output=True)
seconds = time.perf_counter() - start_time
if result.returncode:
    sys.exit(f"exit status {result.returncode}: {result.stderr.decode(errors='replace')}")
print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
_MAXRSS_UNITS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: float


def time_call(function, *arguments, **keywords):
    """Return the seconds that the call takes, and its result."""
    start_time = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - start_time, result


def measure_seconds(function, *arguments, **keywords):
    return time_call(function, *arguments, **keywords)[0]


def measure_median_times(functions, round_count=3):
    """Return the median seconds of each of a dict of ``functions``, under the same keys.

    The calls are interleaved, so that a drift in the machine's speed affects all of them equally.
    """
    times = {name: [] for name in functions}
    for _ in range(round_count):
        for name, function in functions.items():
            times[name].append(measure_seconds(function))
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def measure_median_time(function):
    return measure_median_times({function: function})[function]


def measure_process(*arguments, python=sys.executable, environment=None):
    """Run ``python`` with ``arguments``. The memory is that of the largest process in its tree."""
    command = list(map(str, [python, *arguments]))
    result = subprocess.run(
        [sys.executable, "-c", _MEASUREMENT_SCRIPT, *command],
        capture_output=True,
        text=True,
        env=environment,
    )
    if result.returncode:
        raise RuntimeError(f"{command} failed with {result.stderr.strip()}")
    seconds, max_rss = map(float, result.stdout.split())
    return Measurement(seconds, max_rss / _MAXRSS_UNITS_PER_MEGABYTE)


def measure_command(*arguments, python=sys.executable, environment=None):
    """Run the command ``sonomap`` with ``arguments``."""
    return measure_process("-m", "sonomap", *arguments, python=python, environment=environment)


def read_peak_megabytes(process_id):
    """Return the peak resident memory of a running process. This requires Linux."""
    status = Path(f"/proc/{process_id}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1e3


def reset_peak_memory(process_id):
    Path(f"/proc/{process_id}/clear_refs").write_text("5")  # see proc_pid_clear_refs(5)
