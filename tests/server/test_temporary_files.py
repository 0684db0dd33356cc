"""The cache of temporary files."""

from contextlib import closing

import pytest

from sonomap.server import temporary_files


@pytest.fixture
def get_file(monkeypatch):
    """Return the one-byte file for a key, from a cache with room for two."""
    monkeypatch.setattr(temporary_files, "_MAX_BYTES", 2)
    monkeypatch.setattr(temporary_files, "_MIN_FILE_COUNT", 1)
    with closing(temporary_files.TemporaryFiles()) as files:
        yield lambda key: files.get_or_write(key, ".txt", lambda path: path.write_text("x"))


def test_file_is_reused(get_file):
    assert get_file("a") == get_file("a")


def test_least_recently_used_file_is_evicted(get_file):
    paths = {key: get_file(key) for key in "abac"}
    assert [key for key, path in paths.items() if path.exists()] == ["a", "c"]
