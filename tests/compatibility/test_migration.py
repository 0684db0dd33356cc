"""The migration from format 1 is preceded by a backup, and is all or nothing."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

import sonomap
from sonomap.project.sources import audio_analysis
from sonomap.storage import store
from sonomap.storage.migrations import format2
from tests.compatibility.readers import read_labels


def dump_database(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone(), list(connection.iterdump())


def read_schema(path):
    with closing(sqlite3.connect(path)) as connection:
        entries = connection.execute("SELECT type, name FROM sqlite_schema").fetchall()
        return {
            name: connection.execute(f"PRAGMA {kind}_info({name})").fetchall()
            for kind, name in entries
        }


@pytest.mark.parametrize("fixture_name", ["audio", "table_with_ids"])
def test_backup_equals_the_old_database(installation, project):
    expected = dump_database(installation.project_directory / "sonomap.db")
    project.status()
    assert dump_database(installation.project_directory / "sonomap.format1.db") == expected


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_migrated_schema_equals_that_of_a_new_project(project, tmp_path):
    project.status()
    new_project = sonomap.build(np.eye(3), tmp_path / "new")
    assert read_schema(project.path / "sonomap.db") == read_schema(new_project.path / "sonomap.db")


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_interrupted_migration_changes_nothing(project, monkeypatch):
    def interrupt(connection):
        raise KeyboardInterrupt

    expected = dump_database(project.path / "sonomap.db")
    monkeypatch.setattr(format2, "_migrate_maps", interrupt)
    with pytest.raises(KeyboardInterrupt):
        project.status()
    assert dump_database(project.path / "sonomap.db") == expected


@pytest.mark.parametrize("fixture_name", ["audio"])
def test_read_only_project_opens_unchanged(project, expected, monkeypatch):
    database_path = project.path / "sonomap.db"
    connect = sqlite3.connect

    def connect_read_only(path, *arguments, **options):
        uri = path.as_uri() + "?mode=ro" * (path == database_path)
        return connect(uri, *arguments, uri=True, **options)

    old_bytes = database_path.read_bytes()
    monkeypatch.setattr(store.sqlite3, "connect", connect_read_only)
    assert read_labels(project) == expected["maps"][expected["status"]["map"]]["labels"]
    assert project.duplicates()
    with pytest.raises(sonomap.SonomapError, match="can be written to"):
        project.label("kick/kick-0.wav", "new")
    assert database_path.read_bytes() == old_bytes


@pytest.mark.parametrize("fixture_name", ["parametric"])
def test_parametric_map_regains_its_scaling(project):
    np.testing.assert_allclose(project.map().features.std(axis=0), 1, rtol=1e-4)


@pytest.mark.parametrize("fixture_name", ["pretrained"])
def test_corrected_feature_set_analyzes_every_file_again(project, expected, monkeypatch):
    monkeypatch.setattr(audio_analysis, "get_feature_version", lambda name: 2)
    assert project.update().status()["analysed_last_run"] == expected["status"]["items"]
