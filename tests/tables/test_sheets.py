"""Delimited text: dialects, headers, footers and malformed files."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sonomap import SonomapError, read_table
from sonomap.errors import InputError

CSV = "id,width,mass,label\n007,1.5,1200.25,cat\n008,-2.25,30.5,dog\n009,0.125,7,cat\n"
DECIMAL_COMMA_CSV = CSV.replace(",", ";").replace(".", ",")
EXPECTED_MATRIX = [[1.5, 1200.25], [-2.25, 30.5], [0.125, 7]]
VARIANTS = {
    "plain": CSV,
    "BOM and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "decimal comma": DECIMAL_COMMA_CSV,
    "decimal comma and grouping": DECIMAL_COMMA_CSV.replace("1200", "1.200"),
    "tabs": CSV.replace(",", "\t"),
    "space after comma": CSV.replace(",", ", "),
    "grouping and minus sign": CSV.replace("1200.25", '"1,200.25"').replace("-", "−"),
    "title": "Animals, measured\n\n" + CSV,
    "padded title and empty rows": (
        "Animals,,,\n,,,\n" + CSV.replace("\n008", "\n,,,\n\n008") + ",,,\n"
    ),
    "total and note": CSV + "Total,-0.625,1237.75,\nSource: a survey,,,\n",
    "units": CSV.replace("\n007", "\n,mm,kg,\n007"),
    "grouping header": "About,Values,,\n" + CSV,
    "sep line": "sep=;\n" + CSV.replace(",", ";"),
    "empty columns": CSV.replace("\n", ",,\n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_gives_same_dataset(read_csv, variant):
    dataset = read_csv(VARIANTS[variant])
    assert dataset.ids == ["007", "008", "009"]
    assert dataset.columns == ["width", "mass"]
    assert dataset.matrix.tolist() == EXPECTED_MATRIX
    assert dataset.metadata["label"].tolist() == ["cat", "dog", "cat"]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,1200.25\n-2.25,30.5\n0.125,7\n",
        "1,5;1200,25\n-2,25;30,5\n0,125;7\n",
        " 1.5  1200.25\n-2.25 30.5\n0.125 7",
    ],
    ids=["commas", "semicolons", "spaces"],
)
def test_file_without_header_keeps_first_row(read_csv, text):
    assert read_csv(text).matrix.tolist() == EXPECTED_MATRIX


def test_column_numbers_are_detected_as_header(read_csv):
    assert read_csv("0,1\n1.5,1200.25\n-2.25,30.5\n0.125,7").matrix.tolist() == EXPECTED_MATRIX


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3"),
        (CSV.encode("utf-16"), "UTF-8"),
        ("", "no rows"),
    ],
    ids=["extra field", "UTF-16", "empty"],
)
def test_malformed_file_is_rejected(read_csv, content, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_csv(content)


@settings(max_examples=400)
@given(st.text('ab01,;.\t\n\r" -e[]#é', max_size=60))
def test_any_text_gives_finite_dataset_or_specific_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(text.encode())
    try:
        dataset = read_table(path)
    except SonomapError as error:
        assert "damaged" not in str(error)
    else:
        assert np.isfinite(dataset.standardized()).all()
        assert dataset.matrix.shape == (len(set(dataset.ids)), len(dataset.columns))
