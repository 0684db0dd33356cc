"""The scalar state of a project: JSON values in the table ``facts``."""

import json
import os
from dataclasses import dataclass
from typing import Any

from sonomap.storage.connection import Connection


@dataclass(frozen=True)
class Setting[T]:
    key: str
    default: T

    def load(self, connection: Connection) -> T:
        row = connection.execute("SELECT value FROM facts WHERE name = ?", [self.key]).fetchone()
        return json.loads(row[0]) if row else self.default

    def save(self, connection: Connection, value: T) -> None:
        connection.execute("REPLACE INTO facts VALUES (?, ?)", [self.key, json.dumps(value)])

    def delete(self, connection: Connection) -> None:
        connection.execute("DELETE FROM facts WHERE name = ?", [self.key])


def load_settings(connection: Connection, *settings: Setting[Any]) -> list[Any]:
    """Load several ``settings`` in one query."""
    placeholders = ", ".join("?" * len(settings))
    query = f"SELECT name, value FROM facts WHERE name IN ({placeholders})"
    values = dict(connection.execute(query, [setting.key for setting in settings]))
    return [
        json.loads(values[setting.key]) if setting.key in values else setting.default
        for setting in settings
    ]


class Counter(Setting[int]):
    """Counts the changes to one kind of state, so that a reader knows when to load it again."""

    def increment(self, connection: Connection) -> int:
        value = self.load(connection) + 1
        self.save(connection, value)
        return value


type JsonObject = dict[str, Any]

PROJECT_UID = Setting("uid", "")
"""Tells a project from one that was later built in the same directory."""
ITEM_REVISION = Counter("revision", 0)
MAP_REVISION = Counter("maps", 0)
LABEL_REVISION = Counter("marks", 0)
LIST_REVISION = Counter("lists", 0)
CURRENT_MAP = Setting[str | None]("map", None)
CURRENT_SPACE = Setting("space", "")
EXCLUDE_PATTERNS = Setting[list[str]]("exclude", [])
LAST_ANALYZED_COUNT = Setting("analysed_last_run", 0)
SCAN_PROBLEMS = Setting[list[list[str]]]("problems", [])
"""[item, reason] for each entry that a scan, or the reading of a table, skipped."""


def assign_project_uid(connection: Connection) -> None:
    PROJECT_UID.save(connection, os.urandom(16).hex())
