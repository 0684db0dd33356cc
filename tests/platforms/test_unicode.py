"""Names in decomposed Unicode, as macOS stores them, and unpaired surrogates, as NTFS allows."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sonomap
from sonomap.audio.io import scan
from sonomap.dataset import create_text_column
from sonomap.project.page_data import encode_column
from sonomap.project.query import filters
from sonomap.text import escape_surrogates
from tests.platforms.simulation import Proxy, write_tones

COMPOSED = "caf\xe9"
DECOMPOSED = "cafe\u0301"
BOTH_DIRECTIONS = pytest.mark.parametrize(
    ("stored", "typed"), [(DECOMPOSED, COMPOSED), (COMPOSED, DECOMPOSED)]
)


def list_matches(project, **options):
    return {match.item for match in project.similar("Kick.wav", **options)}


@BOTH_DIRECTIONS
@pytest.mark.parametrize("pattern", ["{}", "{}/*.wav", "caf?"])
def test_scan_exclusion_ignores_normalization(tmp_path, stored, typed, pattern):
    write_tones(tmp_path, f"{stored}/cup.wav", "Kick.wav")
    assert list(scan.scan_directory(str(tmp_path), [pattern.format(typed)]).files) == ["Kick.wav"]


@BOTH_DIRECTIONS
def test_value_filter_ignores_normalization(tmp_path, stored, typed):
    project = sonomap.build(write_tones(tmp_path / "samples", "Kick.wav", "cup.wav", "snare.wav"))
    project.label("cup.wav", stored)
    assert list_matches(project, where={"label": typed.upper()}) == {"cup.wav"}


@BOTH_DIRECTIONS
def test_directory_filter_ignores_normalization(samples, stored, typed):
    project = sonomap.build(write_tones(samples, "Kick.wav", f"loops/{stored}/cup.wav"))
    assert list_matches(project, where={"folder": typed}) == {f"loops/{stored}/cup.wav"}


@BOTH_DIRECTIONS
def test_query_exclusion_ignores_normalization(samples, stored, typed):
    (samples / "loops").rename(samples / stored)
    assert list_matches(sonomap.build(samples), exclude=[typed]) == {"snare.wav"}


@BOTH_DIRECTIONS
def test_filter_column_name_ignores_normalization(tmp_path, stored, typed):
    table = tmp_path / "table.csv"
    table.write_text(f"id,{stored},a,b\np,yes,1,5\nq,no,4,2\nr,yes,2,9\n", "utf-8")
    matches = sonomap.build(table).similar("p", where={typed: "yes"})
    assert [match.item for match in matches] == ["r"]


def test_forget_ignores_normalization(samples, tmp_path):
    project = sonomap.build([samples, write_tones(tmp_path / DECOMPOSED, "cup.wav")])
    assert project.update(forget=COMPOSED).status()["sources"] == [str(samples)]


def test_scan_exclusion_accepts_windows_separator(samples, monkeypatch):
    monkeypatch.setattr(scan, "os", Proxy(os, sep="\\"))
    assert set(scan.scan_directory(str(samples), ["loops\\*.wav"]).files) == {
        "Kick.wav",
        "snare.wav",
    }


def test_query_exclusion_accepts_windows_separator(samples, monkeypatch):
    monkeypatch.setattr(filters, "os", Proxy(os, sep="\\"))
    assert list_matches(sonomap.build(samples), exclude=["loops\\"]) == {"snare.wav"}


def test_page_receives_equivalent_values_as_one_category():
    data = encode_column(create_text_column([COMPOSED, "", "tea", DECOMPOSED]))
    assert data["names"] == [DECOMPOSED, "tea"]
    assert data["codes"].tolist() == [0, -1, 1, 0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a\ud83d.wav", r"a\ud83d.wav"),
        ("a\ude00.wav", r"a\ude00.wav"),
        ("caf\udce9\ud800", r"caf\xe9\ud800"),
        ("\U0001f941 caf\xe9", "\U0001f941 caf\xe9"),
    ],
)
def test_only_surrogates_are_escaped(name, expected):
    assert escape_surrogates(name) == expected


@given(st.text(st.characters(categories=["Cs", "Ll"])))
def test_escaped_text_has_no_surrogates(name):
    assert not any("\ud800" <= character <= "\udfff" for character in escape_surrogates(name))
