"""Connect the overwrite rule to the projects on this machine, whose sources it protects."""

import os
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from sonomap.errors import SonomapError, UsageError
from sonomap.export.records import OutputRecords
from sonomap.export.writer import OutputWriter
from sonomap.paths.spelling import respell_prefix
from sonomap.project.locate import get_home_directory, load_known_projects
from sonomap.storage.sources import TableSourceRecord
from sonomap.storage.store import DATABASE_NAME, Store
lazy from sonomap.audio.io.scan import has_audio_suffix
lazy from sonomap.storage.source_files import load_source_files
lazy from sonomap.tables.idx_paths import find_label_file
lazy from sonomap.tables.options import ECHONEST_SUFFIX, list_table_files

_DATABASE_FILE = re.compile(r"sonomap(\.format\d+)?\.db(-journal)?", re.IGNORECASE)
_NON_AUDIO_FILE = re.compile(r"\.(csv|parquet|npz|png|svg|gif|html|json|zip|m3u8?)$", re.IGNORECASE)


def create_output_writer(store: Store | None, *, force: bool = False) -> OutputWriter:
    """Return a writer that protects the sources of ``store`` and of every known project."""
    records = OutputRecords(get_home_directory() / "outputs")
    return OutputWriter(records, partial(_reject_sources, store, records), force)


def _reject_sources(store: Store | None, records: OutputRecords, paths: Sequence[Path]) -> None:
    def build_error(path: Path, description: str) -> UsageError:
        return UsageError(f"{path} is {description}, and is never replaced: choose another path.")

    for path in paths:
        if _DATABASE_FILE.fullmatch(path.name):
            raise build_error(path, "a project's database")
    if store and (source_path := next(_iterate_sources(store.directory, records, paths), None)):
        raise build_error(source_path, "one of the project's sources")
    for directory in load_known_projects():
        if store and directory == store.directory:
            continue
        source_path = None
        with suppress(OSError, SonomapError):  # a damaged project must not block every export
            source_path = next(_iterate_sources(directory, records, paths), None)
        if source_path:
            raise build_error(source_path, f"one of the sources of the project in {directory}")


def _iterate_sources(
    project_directory: Path, records: OutputRecords, paths: Sequence[Path]
) -> Iterator[Path]:
    """Yield those of ``paths``, which exist, that the project reads under any name."""
    paths_by_identity = {_get_file_identity(path): path for path in paths}
    sizes = {path.stat().st_size for path in paths}
    # A table can name a million recordings, and each costs a stat call.
    may_be_audio = any(
        not _NON_AUDIO_FILE.search(path.name) or path.stat().st_nlink > 1 for path in paths
    )
    sources = load_source_files(
        project_directory / DATABASE_NAME, sizes, include_recordings=may_be_audio
    )

    # The next build reads these, even if the last one did not.
    for path in paths:
        if has_audio_suffix(path.name) and _is_inside(path, sources.audio_sources):
            yield path
        if (
            ECHONEST_SUFFIX.search(path.name)
            and sources.table
            and _is_inside(path, sources.table.paths)
        ):
            yield path

    candidates: list[str | Path] = [*project_directory.glob("sonomap*.db"), *sources.paths]
    if sources.table:
        candidates += _list_table_files(sources.table, sizes)
    for candidate in candidates:
        if match := paths_by_identity.get(_get_file_identity(candidate)):
            yield match

    for imported_path, import_time in sources.import_times.items():
        match = paths_by_identity.get(_get_file_identity(imported_path))
        # An output that is newer than the import took the name of a file that the user removed.
        if match and (records.find_write_time(match) or 0) <= import_time:
            yield match


def _list_table_files(table: TableSourceRecord, sizes: set[int]) -> list[str]:
    """Walk a source directory only if one of its files had a size in ``sizes``."""
    paths = list(table.paths)
    if any(fingerprint[0] in sizes for fingerprint in table.fingerprints):
        paths += [file for path in table.paths for file in list_table_files(path)]
    return paths + list(filter(None, map(find_label_file, filter(os.path.isfile, paths))))


def _is_inside(path: Path, sources: Sequence[str]) -> bool:
    return any(respell_prefix(path, Path(source)).is_relative_to(source) for source in sources)


def _get_file_identity(path: str | Path) -> Hashable:
    """Return a key that is equal for all hard links, symlinks and spellings of one file."""
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return None
    # Some network shares report inode 0 for every file.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
