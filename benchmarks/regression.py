"""Compare this version's times with those of another installed version of sonomap.

Both run the same scenarios through the documented interfaces, alternately, after one untimed run
that fills their kernel caches. Each has its own projects and data directory. A scenario meets its
target if its best time is at most 1.05 times the reference's. Run it on an idle machine.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.data.downloads import get_supplied_path
from benchmarks.data.matrices import load_components
from benchmarks.reporting import format_verdict, print_header, print_row
from benchmarks.server import ServerProcess
from benchmarks.timing import measure_command, measure_process

MAX_TIME_RATIO = 1.05
# Short processes vary the most, and cost the least to repeat.
COMMAND_ROUND_COUNT = 12
BUILD_ROUND_COUNT = 4
CALL_ROUND_COUNT = 4
SMALL_ROW_COUNT = 10_000
LARGE_ROW_COUNT = 70_000
LABEL_STRIDE = 10

# pip compiles the modules of a package that it installs, but not those of an editable one.
_COMPILE_SCRIPT = """
import compileall, sonomap
compileall.compile_dir(sonomap.__path__[0], quiet=1)
print("sonomap", sonomap.__version__, "in", sonomap.__path__[0])"""


@cache
def write_matrix(directory, row_count):
    """Write ``row_count`` rows of Fashion-MNIST's 50 principal components, once."""
    path = directory / f"fashion-{row_count}.npy"
    np.save(path, load_components("fashion")[0][:row_count])
    return path


@cache
def write_table(directory, row_count):
    """Write the same rows as CSV, once, with a label on every tenth."""
    matrix, labels = load_components("fashion")
    table = pd.DataFrame(matrix[:row_count]).add_prefix("f")
    table["label"] = pd.Series([f"class {label}" for label in labels[:row_count]])[::LABEL_STRIDE]
    path = directory / f"fashion-{row_count}.csv"
    table.to_csv(path, index=False)
    return path


class Installation:
    """One version of sonomap. Its ``measure_`` methods return seconds."""

    def __init__(self, python, environment, directory, input_directory):
        self.python = python
        self.directory = directory
        self.input_directory = input_directory
        self.environment = {**environment, "SONOMAP_HOME": str(directory / "home")}
        directory.mkdir()

    def run_python(self, *arguments):
        """Return the last line of the standard output."""
        command = [self.python, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, env=self.environment)
        if result.returncode:
            raise RuntimeError(f"{command} failed: {result.stderr}")
        return result.stdout.splitlines()[-1]

    @cached_property
    def audio_project(self):
        return self._build_project("audio", get_supplied_path("drums"))

    @cached_property
    def table_project(self):
        return self._build_project("table", write_table(self.input_directory, SMALL_ROW_COUNT))

    def _build_project(self, name, source):
        project_directory = self.directory / name
        self.measure_command("build", source, "--project", project_directory)
        return project_directory

    def measure_import(self):
        options = {"python": self.python, "environment": self.environment}
        return measure_process("-c", "import sonomap", **options).seconds

    def measure_command(self, *arguments):
        return measure_command(*arguments, python=self.python, environment=self.environment).seconds

    def measure_project_command(self, command):
        return self.measure_command(command, self.audio_project)

    def measure_query_command(self, *command):
        directory = get_supplied_path("drums")
        item = min(directory.glob("kick/*")).relative_to(directory).as_posix()
        return self.measure_command(*command, self.audio_project, item)

    def measure_export(self):
        output_path = self.directory / "map.csv"
        output_path.unlink(missing_ok=True)
        return self.measure_command("export", self.audio_project, "-o", output_path)

    def measure_open(self, *paths):
        """Time until ``open`` has printed its URL and served each of ``paths``."""
        project_directory = self.audio_project
        start_time = time.perf_counter()
        server = ServerProcess(project_directory, python=self.python, environment=self.environment)
        with closing(server):
            for path in paths:
                server.fetch(path)
            return time.perf_counter() - start_time

    def measure_first_build(self, source):
        """Use an empty data directory too, so that no earlier run is known to this one."""
        directory = self.directory / "first-build"
        environment = self.environment | {"SONOMAP_HOME": str(directory / "home")}
        arguments = ["build", source, "--project", directory / "project"]
        seconds = measure_command(*arguments, python=self.python, environment=environment).seconds
        shutil.rmtree(directory)
        return seconds

    def measure_audio_build(self, collection):
        return self.measure_first_build(get_supplied_path(collection))

    def measure_table_build(self):
        return self.measure_first_build(write_table(self.input_directory, SMALL_ROW_COUNT))

    def measure_call(self, call_name, input_path):
        return float(self.run_python("-m", "benchmarks.regression_worker", call_name, input_path))

    def measure_matrix_call(self, call_name, row_count=SMALL_ROW_COUNT):
        return self.measure_call(call_name, write_matrix(self.input_directory, row_count))

    def measure_read_table(self):
        return self.measure_call("read_table", write_table(self.input_directory, LARGE_ROW_COUNT))

    def measure_project_call(self, call_name):
        return self.measure_call(call_name, self.table_project)


class Scenario(NamedTuple):
    description: str
    round_count: int
    measure: Callable[[Installation], float]


def define_scenario(round_count, description, method, *arguments):
    return Scenario(description, round_count, lambda installation: method(installation, *arguments))


define_command = partial(define_scenario, COMMAND_ROUND_COUNT)
define_build = partial(define_scenario, BUILD_ROUND_COUNT)
define_call = partial(define_scenario, CALL_ROUND_COUNT)

SCENARIOS = frozendict(
    help=define_command("`--help`", Installation.measure_command, "--help"),
    import_package=define_command("`import sonomap`", Installation.measure_import),
    status=define_command("`status`, drums", Installation.measure_project_command, "status"),
    rebuild=define_command("`build`, unchanged", Installation.measure_project_command, "build"),
    similar=define_command("`similar`, drums", Installation.measure_query_command, "similar"),
    walk=define_command(
        "`playlist walk`, drums", Installation.measure_query_command, "playlist", "walk"
    ),
    export=define_command("`export` to CSV, drums", Installation.measure_export),
    open=define_command("`open`, until the page is served", Installation.measure_open, ""),
    open_map=define_command(
        "`open`, until the map is served", Installation.measure_open, "", "api/view"
    ),
    build_drums=define_build("first `build`, drums", Installation.measure_audio_build, "drums"),
    build_esc10=define_build("first `build`, ESC-10", Installation.measure_audio_build, "esc10"),
    build_table=define_build("first `build`, 10,000 rows", Installation.measure_table_build),
    tsne_small=define_call("`TSNE`, 10,000 rows", Installation.measure_matrix_call, "tsne"),
    tsne_large=define_call(
        "`TSNE`, 70,000 rows", Installation.measure_matrix_call, "tsne", LARGE_ROW_COUNT
    ),
    isomap=define_call("`Isomap`, 10,000 rows", Installation.measure_matrix_call, "isomap"),
    trustworthiness=define_call(
        "`trustworthiness`, 10,000 rows", Installation.measure_matrix_call, "trustworthiness"
    ),
    read_table=define_call("`read_table`, CSV of 70,000 rows", Installation.measure_read_table),
    project_similar=define_call(
        "20 × `Project.similar`, 10,000 rows", Installation.measure_project_call, "similar"
    ),
    propagate=define_call(
        "`Project.propagate`, 10,000 rows", Installation.measure_project_call, "propagate"
    ),
)


def measure_interleaved(measure, installations, round_count):
    """Return a list of ``round_count`` times for each installation, after a warm-up of each.

    The order reverses in each round, so that no installation always runs first.
    """
    for installation in installations:
        measure(installation)
    times = {installation: [] for installation in installations}
    order = list(installations)
    for _ in range(round_count):
        for installation in order:
            times[installation].append(measure(installation))
        order.reverse()
    return list(times.values())


def create_installations(reference_python, directory):
    """Return the reference and the current version."""
    # PYTHONPATH would make the reference import the current version's source.
    reference_environment = {
        name: value for name, value in os.environ.items() if name != "PYTHONPATH"
    }
    return (
        Installation(reference_python, reference_environment, directory / "reference", directory),
        Installation(sys.executable, os.environ, directory / "current", directory),
    )


def compare_installations(installations, scenario_names, round_count=None):
    """Print a row for each scenario, and return the names of those that miss the target."""
    for role, installation in zip(("reference", "current"), installations, strict=True):
        print(f"{role}: {installation.run_python('-c', _COMPILE_SCRIPT)}")
    columns = ("reference", "current", "ratio", "ratio of medians", f"at most {MAX_TIME_RATIO}")
    print_header("Best seconds", "scenario", "", *columns)
    missed_names = []
    for name in scenario_names:
        scenario = SCENARIOS[name]
        reference_times, times = measure_interleaved(
            scenario.measure, installations, round_count or scenario.round_count
        )
        ratio = min(times) / min(reference_times)
        median_ratio = statistics.median(times) / statistics.median(reference_times)
        is_met = ratio <= MAX_TIME_RATIO
        cells = (min(reference_times), min(times), f"{ratio:.3f}", f"{median_ratio:.3f}")
        print_row(name, scenario.description, *cells, format_verdict(is_met))
        if not is_met:
            missed_names.append(name)
    return missed_names


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python executable that has the reference version")
    parser.add_argument(
        "scenarios",
        nargs="*",
        choices=SCENARIOS,
        metavar="scenario",
        help="any of %(choices)s; by default, all",
    )
    parser.add_argument("--rounds", type=int, help="the number of timed runs of each version")
    arguments = parser.parse_intermixed_args()
    if not shutil.which(arguments.python):
        parser.error(f"{arguments.python} is not an executable")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error(f"--rounds must be at least 1, got {arguments.rounds}")
    return arguments


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as directory:
        installations = create_installations(arguments.python, Path(directory))
        scenario_names = arguments.scenarios or SCENARIOS
        missed_names = compare_installations(installations, scenario_names, arguments.rounds)
    if missed_names:
        sys.exit(f"Slower than {MAX_TIME_RATIO} times the reference: {' '.join(missed_names)}")


if __name__ == "__main__":
    main()
