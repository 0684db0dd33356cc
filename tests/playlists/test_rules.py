"""The spacing of artists, and the exclusion of repeated recordings."""

from itertools import pairwise

import numpy as np
import pytest

import sonomap
from sonomap.dataset import create_text_column
from sonomap.playlists.rules import SequencingRules
from tests.support import generate_blobs

RULES = SequencingRules(
    create_text_column(["Bj\xf6rk", "BJO\u0308RK"]),
    create_text_column(["J\xf3ga", "Jo\u0301ga"]),
    0,
)
SONG_COUNT = 100
EMBEDDINGS, ARTISTS = generate_blobs(2 * SONG_COUNT, classes=10, spread=2)


def test_artists_match_across_normalization_forms():
    assert RULES.match_artists([0], [1]).all()


def test_titles_match_across_normalization_forms():
    assert RULES.match_recordings([0], [1], np.ones((1, 1))).all()


@pytest.fixture(scope="module")
def tagged_project(tmp_path_factory):
    """Row ``SONG_COUNT + n`` is a remaster of row ``n``."""
    titles = [f"Song {number}" for number in range(SONG_COUNT)]
    table = {
        "embedding": list(EMBEDDINGS),
        "artist": [f"Band {number}" for number in ARTISTS],
        "title": titles + [f"{title} (2011 Remaster)" for title in titles],
    }
    return sonomap.build(table, tmp_path_factory.mktemp("tagged"))


@pytest.fixture(scope="module", params=["path", "walk"])
def playlist(tagged_project, request):
    if request.param == "path":
        return tagged_project.playlist_path(0, 1, length=15)
    return tagged_project.playlist_walk(0, length=40, seed=0)


def test_consecutive_tracks_have_different_artists(playlist):
    assert all(first != second for first, second in pairwise(ARTISTS[playlist.rows]))


def test_playlist_has_one_version_of_each_song(playlist):
    assert len({row % SONG_COUNT for row in playlist.rows}) == len(playlist)
