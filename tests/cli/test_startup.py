"""Quick commands import no library that they do not need."""

import pytest

import sonomap
from tests.support import run_python

KICK = "drums/kick 01.wav"
HEAVY_MODULES = {"numba", "scipy", "sklearn", "torch", "matplotlib", "pyarrow", "av", "fastapi"}


@pytest.fixture(scope="module")
def project_directory(library, tmp_path_factory):
    project = sonomap.build(library, tmp_path_factory.mktemp("project"))
    project.playlist_walk(KICK)  # stores the graph
    return project.path


def list_imported_modules(*arguments):
    log = run_python("-X", "importtime", "-m", "sonomap", *arguments).stderr
    return {line.split("|")[-1].strip() for line in log.splitlines()}


def test_help_imports_no_numpy():
    assert not list_imported_modules("--help") & {"numpy", *HEAVY_MODULES}


def test_status_imports_no_numpy(project_directory):
    assert not list_imported_modules("status", project_directory) & {"numpy", *HEAVY_MODULES}


@pytest.mark.parametrize(
    ("command", "items"), [("build", []), ("similar", [KICK]), ("playlist walk", [KICK])]
)
def test_query_imports_no_heavy_module(command, items, project_directory):
    assert not list_imported_modules(*command.split(), project_directory, *items) & HEAVY_MODULES


def test_command_imports_no_other_command(project_directory):
    modules = list_imported_modules("status", project_directory)
    command_modules = {name for name in modules if name.startswith("sonomap.cli.commands.")}
    assert command_modules == {"sonomap.cli.commands.status"}
