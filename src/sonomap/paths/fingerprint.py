"""The size and timestamps that show, without reading a file, whether it has changed."""

import os
import sys

lazy from sonomap.paths.windows import query_change_time

type Fingerprint = tuple[int, int, int]
"""Size in bytes, modification time and status change time, both in nanoseconds."""

_TIMESTAMP_MODULUS = 2**63  # SQLite's integers end in the year 2262, and a timestamp may not


def compute_fingerprint(path: str, status: os.stat_result) -> Fingerprint:
    """Return the fingerprint of the file at ``path``, whose ``os.stat`` result is ``status``.

    The change time reveals renames, and edits that restore the modification time.
    """
    if sys.platform == "win32":
        change_time = query_change_time(path)
        if change_time is not None:
            # Windows counts in units of 100 ns, so adding 1 rules out any legacy fingerprint.
            return _build_fingerprint(status, change_time + 1)
    return compute_legacy_fingerprint(status)


def compute_legacy_fingerprint(status: os.stat_result) -> Fingerprint:
    """Return the fingerprint that release 0.1 stored, which has the creation time on Windows."""
    if sys.platform == "win32":
        return _build_fingerprint(status, status.st_birthtime_ns)
    return _build_fingerprint(status, status.st_ctime_ns)


def _build_fingerprint(status: os.stat_result, change_time: int) -> Fingerprint:
    return (
        status.st_size,
        status.st_mtime_ns % _TIMESTAMP_MODULUS,
        change_time % _TIMESTAMP_MODULUS,
    )
