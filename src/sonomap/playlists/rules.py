"""Sequencing constraints: no recording twice, and no artist twice in close succession."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column
from sonomap.playlists.graph import NodeSequence
from sonomap.text import fold_case

ARTIST_GAP = 3
"""The number of tracks by other artists that should separate two by one artist."""
_VERSION_SUFFIX = re.compile(
    r"\s*[(\[].*?[)\]]|\s+-\s+.*(master|version|edit|mix|mono|stereo|live).*"
)


@dataclass(frozen=True)
class SequencingRules:
    """``artists`` and ``titles`` have one entry for each node, which is "" if unknown."""

    artists: Column
    titles: Column
    duplicate_distance: float
    """Tracks closer than this are the same recording."""

    def match_artists(self, rows: NodeSequence, columns: NodeSequence) -> NDArray[np.bool_]:
        """Return a (rows, columns) mask of the pairs of nodes that have the same artist."""
        return _match_nonempty_keys(
            [fold_case(artist) for artist in self.artists[rows]],
            [fold_case(artist) for artist in self.artists[columns]],
        )

    def match_recordings(
        self, rows: NodeSequence, columns: NodeSequence, distances: NDArray[np.floating]
    ) -> NDArray[np.bool_]:
        """Return a (rows, columns) mask of the pairs of nodes that are the same recording.

        A pair matches by its entry in ``distances``, or by artist and title. Suffixes such as
        "(2011 Remaster)" are ignored.
        """
        is_same_song = _match_nonempty_keys(self._get_song_keys(rows), self._get_song_keys(columns))
        return (distances < self.duplicate_distance) | is_same_song

    def _get_song_keys(self, nodes: NodeSequence) -> list[str]:
        return list(map(_format_song_key, self.artists[nodes], self.titles[nodes], strict=True))


def _format_song_key(artist: str, title: str) -> str:
    if not artist or not title:
        return ""
    base_title = _VERSION_SUFFIX.sub("", fold_case(title)) or title
    return fold_case(f"{artist}\0{base_title}")


def _match_nonempty_keys(row_keys: list[str], column_keys: list[str]) -> NDArray[np.bool_]:
    codes = {key: code for code, key in enumerate(row_keys) if key}
    # The two defaults differ, so that an empty key matches nothing.
    row_codes = np.array([codes.get(key, -1) for key in row_keys])
    column_codes = np.array([codes.get(key, -2) for key in column_keys])
    return row_codes[:, np.newaxis] == column_codes
