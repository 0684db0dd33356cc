"""The regression benchmark's command line, with a wrapper script as the reference's Python."""

import os
import shlex
import sys
from pathlib import Path

import pytest

from tests.support import run_python

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the wrapper is a shell script")


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    """Compare with a reference that imports nothing, and that logs its PYTHONPATH."""
    directory = tmp_path_factory.mktemp("reference")
    log_path = directory / "log.txt"
    wrapper_path = directory / "python"
    wrapper_path.write_text(
        f'#!/bin/sh\necho "${{PYTHONPATH-unset}}" | tee -a {shlex.quote(str(log_path))}\n'
    )
    wrapper_path.chmod(0o755)
    arguments = ["-m", "benchmarks.regression", wrapper_path, "help", "--rounds", "1"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    result = run_python(*arguments, check=False, cwd=ROOT, env=environment)
    return result, log_path.read_text().splitlines()


def test_slower_scenario_is_reported_and_fails(comparison):
    result, _ = comparison
    assert result.returncode == 1
    assert result.stderr.endswith("reference: help\n")
    assert result.stdout.endswith("| MISSED |\n")


def test_reference_does_not_inherit_pythonpath(comparison):
    _, python_paths = comparison
    assert set(python_paths) == {"unset"}
