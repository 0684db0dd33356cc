"""Install a captured format-1 project as if release 0.1 had built it in the target directory.

Nothing here imports sonomap. Paths and fingerprints are rewritten with format-1 SQL before the
product opens the database, so this module must stay as it is when the format changes.
"""

import hashlib
import json
import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "format1"
CAPTURE_ROOT = "/tmp/sonomap-fixture"

AUDIO_FIXTURES = ["audio", "sliced", "multiple_sources", "sparse", "network", "pretrained"]
TABLE_FIXTURES = ["table_with_ids", "table_without_ids"]
FIXTURES_WITH_ADDITIONS = [*AUDIO_FIXTURES, *TABLE_FIXTURES]
# Release 0.1 overwrote the scaling of a parametric map, so its scaled features are no reference.
FIXTURES_WITH_SCALING = [*FIXTURES_WITH_ADDITIONS, "activations"]
ALL_FIXTURES = [*FIXTURES_WITH_SCALING, "parametric"]

# A local model's path is part of the name of its feature set, and so of its maps' names.
_TEXT_COLUMNS_WITH_PATHS = [
    ("facts", "name"),
    ("facts", "value"),
    ("analyses", "space"),
    ("maps", "name"),
    ("maps", "recipe"),
    ("arrays", "owner"),
]


@dataclass(frozen=True)
class Installation:
    """An extracted fixture.

    ``root`` contains ``data/`` (the sources), ``home/`` (``SONOMAP_HOME``) and ``pending/`` (files
    that tests copy over ``data/``). ``expected`` holds what release 0.1 reported.
    """

    root: Path
    project_directory: Path
    expected: dict

    @property
    def home_directory(self) -> Path:
        return self.root / "home"

    def copy_pending_files(self, change_name: str) -> None:
        """Copy ``pending/<change_name>/`` over the sources."""
        shutil.copytree(self.root / "pending" / change_name, self.root / "data", dirs_exist_ok=True)


def install_fixture(name: str, target_directory: Path) -> Installation:
    """Extract the fixture ``name`` into ``target_directory`` and relocate it there."""
    root = target_directory.resolve()
    with tarfile.open(FIXTURE_DIRECTORY / f"{name}.tar.xz") as archive:
        archive.extractall(root, filter="data")
    expected = load_expected_values(name, root.as_posix())
    captured = load_expected_values(name)

    (database_path,) = root.rglob("sonomap.db")
    with closing(sqlite3.connect(database_path)) as connection, connection:
        _rewrite_paths(connection, root.as_posix())
        _rewrite_audio_fingerprints(connection)
        _rewrite_table_fingerprints(connection)
        _rewrite_label_file_fingerprint(connection)

    # A default project's name ends in the digest of the source paths of its first build.
    old_digest = _compute_path_digest(captured["initial_sources"])
    new_digest = _compute_path_digest(expected["initial_sources"])
    old_directory = database_path.parent
    project_directory = old_directory.with_name(old_directory.name.replace(old_digest, new_digest))
    old_directory.rename(project_directory)
    _rewrite_source_links(root, project_directory, captured["linked_sources"])
    return Installation(root, project_directory, expected)


def load_expected_values(name: str, root: str = CAPTURE_ROOT) -> dict:
    """Return what release 0.1 reported for the fixture ``name``, with paths under ``root``."""
    text = (FIXTURE_DIRECTORY / f"{name}.json").read_text(encoding="utf-8")
    return json.loads(text.replace(CAPTURE_ROOT, root))


def _rewrite_paths(connection, root):
    replacement = [CAPTURE_ROOT, root]
    for table, column in _TEXT_COLUMNS_WITH_PATHS:
        connection.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", replacement)
    connection.execute("UPDATE sources SET path = CAST(replace(path, ?, ?) AS BLOB)", replacement)
    connection.execute(
        "UPDATE arrays SET data = CAST(replace(data, ?, ?) AS BLOB) WHERE type = 'json'",
        replacement,
    )


def _rewrite_audio_fingerprints(connection):
    rows = connection.execute(
        "SELECT files.id, sources.path, files.name FROM files "
        "JOIN sources ON sources.id = files.source WHERE state = 'present'"
    ).fetchall()
    for file_id, source_path, file_name in rows:
        fingerprint = _read_fingerprint(os.path.join(source_path, file_name))
        connection.execute(
            "UPDATE files SET (size, modified, changed) = (?, ?, ?) WHERE id = ?",
            [*fingerprint, file_id],
        )


def _rewrite_table_fingerprints(connection):
    if table := _get_fact(connection, "table"):
        table["stamp"][1] = [_read_fingerprint(path) for path in table["sources"]]
        _set_fact(connection, "table", table)


def _rewrite_label_file_fingerprint(connection):
    if label_file := _get_fact(connection, "label_file"):
        path, _, revision = label_file
        size, modified_ns, _ = _read_fingerprint(path)
        _set_fact(connection, "label_file", [path, [size, modified_ns], revision])


def _rewrite_source_links(root, project_directory, captured_sources):
    link_directory = root / "home" / "sources"
    for captured_source in captured_sources:
        source = captured_source.replace(CAPTURE_ROOT, root.as_posix())
        # Fails unless release 0.1 wrote a link with this name, which verifies the digest formula.
        (link_directory / _compute_path_digest([captured_source])).unlink()
        link_path = link_directory / _compute_path_digest([source])
        link_path.write_bytes(os.fsencode(project_directory))


def _compute_path_digest(paths):
    joined_paths = b"\0".join(sorted(map(os.fsencode, paths)))
    return hashlib.sha256(joined_paths).hexdigest()[:12]


def _read_fingerprint(path):
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _get_fact(connection, name):
    row = connection.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else None


def _set_fact(connection, name, value):
    connection.execute("UPDATE facts SET value = ? WHERE name = ?", [json.dumps(value), name])
