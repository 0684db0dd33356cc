"""Paths that differ only in case or Unicode normalization form.

By default, macOS resolves all such spellings to one file, and ``realpath`` returns whichever it
was given. It depends on the volume and not on the platform, so the file system is asked.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from sonomap.text import fold_case


def is_same_path(first: str, second: str) -> bool:
    """Return whether two absolute paths are equal, or are spellings of one existing path."""
    if first == second:
        return True
    # Inodes alone would also equate hard links, and all files on a share that reports inode 0.
    if fold_case(first) != fold_case(second):
        return False
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False


class PathSpellings:
    """A set of absolute paths in which any spelling finds the stored one."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._by_folded_path: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_folded_path[fold_case(path)].append(path)

    def find_spelling(self, path: str) -> str | None:
        """Return the stored spelling of ``path``, preferring an exact match, or None."""
        candidates = self._by_folded_path.get(fold_case(path), [])
        if path in candidates:
            return path
        return next((other for other in candidates if is_same_path(path, other)), None)

    def intern_path(self, path: str) -> str:
        """Return the stored spelling of ``path``, storing ``path`` if there is none."""
        if spelling := self.find_spelling(path):
            return spelling
        self._by_folded_path[fold_case(path)].append(path)
        return path


def respell_prefix(path: Path, reference: Path) -> Path:
    """Return ``path`` with the ancestor that it shares with ``reference`` spelled as there.

    Lexical operations such as ``relative_to`` then agree with the file system.
    """
    for ancestor in (path, *path.parents):
        depth = len(ancestor.parts)
        reference_ancestor = Path(*reference.parts[:depth])
        if is_same_path(str(ancestor), str(reference_ancestor)):
            return reference_ancestor.joinpath(*path.parts[depth:])
    return path
