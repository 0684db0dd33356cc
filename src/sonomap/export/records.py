"""The record of the files that sonomap has written: one small file for each output path."""

import hashlib
import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import xxhash

from sonomap.paths import write_atomically
from sonomap.paths.placeholders import is_placeholder


@dataclass(frozen=True)
class OutputRecords:
    directory: Path

    def save(self, path: Path) -> None:
        """Record the content of ``path``. After a failure, replacing it merely needs ``force``."""
        with suppress(OSError):
            record = {
                "size": path.stat().st_size,
                "digest": _compute_digest(path),
                "written_ns": time.time_ns(),
            }
            self.directory.mkdir(0o700, parents=True, exist_ok=True)
            with write_atomically(self._get_record_path(path)) as temporary_path:
                temporary_path.touch(0o600)
                temporary_path.write_text(json.dumps(record), "ascii")

    def find_write_time(self, path: Path) -> int | None:
        """Return when sonomap wrote ``path``, in nanoseconds; None if it differs or is unknown."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(self._get_record_path(path).read_bytes())
            if record["size"] != path.stat().st_size or is_placeholder(str(path)):
                return None
            # Timestamps would miss a quick edit, and would count a restored backup as one.
            if record["digest"] == _compute_digest(path):
                return int(record["written_ns"])
        return None

    def _get_record_path(self, path: Path) -> Path:
        return self.directory / hashlib.sha256(os.fsencode(path)).hexdigest()


def _compute_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
