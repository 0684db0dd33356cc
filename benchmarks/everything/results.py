"""Storing and printing the latest result for each size, operation and interface."""

import json
import sys

from benchmarks.everything.interfaces import INTERFACES
from benchmarks.everything.library import OUTPUT_ROOT, SIZES
from benchmarks.everything.operations import OPERATIONS
from benchmarks.reporting import print_header, print_row, print_target

_RESULTS_PATH = OUTPUT_ROOT / "results.json"
_MAX_BASELINE_RATIO = 2
_TARGET_SECONDS = frozendict(
    {
        (300, "--help", "command"): 0.3,
        **{(size, "status", "command"): 0.3 for size in SIZES},
        **{(10_000, "reopen", interface): 1.5 for interface in INTERFACES},
        (300, "first build, compiling", "command"): 20,
    }
)


class ResultTable:
    """A result for each key, which is (library size, operation name, interface name).

    In the file, a result has "seconds", "peak" in megabytes and "floor", the baseline's seconds; or
    else "refused", an error message.
    """

    def __init__(self):
        self._results = json.loads(_RESULTS_PATH.read_text()) if _RESULTS_PATH.exists() else {}

    def record_time(self, key, measurement, baseline_seconds):
        seconds, peak_megabytes = measurement
        self._store(key, {"seconds": seconds, "peak": peak_megabytes, "floor": baseline_seconds})

    def record_error(self, key, error):
        self._store(key, {"refused": str(error)})

    def print_report(self):
        for size in SIZES:
            self._print_size_table(size)
        self._print_slow_operations()
        print()
        for key, max_seconds in _TARGET_SECONDS.items():
            result = self._get_result(key)
            if "seconds" in result:
                print_target(", ".join(map(str, key)), result["seconds"], at_most=max_seconds)

    def _get_result(self, key):
        return self._results.get(_serialize_key(key), {})

    def _store(self, key, result):
        self._results[_serialize_key(key)] = result
        _RESULTS_PATH.write_text(json.dumps(self._results))
        print(*key, result, file=sys.stderr, flush=True)

    def _print_size_table(self, size):
        print_header(f"{size:,} items: seconds (baseline)", "", *INTERFACES, "peak MB", "baseline")
        for name, operation in OPERATIONS.items():
            results = [self._get_result((size, name, interface)) for interface in INTERFACES]
            peak_megabytes = max(result.get("peak", 0) for result in results)
            memory_text = f"{peak_megabytes:.0f}" if peak_megabytes else ""
            cells = map(_format_result, results)
            print_row(name, *cells, memory_text, operation.baseline.description)

    def _print_slow_operations(self):
        columns = ("items", "operation", "interface", "seconds", "baseline")
        print_header("Over twice the baseline, largest difference first", *columns)
        slow_results = [
            (key, result)
            for key, result in self._results.items()
            if "seconds" in result and result["seconds"] > _MAX_BASELINE_RATIO * result["floor"]
        ]
        slow_results.sort(key=lambda entry: entry[1]["floor"] - entry[1]["seconds"])
        for key, result in slow_results:
            print_row(*key.split("|"), result["seconds"], result["floor"])


def _serialize_key(key):
    return "|".join(map(str, key))


def _format_result(result):
    if "seconds" in result:
        return f"{result['seconds']:.3g} ({result['floor']:.2g})"
    return "failed" if result else ""
