"""Tables on several Windows drives, in the cloud, or with decomposed column names."""

import json
import ntpath
import os

import pytest

import sonomap
from sonomap import SonomapError
from sonomap.tables import read
from tests.platforms.simulation import Proxy


def write_analysis(path):
    segment = {"duration": 1, "timbre": [1] * 12, "pitches": [1] * 12}
    segment |= dict.fromkeys(["loudness_start", "loudness_max", "loudness_max_time"], 0)
    segments = [segment | {"start": start, "confidence": 1} for start in range(4)]
    path.parent.mkdir()
    path.write_text(json.dumps({"segments": segments}))
    return path


def test_analyses_on_two_drives_get_distinct_names(tmp_path, monkeypatch):
    paths = [write_analysis(tmp_path / drive / "song.json") for drive in ("C", "D")]

    def convert_to_windows_path(path):
        drive, _, rest = os.path.relpath(path, tmp_path).partition(os.sep)
        return f"{drive}:\\{rest}"

    windows_path_module = Proxy(
        os.path,
        splitdrive=lambda path: ntpath.splitdrive(convert_to_windows_path(path)),
        commonpath=lambda paths: ntpath.commonpath(list(map(convert_to_windows_path, paths))),
    )
    monkeypatch.setattr(read, "os", Proxy(os, path=windows_path_module))
    assert sonomap.read_table(paths).ids == [path.as_posix() for path in paths]


def test_read_table_rejects_placeholder(tmp_path, file_system):
    table = tmp_path / "table.csv"
    table.write_text("a,b\n1,5\n4,2\n")
    file_system.stat_fields[table] = {"st_flags": 0x40000020}
    with pytest.raises(SonomapError, match="cloud placeholder"):
        sonomap.read_table(table)


def test_column_selection_ignores_normalization():
    table = {"dure\u0301e": [1.5, 4.0, 2.0], "level": [5.0, 2.0, 9.0]}
    assert sonomap.read_table(table, columns="dur\xe9e").columns == ["dure\u0301e"]
