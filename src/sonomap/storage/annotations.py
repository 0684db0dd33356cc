"""Text attached to items or time spans, and the undo history of the user's own."""

from collections.abc import Mapping
from enum import StrEnum

from sonomap.storage import settings
from sonomap.storage.connection import Connection
from sonomap.storage.item_refs import ItemRef

LABEL_FIELD = "label"

_TARGET = "(field, item_uid, start_ms, end_ms)"
_LAST_STEP = "FROM annotation_history WHERE step = (SELECT max(step) FROM annotation_history)"


class Origin(StrEnum):
    USER = "user"
    LABEL_FILE = "file"
    LABEL_FILE_COLUMN = "file column"
    """The label file's other columns. The field is the column's name."""
    LABEL_FILE_ROW = "file row"
    """The number by which the label file refers to a table row."""


def load_annotations(
    connection: Connection, origin: Origin, field: str = LABEL_FIELD
) -> dict[ItemRef, str]:
    rows = connection.execute(
        "SELECT item_uid, start_ms, end_ms, value FROM annotations WHERE origin = ? AND field = ?",
        [origin, field],
    )
    return {ItemRef(uid, start_ms, end_ms): value for uid, start_ms, end_ms, value in rows}


def insert_annotations(
    connection: Connection, origin: Origin, values: Mapping[ItemRef, str], field: str = LABEL_FIELD
) -> None:
    connection.executemany(
        "INSERT INTO annotations VALUES (?, ?, ?, ?, ?, ?)",
        ((origin, field, *ref, value) for ref, value in values.items()),
    )


def delete_label_file_annotations(connection: Connection) -> None:
    connection.execute("DELETE FROM annotations WHERE origin != ?", [Origin.USER])


def set_user_annotations(
    connection: Connection, values: Mapping[ItemRef, str], field: str = LABEL_FIELD
) -> None:
    """Replace the user's value of each item in ``values``, as one step that can be undone."""
    if not values:
        return
    (step,) = connection.execute(
        "SELECT coalesce(max(step), 0) + 1 FROM annotation_history"
    ).fetchone()
    connection.executemany(
        "INSERT INTO annotation_history SELECT ?, ?, ?, ?, ?, value FROM (SELECT 1) "
        f"LEFT JOIN annotations ON origin = ? AND {_TARGET} = (?, ?, ?, ?)",
        ((step, field, *ref, Origin.USER, field, *ref) for ref in values),
    )
    _delete_targets_of_last_step(connection)
    insert_annotations(connection, Origin.USER, values, field)
    settings.LABEL_REVISION.increment(connection)


def undo_last_step(connection: Connection) -> int:
    """Return the number of items whose annotation the step had set."""
    (target_count,) = connection.execute(
        f"SELECT count(*) FROM (SELECT DISTINCT {_TARGET[1:-1]} {_LAST_STEP})"
    ).fetchone()
    _delete_targets_of_last_step(connection)
    connection.execute(
        f"INSERT INTO annotations SELECT ?, {_TARGET[1:-1]}, value {_LAST_STEP} "
        "AND value IS NOT NULL",
        [Origin.USER],
    )
    connection.execute(f"DELETE {_LAST_STEP}")
    settings.LABEL_REVISION.increment(connection)
    return target_count


def _delete_targets_of_last_step(connection: Connection) -> None:
    connection.execute(
        f"DELETE FROM annotations WHERE origin = ? AND {_TARGET} IN "
        f"(SELECT {_TARGET[1:-1]} {_LAST_STEP})",
        [Origin.USER],
    )
