import os
import pty
import subprocess
import sys

import pytest

from tests.support import run_python, write_many_files


def test_terminal_shows_a_bar_with_rate_and_remaining_time(tmp_path):
    source = write_many_files(tmp_path / "sounds", 600)
    arguments = ["build", source, "--project", tmp_path / "project", "--jobs", "1"]
    controller, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "sonomap", *arguments],
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "120"},
    ):
        output = b""
        while b"on the map" not in output:
            output += os.read(controller, 4096)
    os.close(controller)
    os.close(terminal)
    for expected_text in (b"Analysing", b"/600 files", b"/s", b" left"):
        assert expected_text in output


@pytest.mark.parametrize(("flags", "is_shown"), [([], False), (["-i"], True)])
def test_python_shows_progress_only_at_a_prompt(library, flags, is_shown):
    code = (
        "import sonomap, sonomap.runtime.console as console; console._LOG_INTERVAL_SECONDS = 0; "
        f"sonomap.extract({str(library)!r})"
    )
    assert ("Analysing: " in run_python(*flags, "-c", code, input="").stderr) == is_shown
