"""Choosing the project of a build that names none.

A source continues in the project that holds its labels. It never takes over the project of
another source, whose drive may only be unplugged.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from sonomap.dataset import Dataset
from sonomap.errors import Parameter, SonomapError, UsageError
from sonomap.hashing import hash_rows
from sonomap.paths import is_unreachable
from sonomap.project import locate
from sonomap.project.sources import detect_source
from sonomap.project.sources.audio_roots import find_moved_root, was_located_at
from sonomap.project.sources.inputs import BuildInputs
from sonomap.project.sources.protocol import Relation
from sonomap.runtime.progress import log_message
from sonomap.storage.item_refs import load_referenced_uids
from sonomap.storage.sources import load_audio_roots, load_table_source
from sonomap.storage.store import Store
from sonomap.storage.tables import load_table
lazy from sonomap.tables.matching.matcher import have_same_rows


def select_for_paths(inputs: BuildInputs) -> Path:
    paths = inputs.paths
    directory = locate.get_default_directory(paths)
    if locate.is_project(directory) and not _has_moved_away(directory, paths):
        return directory
    if directory_in_use := _find_project_in_use(paths):
        return directory_in_use

    new_directory = next(
        path for path in locate.iterate_default_directories(paths) if not locate.is_project(path)
    )
    if not all(map(os.path.exists, paths)):
        return new_directory
    for directory, known_paths in locate.load_known_projects().items():
        relation = Relation.UNRELATED
        if any(map(is_unreachable, known_paths)):
            # An unrelated project that cannot be read must not fail this build.
            with suppress(OSError, SonomapError), Store(directory).begin_read() as connection:
                relation = detect_source(inputs).compare_paths(connection, paths)
        if relation is Relation.RENAMED:
            return directory
        if relation is Relation.COPY:
            log_message(
                f"{', '.join(paths)} is a copy of a source that cannot be reached. Starting from "
                f"a copy of its project, {directory}, which stays as it is."
            )
            return Store(directory).copy_to(new_directory).directory
    return new_directory


def _find_project_in_use(paths: Sequence[str]) -> Path | None:
    """Return the project that some of ``paths`` were last built into."""
    linked_directories = dict.fromkeys(map(locate.find_linked_project, paths))
    directories = [
        directory
        for directory in linked_directories
        if directory is not None and not _has_moved_away(directory, paths)
    ]
    if len(directories) > 1:
        directories = list(filter(_has_user_work, directories)) or directories[:1]
    if len(directories) > 1:
        raise UsageError(
            t"These sources have labels or lists in {len(directories)} projects "
            t"({', '.join(map(str, directories))}): choose one, or a new folder, with "
            t"{Parameter('project')}."
        )
    if directories and directories[0] != locate.get_default_directory(paths):
        log_message(
            t"Continuing in the project {directories[0]}. For a separate one, give "
            t"{Parameter('project')}."
        )
    return directories[0] if directories else None


def _has_moved_away(directory: Path, paths: Sequence[str]) -> bool:
    """Return whether the project's source has left one of ``paths``, and other files are there."""
    store = Store(directory)
    store.create()  # in case its first build was stopped
    with store.begin_read() as connection:
        roots = load_audio_roots(connection)
        return any(
            was_located_at(connection, root, path)
            and os.path.exists(path)
            and find_moved_root(connection, path) is None
            for root in roots
            for path in paths
        )


def _has_user_work(directory: Path) -> bool:
    with Store(directory).begin_read() as connection:
        return bool(load_referenced_uids(connection))


def select_for_data(dataset: Dataset) -> Path:
    """Return the project of the data in memory that has these very rows, or else a new one."""
    name = f"data-{int(np.sum(hash_rows(dataset.matrix))):x}"
    # Format 1 did not record which cells were empty.
    dataset = replace(dataset.with_id_column(), filled_cells=None)
    other_directories = []
    for directory in locate.iterate_default_directories([name]):
        if not locate.is_project(directory):
            break
        store = Store(directory)
        store.create()  # in case its first build was stopped
        with store.begin_read() as connection:
            if load_table_source(connection) is None:
                return directory
            if have_same_rows(replace(load_table(connection).dataset, filled_cells=None), dataset):
                return directory
        other_directories.append(directory)
    if labeled_directories := list(filter(_has_user_work, other_directories)):
        log_message(
            t"Starting a new project. {labeled_directories[-1]} has the same vectors with other "
            t"metadata: to continue with its labels and lists, pass it as {Parameter('project')}."
        )
    return directory
