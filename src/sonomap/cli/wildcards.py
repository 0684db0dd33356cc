"""Wildcards in source paths, which Windows shells leave to the program."""

import glob
import os
import sys
from collections.abc import Sequence
from pathlib import Path


def expand_wildcards(sources: Sequence[Path]) -> list[Path]:
    """On Windows, replace each of ``sources`` that contains ``*`` or ``?`` with its matches."""
    if sys.platform != "win32":
        return list(sources)
    return [match for source in sources for match in _find_matches(source) or [source]]


def _find_matches(source: Path) -> list[Path]:
    # Unlike * and ?, brackets are legal in Windows file names, and so are literal.
    pattern = os.path.expanduser(source).replace("[", "[[]")
    return [Path(match) for match in sorted(glob.glob(pattern, recursive=True))]
