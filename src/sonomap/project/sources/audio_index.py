"""Keeping the table of files in step with the disk.

A file with known bytes gets its old record back, whatever its name. Any other gets a new record;
``audio_versions`` decides after the analysis whether it is a new version of a missing file.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sonomap.audio.io.scan import ScanResult, scan_directory
from sonomap.audio.pipeline.analysis import compute_file_digest
from sonomap.audio.pipeline.items import format_item_name
from sonomap.paths.fingerprint import Fingerprint
from sonomap.runtime.progress import log_message, track_progress
from sonomap.runtime.threads import map_threads
from sonomap.storage import files, settings
from sonomap.storage.connection import Connection
from sonomap.storage.files import FileRecord, FileState
from sonomap.storage.sources import AudioRoot, load_audio_roots
from sonomap.storage.store import Store
from sonomap.text import format_count

# Among files with the same bytes, prefer the one at the same path, then with the same name.
_TIE_BREAKERS: tuple[Callable[[int, str], Hashable], ...] = (
    lambda root_id, name: (root_id, name),
    lambda _root_id, name: posixpath.basename(name),
    lambda _root_id, _name: None,
)


class _ChangedFile(NamedTuple):
    """A file on disk whose path and fingerprint match no record."""

    root: AudioRoot
    name: str
    fingerprint: Fingerprint


@dataclass
class _Changes:
    files: list[_ChangedFile] = field(default_factory=list)
    states: dict[int, str] = field(default_factory=dict)
    upgraded_change_times: dict[int, int] = field(default_factory=dict)


def update_index(store: Store, exclude: Sequence[str]) -> None:
    with store.begin_read() as connection:
        roots = load_audio_roots(connection)
        old_problems = settings.SCAN_PROBLEMS.load(connection)
    root_paths = {root.name: root.path for root in roots}
    changes = _Changes()
    problems = []
    for root in roots:
        with track_progress(f"Scanning {root.name}"):
            scan = scan_directory(root.path, exclude, root.file_names)
        with store.begin_read() as connection:
            _compare_scan(connection, root, scan, changes)
        problems += [
            [format_item_name(root_paths, root.name, name), reason]
            for name, reason in sorted(scan.skip_reasons.items())
        ]
    if changes.upgraded_change_times:
        with store.begin_write() as connection:
            files.set_change_times(connection, changes.upgraded_change_times)
    if changes.files or changes.states or problems != old_problems:
        _save_changes(store, changes, problems)


def _compare_scan(
    connection: Connection, root: AudioRoot, scan: ScanResult, changes: _Changes
) -> None:
    unreachable_prefixes = tuple(scan.unreachable_prefixes)
    present, offline, missing = FileState
    offline_count = 0
    for file_id, name, old_state, fingerprint in files.iterate_fingerprints(connection, root.id):
        if scan.files.get(name) == fingerprint:
            del scan.files[name]
            state = present
        elif scan.legacy_fingerprints.get(name) == fingerprint:
            changes.upgraded_change_times[file_id] = scan.files.pop(name)[2]
            state = present
        elif name in scan.placeholders:
            scan.skip_reasons.pop(name, None)  # it stays on the map, so it is not skipped
            state = offline
        else:
            state = offline if (name + "/").startswith(unreachable_prefixes) else missing
        offline_count += state is offline
        if state != old_state:
            changes.states[file_id] = state
    changes.files += [_ChangedFile(root, *entry) for entry in sorted(scan.files.items())]
    if offline_count:
        log_message(
            f"{format_count(offline_count, 'file')} of {root.path} cannot be reached, and stay on "
            "the map as offline."
        )


def _save_changes(store: Store, changes: _Changes, problems: list[list[str]]) -> None:
    missing_files = []
    if changes.files:
        leaving_ids = [key for key, state in changes.states.items() if state == FileState.MISSING]
        with store.begin_read() as connection:
            missing_files = files.load_missing_files(connection)
            missing_files += files.load_files(connection, leaving_ids)
    known_ids = _match_by_digest(changes.files, missing_files)
    may_have_predecessors = len(known_ids) < len(missing_files)
    with store.begin_write() as connection:
        revision = settings.ITEM_REVISION.increment(connection)
        files.set_states(connection, changes.states, revision)
        files.save_present_files(
            connection,
            (
                (
                    known_ids.get(index),
                    file.root.id,
                    file.name,
                    file.fingerprint,
                    revision if may_have_predecessors and index not in known_ids else 0,
                )
                for index, file in enumerate(changes.files)
            ),
        )
        settings.SCAN_PROBLEMS.save(connection, problems)


def _match_by_digest(
    changed_files: Sequence[_ChangedFile], missing_files: Sequence[FileRecord]
) -> dict[int, int]:
    """Return the record id of each changed file, by index, that has a missing file's bytes."""
    # Only a file with the size of a missing one is read.
    sizes = {file.fingerprint[0] for file in missing_files if file.digest}
    indices = [index for index, file in enumerate(changed_files) if file.fingerprint[0] in sizes]
    with track_progress("Following moves", len(indices), "files") as advance:

        def compute_digest(index: int) -> bytes:
            advance(1)
            file = changed_files[index]
            try:
                return compute_file_digest(os.path.join(file.root.path, file.name))
            except OSError:
                return b""

        digests = dict(zip(indices, map_threads(compute_digest, indices), strict=True))

    record_ids: dict[int, int] = {}
    for get_key in _TIE_BREAKERS:
        claimed_ids = set(record_ids.values())
        available_ids = defaultdict(list)
        for record in missing_files:
            if record.id not in claimed_ids:
                available_ids[record.digest, get_key(record.root_id, record.name)].append(record.id)
        for index, digest in digests.items():
            file = changed_files[index]
            candidates = available_ids.get((digest, get_key(file.root.id, file.name)))
            if candidates and index not in record_ids:
                record_ids[index] = candidates.pop()
    return record_ids
