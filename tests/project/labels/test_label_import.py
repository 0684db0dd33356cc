"""Importing label files in the dialects that spreadsheets write."""

import pytest

import sonomap
from sonomap import SonomapError
from tests.support import get_labels

KICK = "drums/kick 01.wav"
HAT = "cymbals/hat 01.wav"
STANDARD_CSV = f"item,label\n{KICK},Größe\n{HAT},1\n"
DIALECTS = {
    "standard": STANDARD_CSV,
    "BOM, semicolons and CRLF": "\ufeff" + STANDARD_CSV.replace(",", ";").replace("\n", "\r\n"),
    "title and empty rows": "My labels,\n,\n" + STANDARD_CSV + ",\n",
    "no header": STANDARD_CSV.partition("\n")[2],
    "tabs and backslashes": STANDARD_CSV.replace("/", "\\").replace(",", "\t"),
    "short names": STANDARD_CSV.replace("drums/", "").replace("item,label", "Sound,Kind"),
    "unmatched row": f"Label,Notes,File name\nGröße,,{KICK}\n1,x,{HAT}\nlost,,gone.wav\n",
}


@pytest.fixture(scope="module")
def shared_project(library, tmp_path_factory):
    return sonomap.build(library, tmp_path_factory.mktemp("labels") / "project")


@pytest.fixture
def import_text(shared_project, tmp_path):
    """A function that imports a file with the given content. The import is undone afterwards."""

    def import_text(text):
        path = tmp_path / "labels.csv"
        path.write_bytes(text.encode())
        return shared_project.import_labels(path)

    yield import_text
    shared_project.undo()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialect_is_imported(shared_project, import_text, dialect):
    assert import_text(DIALECTS[dialect]) == 2
    assert get_labels(shared_project) == {KICK: "Größe", HAT: "1"}


def test_unmatched_row_is_logged(import_text, caplog):
    import_text(DIALECTS["unmatched row"])
    assert "1 row of" in caplog.text
    assert "'gone.wav'" in caplog.text


def test_conflicting_labels_are_rejected(import_text):
    with pytest.raises(SonomapError, match="both '1' and '2'"):
        import_text(STANDARD_CSV + f"{HAT},2\n")


def test_file_without_a_matching_row_is_rejected(import_text):
    with pytest.raises(SonomapError, match="No row"):
        import_text("item,label\nx.wav,1\n")
