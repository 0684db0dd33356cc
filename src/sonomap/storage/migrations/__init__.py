"""Migrations between formats. Each is frozen: it names tables and keys by their literal text."""

from sonomap.storage.connection import Connection, get_format_version
from sonomap.storage.migrations import format2
from sonomap.storage.schema import FORMAT_VERSION

_MIGRATIONS = {2: format2.migrate}


def migrate(connection: Connection) -> None:
    """Bring a database to the current format, inside the caller's transaction."""
    for version in range(get_format_version(connection) + 1, FORMAT_VERSION + 1):
        _MIGRATIONS[version](connection)
        connection.execute(f"PRAGMA user_version = {version}")
