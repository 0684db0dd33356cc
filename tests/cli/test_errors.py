"""A mistake ends a command with one sentence, in the command line's own terms."""

import os

import pytest

import sonomap
from sonomap.cli.wording import CommandLineWording
from sonomap.errors import Operation, Parameter
from tests.support import run_expecting_error


@pytest.fixture(scope="module")
def project_directory(library, tmp_path_factory):
    return sonomap.build(library, tmp_path_factory.mktemp("project")).path


@pytest.mark.parametrize(
    ("command", "expected_text"),
    [
        ("build nowhere", "does not exist"),
        ("open . --no-browser", "no audio file"),
        ("status .", "sonomap build"),
        ("build {library} --features mfcc", "choose from timbre"),
        ("build {library} --method umap", "choose from tsne"),
        ("build {library} --slice soon", "'onsets'"),
        ("build {library} --hop 1", "--slice"),
        ("build {library} --method lda", "--labels"),
        ("build {library} --columns a", "--columns does not apply"),
        ("build {library} --weight rhythm", "--weight must be written as rhythm=2"),
        ("build {library} --device cuda", "no CUDA"),
        ("export {project} -o map.xyz", ".csv"),
        ("export {project} -o map.csv --map other", "timbre-tsne"),
        ("export {project} -o /dev/null/map.csv", "Check the path"),
        ("label propagate {project}", "label at least"),
    ],
)
def test_error_names_its_cause(command, expected_text, library, project_directory, tmp_path):
    empty_directory = tmp_path / "empty"
    empty_directory.mkdir()
    arguments = command.format(library=library, project=project_directory).split()
    environment = os.environ | {"SONOMAP_HOME": str(tmp_path / "home"), "CUDA_VISIBLE_DEVICES": ""}
    assert expected_text in run_expecting_error(*arguments, cwd=empty_directory, env=environment)


def test_failed_export_names_the_requested_path(project_directory):
    error = run_expecting_error("export", project_directory, "-o", "/proc/map.csv")
    assert error.startswith("/proc/map.csv: ")


@pytest.mark.parametrize(
    ("parameter", "expected"),
    [
        (Parameter("decimal"), "--decimal"),
        (Parameter("id_column"), "--id"),
        (Parameter("n"), "-n"),
        (Parameter("n_neighbors"), "--neighbors"),
        (Parameter("force", True), "--force"),
        (Parameter("audio", False), "--no-audio"),
        (Parameter("supervised", False), "--unsupervised"),
        (Parameter("slice", 2.0), "--slice 2"),
        (Parameter("weights", {"rhythm": 2.0}), "--weight rhythm=2"),
        (Parameter("drop", ["a", "b"]), "--drop a,b"),
        (Parameter("labels", "my; file"), "--labels 'my; file'"),
        (Parameter("learning_rate"), "`learning_rate`"),
    ],
)
def test_parameter_is_worded_as_its_flag(parameter, expected):
    assert CommandLineWording().format_parameter(parameter) == expected


@pytest.mark.parametrize(
    ("name", "expected"), [("status", "`sonomap status`"), ("undo", "`sonomap label undo`")]
)
def test_operation_is_worded_as_its_command(name, expected):
    assert CommandLineWording().format_operation(Operation(name)) == expected
