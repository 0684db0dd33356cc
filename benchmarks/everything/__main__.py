"""Time every operation through every interface, and rank those that exceed their baselines.

Arguments select sizes, interfaces or operations, as in `10000 command similar`. Results are stored,
so the tables have the latest value of every cell, and the argument `report` only prints them.
Delete the directory "everything" to discard them. This requires Linux.
"""

import compileall
import sys

from playwright.sync_api import Error as PlaywrightError

import sonomap
from benchmarks.everything.interfaces import INTERFACES, run_worker
from benchmarks.everything.library import SIZES, Library
from benchmarks.everything.operations import OPERATIONS
from benchmarks.everything.results import ResultTable
from devtools.browser import launch_chromium

MIN_BASELINE_SECONDS = 0.05  # a user perceives twice this as immediate


def select_baseline_seconds(times, interface, operation):
    """Return the baseline's time under the conditions in which ``operation`` is timed."""
    if interface == "command":
        return times.process_seconds
    if interface == "python" and not operation.needs_fresh_project:
        return times.warm_seconds
    return times.first_seconds


def measure_operations(library, interfaces, operation_names, results):
    baseline_times = {}
    with launch_chromium() as browser:
        for interface in interfaces:
            operations = {
                name: OPERATIONS[name]
                for name in operation_names
                if getattr(OPERATIONS[name], interface)
            }
            for name, measure in INTERFACES[interface](library, operations, browser):
                operation = operations[name]
                baseline_name = operation.baseline.__name__
                key = (library.size, name, interface)
                try:
                    measurement = measure()
                    if baseline_name not in baseline_times:
                        baseline_times[baseline_name] = run_worker(
                            "baseline", baseline_name, library
                        )
                except (RuntimeError, PlaywrightError) as error:
                    results.record_error(key, error)
                    continue
                times = baseline_times[baseline_name]
                baseline_seconds = select_baseline_seconds(times, interface, operation)
                results.record_time(key, measurement, max(baseline_seconds, MIN_BASELINE_SECONDS))


def select_choices(choices, arguments):
    """Return the ``choices`` that are among ``arguments``, or all of them if none is."""
    return [choice for choice in choices if str(choice) in arguments] or list(choices)


def main(arguments):
    valid_arguments = {*map(str, SIZES), *INTERFACES, *OPERATIONS, "report"}
    if unknown_arguments := set(arguments) - valid_arguments:
        sys.exit(f"{unknown_arguments.pop()} is not a size, an interface or an operation.")
    compileall.compile_dir(sonomap.__path__[0], quiet=1)  # as an installation does
    results = ResultTable()
    if arguments != ["report"]:
        interfaces = select_choices(INTERFACES, arguments)
        operation_names = select_choices(OPERATIONS, arguments)
        for size in select_choices(SIZES, arguments):
            library = Library(size)
            library.prepare()
            measure_operations(library, interfaces, operation_names, results)
    results.print_report()


if __name__ == "__main__":
    main(sys.argv[1:])
