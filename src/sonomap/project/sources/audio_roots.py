"""Adding, relocating and forgetting the directories that a project scans."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from sonomap.audio.io.scan import group_sources
from sonomap.audio.pipeline.analysis import compute_file_digest
from sonomap.audio.pipeline.items import assign_source_names
from sonomap.errors import UsageError
from sonomap.paths import is_unreachable, resolve_existing_paths, resolve_path
from sonomap.paths.fingerprint import compute_fingerprint, compute_legacy_fingerprint
from sonomap.paths.placeholders import has_placeholder_flags
from sonomap.paths.spelling import PathSpellings
from sonomap.project.sources.protocol import Relation
from sonomap.runtime.progress import log_message
from sonomap.storage import files, settings, sources
from sonomap.storage.connection import Connection
from sonomap.storage.files import FileRecord
from sonomap.storage.sources import AudioRoot
from sonomap.text import normalize_text

_SAMPLE_SIZE = 16


class MovedRoot(NamedTuple):
    root: AudioRoot
    relation: Relation


def add_audio_roots(connection: Connection, paths: Sequence[str]) -> None:
    roots = {root.path: root for root in sources.load_audio_roots(connection)}
    spellings = PathSpellings(roots)
    known_paths = {path for root in roots.values() for path in root.given_paths}
    new_paths = [path for path in paths if path not in known_paths]
    for path, file_names in group_sources(new_paths).items():
        if root := roots.get(spellings.find_spelling(path) or path):
            merged_names = None
            if file_names is not None and root.file_names is not None:
                merged_names = sorted({*root.file_names, *file_names})
            sources.set_file_names(connection, root, merged_names)
        elif moved_root := find_moved_root(connection, resolve_existing_paths(path)[0], paths):
            root = moved_root.root
            log_message(
                f"Using {path} in place of {root.path}: its sounds keep their places and labels."
            )
            sources.relocate_audio_root(connection, root, path)
        else:
            used_names = [root.name for root in sources.load_audio_roots(connection)]
            (name,) = assign_source_names([path], used_names)
            sources.insert_audio_root(connection, name, path, file_names)
        settings.ITEM_REVISION.increment(connection)


def find_moved_root(
    connection: Connection, path: str, given_paths: Sequence[str] = ()
) -> MovedRoot | None:
    """Return the root whose files are now under ``path``, if it is unreachable or was there before.

    A root in ``given_paths`` is one that the user still expects at its own path.
    """
    for root in sources.load_audio_roots(connection):
        may_have_moved = is_unreachable(root.path) or was_located_at(connection, root, path)
        if root.path in given_paths or not may_have_moved:
            continue
        sample = files.sample_hashed_files(connection, root.id, _SAMPLE_SIZE)
        relations = [_compare_file(file, os.path.join(path, file.name)) for file in sample]
        if 2 * relations.count(Relation.RENAMED) > len(sample):
            return MovedRoot(root, Relation.RENAMED)
        if 2 * relations.count(Relation.UNRELATED) < len(sample):
            return MovedRoot(root, Relation.COPY)
    return None


def was_located_at(connection: Connection, root: AudioRoot, path: str) -> bool:
    return path in sources.load_previous_paths(connection, root)


def _compare_file(file: FileRecord, path: str) -> Relation:
    try:
        status = os.stat(path)
        if status.st_size != file.fingerprint[0] or has_placeholder_flags(status):
            return Relation.UNRELATED
        if compute_file_digest(path) != file.digest:
            return Relation.UNRELATED
    except OSError:
        return Relation.UNRELATED
    # Renaming a directory leaves its files' change times alone, and copying it cannot.
    fingerprints = (compute_fingerprint(path, status), compute_legacy_fingerprint(status))
    return Relation.RENAMED if file.fingerprint in fingerprints else Relation.COPY


def forget_audio_root(connection: Connection, name_or_path: str) -> None:
    """Stop scanning a directory. Its files regain their labels if they return."""
    roots = sources.load_audio_roots(connection)
    path = PathSpellings(root.path for root in roots).find_spelling(resolve_path(name_or_path))
    matches = [root for root in roots if name_or_path == root.name or path == root.path]
    matches += [root for root in roots if normalize_text(root.name) == normalize_text(name_or_path)]
    if not matches or len(roots) == 1:
        names = ", ".join(root.name for root in roots)
        raise UsageError(
            f"{name_or_path} is not one of several sources of this project, which has: {names}."
        )
    sources.forget_audio_root(connection, matches[0])
    settings.ITEM_REVISION.increment(connection)
