"""The tables of the current format."""

from sonomap.storage import settings
from sonomap.storage.connection import Connection, execute_script

FORMAT_VERSION = 2

_SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, name BLOB UNIQUE, path BLOB, only TEXT,
    previous_paths TEXT DEFAULT '[]');
CREATE TABLE files (
    id INTEGER PRIMARY KEY, source INTEGER, name BLOB, state TEXT,
    size INTEGER, modified INTEGER, changed INTEGER, digest BLOB,
    tags TEXT, revision INTEGER DEFAULT 0);
CREATE INDEX files_by_name ON files (source, name);
CREATE TABLE analyses (
    space TEXT, file INTEGER, problem TEXT, retry INTEGER DEFAULT 0,
    spans BLOB, descriptors BLOB, vectors BLOB);
CREATE UNIQUE INDEX analyses_by_file ON analyses (file, space);
CREATE INDEX analyses_failed ON analyses (space, retry) WHERE problem IS NOT NULL;
CREATE TABLE maps (name TEXT PRIMARY KEY, recipe TEXT, revision INTEGER, frozen INTEGER DEFAULT 0);
CREATE TABLE arrays (
    owner TEXT, name TEXT, part INTEGER, type TEXT, shape TEXT, data BLOB,
    PRIMARY KEY (owner, name, part));
CREATE TABLE annotations (
    origin TEXT, field TEXT, item_uid TEXT, start_ms INTEGER, end_ms INTEGER, value TEXT,
    PRIMARY KEY (origin, field, item_uid, start_ms, end_ms, value)) WITHOUT ROWID;
CREATE TABLE annotation_history (
    step INTEGER, field TEXT, item_uid TEXT, start_ms INTEGER, end_ms INTEGER, value TEXT);
CREATE INDEX annotation_history_by_step ON annotation_history (step);
CREATE TABLE item_lists (kind TEXT, name TEXT, recipe TEXT, PRIMARY KEY (kind, name));
CREATE TABLE list_entries (
    kind TEXT, name TEXT, position INTEGER, item_uid TEXT, start_ms INTEGER, end_ms INTEGER,
    PRIMARY KEY (kind, name, position));
CREATE TABLE retired_rows (item_uid TEXT PRIMARY KEY, name TEXT, excerpt INTEGER);
"""


def create_schema(connection: Connection) -> None:
    execute_script(connection, _SCHEMA)
    settings.assign_project_uid(connection)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
