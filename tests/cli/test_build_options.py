import pytest
from typer.main import get_command
from typer.testing import CliRunner

from sonomap.build_options import OPTIONS
from sonomap.cli.app import create_app
from sonomap.cli.commands import open as open_command


@pytest.mark.parametrize("command", ["build", "open"])
def test_command_has_every_build_option(command):
    names = {parameter.name for parameter in get_command(create_app()).commands[command].params}
    assert names >= set(OPTIONS)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", {}),
        ("--slice 2 --hop 0.5", {"slice": 2.0, "hop": 0.5}),
        ("--slice onsets", {"slice": "onsets"}),
        ("--weight a=2,b=0 --weight c=1", {"weights": {"a": 2, "b": 0, "c": 1}}),
        ("--exclude a --exclude b", {"exclude": ["a", "b"]}),
        ("--id 7 --labels 8", {"id_column": "7", "labels": "8"}),
        ("--no-header --unsupervised", {"header": False, "supervised": False}),
        ("--relayout --seed 0", {"relayout": True, "seed": 0}),
    ],
)
def test_arguments_become_typed_options(arguments, expected, monkeypatch):
    received_options = []

    def record_options(_sources, _project, options, **_keywords):
        received_options.append(options)

    monkeypatch.setattr(open_command, "serve_sources", record_options)
    result = CliRunner().invoke(create_app(), ["open", "source", *arguments.split()])
    assert result.exit_code == 0
    assert received_options == [expected]
