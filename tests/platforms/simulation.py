"""File system behavior of Windows and macOS, simulated in the test process."""

import builtins
import os
from pathlib import Path
from types import SimpleNamespace

from tests.support import generate_tone, write_audio


def write_tones(directory, *names):
    """Write a distinct tone of the same size to each of ``names``, and return ``directory``."""
    for index, name in enumerate(names):
        write_audio(directory / name, generate_tone(200 + 130 * index, 0.2))
    return directory


def simulate_platform(monkeypatch, module, platform):
    """Change ``sys.platform`` for ``module`` alone, since libraries would break on it."""
    monkeypatch.setattr(module, "sys", SimpleNamespace(platform=platform))


class Proxy:
    """``target``, with some attributes replaced."""

    def __init__(self, target, **attributes):
        self._target = target
        vars(self).update(attributes)

    def __getattr__(self, name):
        return getattr(self._target, name)


class DirectoryListing:
    """The iterator and context manager that ``os.scandir`` returns."""

    def __init__(self, entries):
        self._entries = iter(entries)

    def __iter__(self):
        return self

    def __next__(self):
        return next(self._entries)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass


class SimulatedFileSystem:
    """Overrides what ``os`` reports under ``root``, and records which paths are read."""

    def __init__(self, monkeypatch, root):
        self.stat_fields = {}
        self.read_paths = set()
        self._aliases = set()
        self._root = root
        self._monkeypatch = monkeypatch
        self._real_stat = os.stat
        self._real_scandir = os.scandir
        self._real_open = builtins.open
        monkeypatch.setattr(os, "stat", self._stat_path)
        monkeypatch.setattr(os, "scandir", self._scan_directory)
        monkeypatch.setattr(builtins, "open", self._open_file)

    def add_spelling(self, path, name):
        """Make ``name`` resolve to ``path`` as on macOS: unlisted, and kept by ``realpath``."""
        alias = path.with_name(name)
        if not alias.exists():  # the host's own disk may be case-insensitive
            alias.symlink_to(path)
            self._aliases.add(alias)
            self._monkeypatch.setattr(os.path, "realpath", lambda path, **_: os.path.abspath(path))
        return alias

    def _is_simulated(self, path):
        return isinstance(path, str | Path) and Path(path).is_relative_to(self._root)

    def _stat_path(self, path, **options):
        status = self._real_stat(path, **options)
        fields = self._is_simulated(path) and self.stat_fields.get(Path(path))
        return Proxy(status, **fields) if fields else status

    def _scan_directory(self, path="."):
        if not self._is_simulated(path):
            return self._real_scandir(path)
        self.read_paths.add(Path(path))
        return DirectoryListing(
            [
                Proxy(entry, stat=lambda path=entry.path, **options: os.stat(path, **options))
                for entry in self._real_scandir(path)
                if Path(entry.path) not in self._aliases
            ]
        )

    def _open_file(self, path, *arguments, **options):
        if self._is_simulated(path):
            self.read_paths.add(Path(path))
        return self._real_open(path, *arguments, **options)
