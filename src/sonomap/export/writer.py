"""The overwrite rule, which applies to every output path that the user chooses.

An existing file is replaced only if sonomap wrote it and it is unchanged since, or with ``force``.
A source file is never replaced.
"""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sonomap.errors import Parameter, UsageError
from sonomap.export.records import OutputRecords
from sonomap.paths import AnyPath, resolve_path, write_atomically


class ExistingFileError(UsageError):
    """``paths`` can be replaced only with ``force``."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths
        other_paths = f", as do {len(paths) - 1:,} more" if len(paths) > 1 else ""
        self.cause = (
            f"{paths[0]} exists already and is not an unchanged sonomap output{other_paths}"
        )
        super().__init__(t"{self.cause}: choose another path, or give {Parameter('force', True)}.")


@dataclass(frozen=True)
class OutputWriter:
    """Write files atomically. With the defaults, for temporary files, nothing is recorded.

    ``reject_sources`` raises ``SonomapError`` if any of the existing files given to it is a source.
    """

    records: OutputRecords | None = None
    reject_sources: Callable[[Sequence[Path]], None] | None = None
    force: bool = False

    def check_paths(self, paths: Sequence[AnyPath]) -> list[Path]:
        """Return ``paths`` with symlinks resolved. Raise unless all of them may be written."""
        output_paths = [Path(resolve_path(path)) for path in paths]
        existing_paths = list(filter(os.path.exists, output_paths))
        for path in existing_paths:
            if not path.is_file():
                kind = "a directory" if path.is_dir() else "not a regular file"
                raise UsageError(f"{path} is {kind}: give the name of a file.")
        if existing_paths and self.reject_sources:
            self.reject_sources(existing_paths)
        if not self.force:
            foreign_paths = [path for path in existing_paths if not self._is_own_output(path)]
            if foreign_paths:
                raise ExistingFileError(foreign_paths)
        return output_paths

    @contextmanager
    def write_file(self, path: AnyPath) -> Iterator[Path]:
        """Check ``path``, and yield a temporary path that replaces it when the block ends."""
        with self.write_files([path]) as (temporary_path,):
            yield temporary_path

    @contextmanager
    def write_files(self, paths: Sequence[AnyPath]) -> Iterator[list[Path]]:
        """Write several files together. If the block raises, no file or new directory remains."""
        output_paths = self.check_paths(paths)
        initial_states = list(map(_get_file_state, output_paths))
        with _remove_new_directories_on_error(output_paths), ExitStack() as stack:
            temporary_paths = [stack.enter_context(write_atomically(path)) for path in output_paths]
            for temporary_path, state in zip(temporary_paths, initial_states, strict=True):
                if state is not None:
                    temporary_path.touch(0o600)  # the file that it replaces may be private
            yield temporary_paths
            if list(map(_get_file_state, output_paths)) != initial_states:
                self.check_paths(output_paths)  # another program wrote during the block
            for path, temporary_path in zip(output_paths, temporary_paths, strict=True):
                _copy_permissions(path, temporary_path)
        if self.records:
            for path in output_paths:
                self.records.save(path)

    def _is_own_output(self, path: Path) -> bool:
        return self.records is not None and self.records.find_write_time(path) is not None


def get_output_suffix(path: AnyPath, supported_suffixes: Sequence[str]) -> str:
    """Return the suffix of ``path`` in lower case, which must be in ``supported_suffixes``."""
    suffix = Path(path).suffix.lower()
    if suffix not in supported_suffixes:
        raise UsageError(
            f"{path} has a suffix that is not known: use {', '.join(supported_suffixes)}."
        )
    return suffix


def _get_file_state(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _copy_permissions(old_path: Path, new_path: Path) -> None:
    # There may be no old file, and FAT and some network shares refuse both changes.
    with suppress(OSError):
        status = old_path.stat()
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(new_path, -1, status.st_gid)
        new_path.chmod(stat.S_IMODE(status.st_mode))


@contextmanager
def _remove_new_directories_on_error(paths: Sequence[Path]) -> Iterator[None]:
    ancestors = {ancestor for path in paths for ancestor in path.parents}
    new_directories = [ancestor for ancestor in ancestors if not os.path.exists(ancestor)]
    try:
        yield
    except BaseException:
        for directory in sorted(new_directories, reverse=True):  # children first
            with suppress(OSError):
                directory.rmdir()
        raise
