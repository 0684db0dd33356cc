"""Removal of directories from text."""

import pytest

from sonomap.export.redaction import redact_label_paths, redact_paths


@pytest.mark.parametrize("redact", [redact_paths, redact_label_paths])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/ann/My Music/a.wav", "a.wav"),
        ("see /srv9/ann/a.wav and ~/b/c.wav", "see a.wav and c.wav"),
        ("path=C:\\Users\\ann\\a.wav", "path=a.wav"),
        ("\\\\nas\\share\\a.wav", "a.wav"),
        ('["file:///home/ann/a.wav"]', '["a.wav"]'),
    ],
)
def test_absolute_path_is_reduced_to_file_name(redact, text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text", ["/a/", "/a/ vs /i/", "AC/DC", "drums/kick/1.wav", "https://example.org/a/b"]
)
def test_other_text_is_unchanged(text):
    assert redact_paths(text) == text


@pytest.mark.parametrize("label", ["/a/", "/m/09x0r", "/Arts/Music/Jazz"])
def test_label_with_slashes_is_unchanged(label):
    assert redact_label_paths(label) == label
