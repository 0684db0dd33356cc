"""The spelling of M3U8 entries."""

from pathlib import Path

import pytest

from sonomap import SonomapError
from sonomap.dataset import Clip
from sonomap.export.m3u8 import format_m3u8
from sonomap.export.tracks import Track


def format_entry(path, **options):
    return format_m3u8([Track("item", Clip(path), 1)], **options).splitlines()[-1]


@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        ("/s/100% a.wav", {}, "/s/100% a.wav"),
        ("/s/C#3.wav", {}, "file:///s/C%233.wav"),
        ("/s/a%20b.wav", {}, "file:///s/a%2520b.wav"),
        ("/s/a b.wav", {"uris": True}, "file:///s/a%20b.wav"),
        ("/s/a b.wav", {"uris": True, "relative_to": Path("/")}, "s/a%20b.wav"),
        ("/s/why?.wav", {"relative_to": Path("/s")}, "why%3F.wav"),
        ("/C#/a.wav", {"relative_to": Path("/C#")}, "a.wav"),
        ("/s/#1.wav", {"relative_to": Path("/s"), "plain_paths": True}, "./#1.wav"),
        ("/s/C#3.wav", {"prefix": ("/s", "D:\\Music")}, "file:///D:/Music/C%233.wav"),
        ("/s/C#3.wav", {"prefix": ("/s", "\\\\nas\\music")}, "file://nas/music/C%233.wav"),
        ("/s/C#3.wav", {"prefix": ("/s", "smb://nas/music")}, "smb://nas/music/C%233.wav"),
        ("/s/C#3.wav", {"prefix": ("/s", "")}, "C#3.wav"),
        ("/s/C#3.wav", {"prefix": ("/s", ""), "uris": True}, "C%233.wav"),
        ("/s/a/b.wav", {"prefix": ("/s", "D:\\Music")}, "D:\\Music\\a\\b.wav"),
    ],
)
def test_entry_spelling(path, options, expected):
    assert format_entry(path, **options) == expected


def test_uri_syntax_in_name_logs_nothing(caplog):
    format_entry("/s/C#3.wav")
    assert not caplog.text


def test_uris_and_plain_paths_are_exclusive():
    with pytest.raises(SonomapError, match="mutually exclusive"):
        format_entry("/s/a.wav", uris=True, plain_paths=True)
