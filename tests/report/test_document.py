"""The HTML report."""

import base64
import re

import numpy as np
import pytest

from sonomap.dataset import create_text_column
from sonomap.report.document import list_report_files, render_report

MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def report_files():
    point = {"k": 2, "trustworthiness": 0.98765, "continuity": 0.5}
    scores = {
        "items": 1234,
        "labelled": 0,
        "notes": [MARKUP],
        "neighborhoods": {"pca": [point]},
        "dimensions": {"pca": [point | {"dimensions": 2}]},
        "feature_sets": {MARKUP: point | {"dimensions": 2, "columns": 1500}},
    }
    maps = {"pca": np.random.default_rng(0).random((6, 2), np.float32)}
    return render_report(MARKUP, scores, maps, create_text_column([""] * 6))


@pytest.fixture(scope="module")
def html(report_files):
    return report_files["report.html"].decode()


def test_files_match_listed_names(report_files):
    assert set(report_files) == set(list_report_files(has_labels=False, supervised=False))


def test_title_notes_and_row_names_are_escaped(html):
    assert "<script" not in html
    assert html.count("&lt;script&gt;") == 4  # <title>, <h1>, the note and the row


def test_embedded_figures_equal_svg_files(report_files, html):
    payloads = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', html)
    expected = [report_files["maps.svg"], report_files["neighbourhoods.svg"]]
    assert list(map(base64.b64decode, payloads)) == expected


def test_sections_without_scores_are_omitted(html):
    expected = ["Neighbourhood preservation", "Output dimensions", "Feature sets"]
    assert re.findall("<h2>(.*)</h2>", html) == expected


def test_table_cells_are_formatted(html):
    assert "<td>1,500</td><td>0.988</td><td>0.500</td>" in html
