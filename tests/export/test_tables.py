"""The encoding of CSV exports."""

import codecs

import pandas as pd
import pytest

import sonomap

LABELS = ["café", "thé"] * 6


@pytest.fixture
def csv_path(build_table, tmp_path):
    return build_table({"label": LABELS}).export(tmp_path / "out.csv")


def test_non_ascii_csv_has_bom(csv_path):
    assert csv_path.read_bytes().startswith(codecs.BOM_UTF8 + b"item,")


def test_ascii_csv_has_no_bom(build_table, tmp_path):
    assert build_table().export(tmp_path / "out.csv").read_bytes().startswith(b"item,")


def test_pandas_reads_csv_with_bom(csv_path):
    assert pd.read_csv(csv_path, index_col="item")["label"].tolist() == LABELS


def test_read_table_reads_csv_with_bom(csv_path):
    assert sonomap.read_table(csv_path, id_column="item").metadata["label"].tolist() == LABELS


def test_label_import_reads_csv_with_bom(csv_path, build_table):
    project = build_table(name="unlabeled.csv")
    project.import_labels(csv_path)
    assert project.table()["label"].tolist() == LABELS
