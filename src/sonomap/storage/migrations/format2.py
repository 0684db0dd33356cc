"""From format 1, of release 0.1, to format 2."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import create_text_column
from sonomap.hashing import hash_rows, hash_table_rows
from sonomap.scaling import Scaling
from sonomap.storage.arrays import delete_arrays, list_owners, load_arrays, save_arrays
from sonomap.storage.connection import Connection, execute_script
from sonomap.storage.scaling_plans import deserialize_plan
from sonomap.storage.settings import Setting, assign_project_uid

_TAGS = ("artist", "album", "title", "genre")
_MAP_ARRAYS = ("keys", "xy", "laid_out", "motion", "form", "centre", "factor")
_ID_COLUMN = "<id>"  # format 1 did not store the column's name

_NEW_TABLES = """
ALTER TABLE sources ADD COLUMN previous_paths TEXT DEFAULT '[]';
ALTER TABLE files ADD COLUMN tags TEXT;
ALTER TABLE files ADD COLUMN revision INTEGER DEFAULT 0;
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


def migrate(connection: Connection) -> None:
    execute_script(connection, _NEW_TABLES)
    assign_project_uid(connection)
    table = _load_fact(connection, "table")
    _migrate_files(connection)
    _migrate_labels_and_lists(connection, is_table=table is not None)
    _migrate_label_source(connection)
    if table is not None:
        _migrate_table(connection, table)
    _migrate_maps(connection)
    # These caches have no checksum.
    for owner in list_owners(connection, "derived:"):
        delete_arrays(connection, owner)
    # Format 1 never tried a file again after two crashes or timeouts, whatever their cause.
    connection.execute("UPDATE analyses SET retry = 1 WHERE problem LIKE '%crash or hang'")


def _load_fact(connection: Connection, name: str) -> Any:
    return Setting[Any](name, None).load(connection)


def _pop_fact(connection: Connection, name: str) -> Any:
    value = _load_fact(connection, name)
    Setting(name, None).delete(connection)
    return value


def _save_fact(connection: Connection, name: str, value: Any) -> None:
    Setting[Any](name, None).save(connection, value)


def _migrate_files(connection: Connection) -> None:
    rows = connection.execute(
        f"SELECT id, {', '.join(_TAGS)} FROM files WHERE {' || '.join(_TAGS)} != ''"
    ).fetchall()
    for file_id, *values in rows:
        tags = {name: [value] for name, value in zip(_TAGS, values, strict=True) if value}
        connection.execute("UPDATE files SET tags = ? WHERE id = ?", [json.dumps(tags), file_id])
    for name in _TAGS:
        connection.execute(f"ALTER TABLE files DROP COLUMN {name}")


def _migrate_labels_and_lists(connection: Connection, *, is_table: bool) -> None:
    def parse_anchor(anchor: str) -> tuple[str, int, int]:
        uid, _, span = anchor.partition("#t=")
        if is_table or not span:
            return anchor, -1, -1
        start, end = span.split(",")
        return uid, round(1000 * float(start)), round(1000 * float(end))

    def parse_origin(origin: str) -> tuple[str, str]:
        column = origin.removeprefix("column:")
        return (origin, "label") if column == origin else ("file column", column)

    labels = connection.execute("SELECT origin, anchor, label FROM labels").fetchall()
    connection.executemany(
        "INSERT INTO annotations VALUES (?, ?, ?, ?, ?, ?)",
        ((*parse_origin(origin), *parse_anchor(anchor), text) for origin, anchor, text in labels),
    )
    history = connection.execute("SELECT step, anchor, label FROM history").fetchall()
    connection.executemany(
        "INSERT INTO annotation_history VALUES (?, 'label', ?, ?, ?, ?)",
        ((step, *parse_anchor(anchor), text) for step, anchor, text in history),
    )
    entries = connection.execute("SELECT kind, name, place, anchor FROM lists").fetchall()
    connection.executemany(
        "INSERT INTO list_entries VALUES (?, ?, ?, ?, ?, ?)",
        ((*entry[:3], *parse_anchor(entry[3])) for entry in entries),
    )
    execute_script(
        connection,
        "INSERT INTO item_lists SELECT DISTINCT kind, name, NULL FROM lists;"
        "DROP TABLE labels; DROP TABLE history; DROP TABLE lists",
    )


def _migrate_label_source(connection: Connection) -> None:
    column = _pop_fact(connection, "label_column")
    file = _pop_fact(connection, "label_file")
    file_columns = _pop_fact(connection, "label_file_columns")
    if file:
        path, stamp, revision = file
        record = {"path": path, "stamp": stamp, "revision": revision, "columns": file_columns}
        _save_fact(connection, "label_source", {"column": None, "file": record})
    elif column:
        _save_fact(connection, "label_source", {"column": column, "file": None})


def _migrate_table(connection: Connection, table: dict[str, Any]) -> None:
    arrays = load_arrays(connection, "table")
    has_ids = arrays["ids"].tolist() != list(map(str, range(len(arrays["ids"]))))
    header = {name: table.pop(name) for name in ("columns", "metadata", "plan", "image")}
    _save_fact(connection, "header:table", header | {"id_column": _ID_COLUMN if has_ids else None})
    _save_fact(connection, "table", table)
    save_arrays(connection, "table", arrays | {"keys": hash_table_rows(arrays["matrix"])})

    # Format 1 kept the labels of removed rows, but not their cells. Only an id can bring one back.
    referenced_uids = connection.execute(
        "SELECT item_uid FROM annotations UNION SELECT item_uid FROM annotation_history "
        "UNION SELECT item_uid FROM list_entries"
    )
    absent_uids = sorted({uid for (uid,) in referenced_uids} - set(arrays["anchors"]))
    named_uids = [uid for uid in absent_uids if uid.startswith("id:")]
    connection.executemany(
        "INSERT INTO retired_rows VALUES (?, ?, ?)",
        ((uid, uid.partition(":")[2], 0 if uid.startswith("id:") else None) for uid in absent_uids),
    )
    if named_uids:
        excerpt = {
            "matrix": np.zeros((len(named_uids), 0)),
            "ids": create_text_column([uid.removeprefix("id:") for uid in named_uids]),
            "anchors": create_text_column(named_uids),
            "keys": np.zeros(len(named_uids), np.uint64),
        }
        save_arrays(connection, "excerpt:0", excerpt)
        excerpt_header = header | {"columns": [], "metadata": [], "id_column": _ID_COLUMN}
        _save_fact(connection, "header:excerpt:0", excerpt_header)


def _migrate_maps(connection: Connection) -> None:
    predictions = load_arrays(connection, "predictions")
    delete_arrays(connection, "predictions")
    for name, config_json in connection.execute("SELECT name, recipe FROM maps").fetchall():
        config = json.loads(config_json)
        space = _get_space_name(config["analysis"])
        old_arrays = load_arrays(connection, f"map:{name}")
        arrays = {
            array_name if array_name in _MAP_ARRAYS else f"model:{array_name}": array
            for array_name, array in old_arrays.items()
        }
        if config["method"]["name"] == "parametric":
            arrays |= {"model:centre": arrays["centre"], "model:factor": arrays["factor"]}
            arrays |= _refit_scaling(connection, space, config["weights"], arrays)
        save_arrays(connection, f"map:{name}", arrays)

        if predictions and np.isin(predictions["keys"], arrays["keys"]).any():
            # A given label was stored as a prediction with a confidence of exactly 1.
            is_labeled = predictions["confidence"] == 1
            save_arrays(connection, f"predictions:{space}", predictions | {"labeled": is_labeled})


def _get_space_name(analysis: dict[str, Any] | None) -> str:
    if analysis is None:
        return "table"
    lengths = [analysis["slice"], analysis["hop"] if analysis["hop"] != analysis["slice"] else None]
    parts = [part if isinstance(part, str) else f"{part:g}s" for part in lengths if part]
    return "-".join([analysis["features"], *parts])


def _refit_scaling(
    connection: Connection, space: str, weights: dict[str, float], arrays: dict[str, NDArray[Any]]
) -> dict[str, NDArray[Any]]:
    """Recover a parametric map's scaling, which format 1 overwrote with that of its network."""
    if space == "table":
        header = _load_fact(connection, "header:table")
        table = load_arrays(connection, "table")
        matrix, keys = table["matrix"], table["keys"]
    else:
        header = _load_fact(connection, f"space:{space}")
        rows = connection.execute(
            "SELECT vectors FROM analyses WHERE space = ? AND problem IS NULL", [space]
        )
        matrix = np.frombuffer(b"".join(vectors for (vectors,) in rows), np.float32)
        matrix = matrix.reshape(-1, len(header["columns"]))
        keys = hash_rows(matrix)
    matrix = matrix[np.isin(keys, arrays["keys"][arrays["laid_out"]])]
    if not len(matrix) or matrix.shape[1] != len(arrays["centre"]):
        return {}  # a kept map of a table that has since been replaced
    scaling = Scaling.fit(matrix, deserialize_plan(header["plan"]), weights)
    return {"centre": scaling.center, "factor": scaling.factor}
