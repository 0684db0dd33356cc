"""Showing a file in the platform's file manager."""

import os
import subprocess
import sys


def reveal_file(path: str) -> None:
    """Start the file manager at ``path``. Raise ``FileNotFoundError`` if there is none."""
    subprocess.Popen(_build_command(path), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _build_command(path: str) -> str | list[str]:
    if sys.platform == "win32":
        # Explorer splits an unquoted path at commas, and subprocess quotes only for whitespace.
        # No shell is involved, and a Windows path cannot contain a double quote.
        return f'explorer /select,"{path}"'
    if sys.platform == "darwin":
        return ["open", "-R", path]
    return ["xdg-open", os.path.dirname(path)]
