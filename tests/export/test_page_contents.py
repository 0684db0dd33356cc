"""What an exported page discloses."""

import base64
import logging
import re

import pytest

from sonomap import SonomapError


@pytest.fixture
def export_payload(tmp_path):
    def export_page(project, **options):
        html = project.export(tmp_path / "map.html", **options).read_text("utf-8")
        return base64.b64decode(re.search(r'id="library">([^<]*)', html)[1])

    return export_page


def test_unneeded_column_is_included_only_if_named(build_table, export_payload):
    project = build_table({"patient": "Secret"})
    assert b"Secret" not in export_payload(project)
    assert b"Secret" in export_payload(project, columns="pat*")


@pytest.mark.parametrize("name", ["artist", "label", "id"])
def test_dropped_column_is_included_only_if_named(build_table, export_payload, name):
    project = build_table({name: [f"Secret{index}" for index in range(12)]}, drop=name)
    assert b"Secret" not in export_payload(project)
    assert b"Secret" in export_payload(project, columns=[name])


def test_label_file_column_is_included_only_if_named(build_table, export_payload, tmp_path):
    (tmp_path / "labels.csv").write_text("item,label,note\n0,a,Secret\n1,b,Secret\n")
    project = build_table(labels=tmp_path / "labels.csv")
    assert b"Secret" not in export_payload(project)
    assert b"Secret" in export_payload(project, columns=["note"])


def test_included_columns_are_reported(build_table, export_payload, caplog):
    project = build_table({"label": ["a", "b"] * 6, "site": "north", "patient": "Secret"})
    with caplog.at_level(logging.INFO, "sonomap"):
        export_payload(project, columns=["site"])
    assert "besides item names: label, site." in caplog.text


def test_unknown_column_is_rejected(build_table, export_payload):
    with pytest.raises(SonomapError, match="no column 'absent'"):
        export_payload(build_table(), columns=["absent"])


def test_paths_are_redacted_and_labels_are_not(build_table, export_payload):
    metadata = {
        "id": [f"take /private/ann/{index}.txt" for index in range(12)],
        "note": "copied from /private/ann/notes.txt",
        "label": ["/a/", "/i/"] * 6,
    }
    payload = export_payload(build_table(metadata), columns=["note"])
    assert b"private" not in payload
    assert b'["/a/", "/i/"]' in payload
