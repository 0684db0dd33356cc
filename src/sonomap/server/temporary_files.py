"""Temporary files for converted audio, uploads and downloads, as a least-recently-used cache."""

import tempfile
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

_MAX_BYTES = 1 << 30
_MIN_FILE_COUNT = 8  # these stay whatever their size, because a response may be reading them


class _Entry(NamedTuple):
    path: Path
    size: int


class TemporaryFiles:
    def __init__(self) -> None:
        self._directory = tempfile.TemporaryDirectory(prefix="sonomap-", ignore_cleanup_errors=True)
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._file_numbers = count()
        self._total_bytes = 0
        self._lock = threading.Lock()

    def create_path(self, suffix: str = "") -> Path:
        """Return an unused path, which is never evicted."""
        return Path(self._directory.name, f"{next(self._file_numbers)}{suffix}")

    def write_file(self, suffix: str, write: Callable[[Path], object]) -> Path:
        """Return a new file that ``write`` has filled. It is evicted as a cached file is."""
        return self.get_or_write(object(), suffix, write)

    def get_or_write(self, key: Hashable, suffix: str, write: Callable[[Path], object]) -> Path:
        """Return the file for ``key``, calling ``write`` with a new path if there is none."""
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key].path
        path = self.create_path(suffix)
        write(path)
        entry = _Entry(path, path.stat().st_size)
        with self._lock:
            # Another thread may have written a file for the same key meanwhile.
            self._entries[path if key in self._entries else key] = entry
            self._total_bytes += entry.size
            self._evict_oldest()
        return path

    def close(self) -> None:
        self._directory.cleanup()

    def _evict_oldest(self) -> None:
        while self._total_bytes > _MAX_BYTES and len(self._entries) > _MIN_FILE_COUNT:
            _, entry = self._entries.popitem(last=False)
            self._total_bytes -= entry.size
            with suppress(OSError):  # Windows cannot delete a file that is being read
                entry.path.unlink()
