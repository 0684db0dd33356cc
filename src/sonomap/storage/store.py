"""A project's directory: its database, with transactions and migrations, and its build lock.

The database holds the arrays too, so one transaction covers any change, and a crash or a full
disk leaves the state before it.
"""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from filelock import FileLock, Timeout

from sonomap.errors import InputError, NotFoundError, Operation, UnavailableError, UsageError
from sonomap.paths import write_atomically
from sonomap.runtime.progress import log_message, track_progress
from sonomap.storage import settings, sources
from sonomap.storage.connection import (
    Connection,
    begin_transaction,
    copy_database,
    get_format_version,
)
from sonomap.storage.schema import FORMAT_VERSION, create_schema
lazy from sonomap.storage.migrations import migrate

DATABASE_NAME = "sonomap.db"
_LOCK_NAME = "sonomap.lock"
_LOCK_POLL_SECONDS = 0.2


class Store:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.database_path = directory / DATABASE_NAME
        self._migrated_copy: tempfile.TemporaryDirectory[str] | None = None

    def create(self) -> None:
        """Create the project, readable by its owner alone, unless it exists."""
        self.directory.mkdir(0o700, parents=True, exist_ok=True)
        if not self.database_path.exists():
            self.database_path.touch(0o600)
        with self._begin(self.database_path, write=True) as connection:
            if not get_format_version(connection):  # another build may have come first
                create_schema(connection)

    def copy_to(self, directory: Path) -> Store:
        """Return a new, independent project in ``directory`` with the same contents."""
        directory.mkdir(0o700, parents=True, exist_ok=True)
        copy = Store(directory)
        with write_atomically(copy.database_path) as temporary_path:
            copy_database(self.database_path, temporary_path)
        with copy.begin_write() as connection:
            settings.assign_project_uid(connection)
        return copy

    def load_source_paths(self) -> list[str]:
        """Return the paths of the sources. An old format is read as it is, without migrating."""
        with self._begin(self.database_path, write=False) as connection:
            self._check_format_version(connection)
            return sources.load_source_paths(connection)

    @contextmanager
    def begin_read(self, expected_project_uid: str | None = None) -> Iterator[Connection]:
        """``expected_project_uid`` names the project from which the caller has read before."""
        with self._begin(self.database_path, write=False) as connection:
            if self._check_format_version(connection) == FORMAT_VERSION:
                self._check_project_uid(connection, expected_project_uid)
                yield connection
                return
        with self._begin(self._migrate_for_reading(), write=False) as connection:
            yield connection

    @contextmanager
    def begin_write(self, expected_project_uid: str | None = None) -> Iterator[Connection]:
        """As ``begin_read``. Other writers wait, and readers see the state before the block."""
        with self._begin(self.database_path, write=True) as connection:
            if self._check_format_version(connection) == FORMAT_VERSION:
                self._check_project_uid(connection, expected_project_uid)
                yield connection
                return
        self._migrate()
        with self._begin(self.database_path, write=True) as connection:
            yield connection

    def _check_project_uid(self, connection: Connection, expected_uid: str | None) -> None:
        if expected_uid is not None and expected_uid != settings.PROJECT_UID.load(connection):
            raise UsageError(
                f"The project in {self.directory} has been replaced since it was read, so nothing "
                "was changed: load it again."
            )

    @contextmanager
    def acquire_build_lock(self) -> Iterator[None]:
        """Allow one build at a time. The system frees the lock of a process that is killed."""
        lock = FileLock(self.directory / _LOCK_NAME)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log_message("Another build of this project is running: waiting for it.")
            with track_progress("Waiting") as advance:
                while not lock.is_locked:
                    try:
                        lock.acquire(timeout=_LOCK_POLL_SECONDS)
                    except Timeout:
                        advance(0)
        try:
            yield
        finally:
            lock.release()

    def _migrate(self) -> None:
        """Back the database up, and bring it to the current format in one transaction."""
        with self._begin(self.database_path, write=True) as connection:
            version = self._check_format_version(connection)
            if version == FORMAT_VERSION:  # another process came first
                return
            connection.execute(f"PRAGMA user_version = {version}")  # fails early if read-only
            backup_path = self.directory / f"sonomap.format{version}.db"
            with write_atomically(backup_path) as temporary_path:
                copy_database(self.database_path, temporary_path)
            migrate(connection)
        log_message(
            f"Upgraded the project to format {FORMAT_VERSION}. The old database is {backup_path}."
        )

    def _migrate_for_reading(self) -> Path:
        """Return the migrated database: a temporary copy, if the project cannot be written."""
        if self._migrated_copy is None:
            try:
                self._migrate()
                return self.database_path
            except _WriteError, OSError:
                directory = tempfile.TemporaryDirectory(prefix="sonomap-")
                copy_path = Path(directory.name, DATABASE_NAME)
                copy_database(self.database_path, copy_path)
                with self._begin(copy_path, write=True) as connection:
                    migrate(connection)
                self._migrated_copy = directory
        return Path(self._migrated_copy.name, DATABASE_NAME)

    def _check_format_version(self, connection: Connection) -> int:
        version = get_format_version(connection)
        if version == 0:
            raise NotFoundError(f"The project in {self.directory} is empty: build it again.")
        if version > FORMAT_VERSION:
            raise UnavailableError(
                f"The project in {self.directory} has format {version}, from a newer sonomap "
                f"than this one, which reads format {FORMAT_VERSION}: upgrade sonomap."
            )
        return version

    @contextmanager
    def _begin(self, path: Path, *, write: bool) -> Iterator[Connection]:
        if not path.exists():
            raise NotFoundError(
                t"There is no project in {self.directory}: make one with {Operation('build')}."
            )
        try:
            with begin_transaction(path, write=write) as connection:
                yield connection
        except sqlite3.IntegrityError, sqlite3.ProgrammingError:
            raise
        except sqlite3.OperationalError as error:
            raise _WriteError(
                f"{path} cannot be used ({error}): check that its disk has free space and can be "
                "written to, then try again."
            ) from None
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{path} cannot be used ({error}): restore it from a backup, or build in another "
                "folder."
            ) from None


class _WriteError(UnavailableError):
    """The database is locked, read-only or on a full disk."""
