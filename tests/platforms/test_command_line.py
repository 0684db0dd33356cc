"""Windows shells strip quotes and leave wildcards unexpanded."""

import gc
import os
import sys

import pytest
import typer.core

from sonomap import cli
from sonomap.cli import wildcards
from sonomap.project import service
from tests.platforms.simulation import Proxy, simulate_platform, write_tones


@pytest.fixture
def run_windows_command(samples, monkeypatch, capsys):
    """Run ``sonomap`` in ``samples``, with the argument handling of Windows."""
    monkeypatch.chdir(samples)
    monkeypatch.setattr(typer.core, "os", Proxy(os, name="nt"))
    monkeypatch.setattr(cli, "gc", Proxy(gc, set_threshold=lambda _: None, freeze=lambda: None))
    simulate_platform(monkeypatch, wildcards, "win32")

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["sonomap", *arguments])
        with pytest.raises(SystemExit) as exit_info:
            cli.main()
        assert not exit_info.value.code
        return service.Project(capsys.readouterr().out.strip())

    return run_command


def test_exclusion_pattern_is_not_expanded(samples, run_windows_command):
    write_tones(samples, "a.old.wav", "loops/b.old.wav")
    project = run_windows_command("build", ".", "--exclude", "*.old.wav")
    assert project.map().ids == ["Kick.wav", "loops/beat.wav", "snare.wav"]


def test_dollar_sign_is_not_expanded(samples, run_windows_command, monkeypatch):
    monkeypatch.setenv("AP", "expanded")
    write_tones(samples / "A$AP", "vocal.wav")
    assert run_windows_command("build", "A$AP").map().ids == ["vocal.wav"]


def test_source_wildcard_is_expanded(run_windows_command):
    assert run_windows_command("build", "*.wav").map().ids == ["Kick.wav", "snare.wav"]


def test_brackets_in_source_are_literal(samples, run_windows_command):
    write_tones(samples, "kit [1]/literal.wav", "kit 1/pattern.wav")
    assert run_windows_command("build", "kit [1]").map().ids == ["literal.wav"]
