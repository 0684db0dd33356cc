"""A project's playlist, which can be saved and exported."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack

from sonomap.export import tracks
from sonomap.paths import AnyPath
from sonomap.project.query.columns import get_numeric_column, get_text_column
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.storage.lists import PLAYLIST
lazy from sonomap.project import lists
lazy from sonomap.project.exports.output_paths import create_output_writer
lazy from sonomap.project.exports.playlists import PlaylistExporter
lazy from sonomap.project.lists import MissingEntry


class ExportOptions(TypedDict, total=False):
    relative: bool
    prefix: tuple[str, str] | None
    uris: bool
    plain_paths: bool
    crossfade: float
    numbered: bool
    force: bool


@dataclass(frozen=True, repr=False)
class Playlist:
    """An ordered list of items, which iterates over their names.

    A saved playlist keeps the entries of items that are missing.
    """

    snapshot_cache: SnapshotCache
    snapshot: MapSnapshot
    entries: Sequence[lists.ListEntry]

    @property
    def rows(self) -> list[int]:
        """The rows of the items that are present."""
        return [entry for entry in self.entries if not isinstance(entry, MissingEntry)]

    @property
    def items(self) -> list[str]:
        """The names of all the items, in order."""
        return [
            entry.item if isinstance(entry, MissingEntry) else self.snapshot.ids[entry]
            for entry in self.entries
        ]

    @property
    def missing(self) -> list[str]:
        """The last names of the items that are not in the project at present."""
        return [entry.item for entry in self.entries if isinstance(entry, MissingEntry)]

    @property
    def tracks(self) -> list[tracks.Track]:
        """The file, duration and tags of each entry."""
        dataset = self.snapshot.dataset
        seconds = get_numeric_column(self.snapshot, "seconds")
        artists = get_text_column(self.snapshot, "artist")
        titles = get_text_column(self.snapshot, "title")

        def create_track(entry: lists.ListEntry) -> tracks.Track:
            if isinstance(entry, MissingEntry):
                return tracks.Track(entry.item, entry.clip, math.nan, is_missing=True)
            clip = dataset.clips[entry] if dataset.clips else None
            duration = float(seconds[entry])
            return tracks.Track(dataset.ids[entry], clip, duration, artists[entry], titles[entry])

        return list(map(create_track, self.entries))

    def __iter__(self) -> Iterator[str]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        return f"<Playlist: {self.items}>"

    def save(self, name: str) -> None:
        """Store the playlist in the project, replacing any with that ``name``."""
        lists.save_list(
            self.snapshot_cache.store, self.snapshot.items, PLAYLIST, name, self.entries
        )

    def export(self, path: AnyPath, **options: Unpack[ExportOptions]) -> Path:
        """Write a list, a picture of the route, one mixed audio file, a zip, or a folder of copies.

        The suffix of ``path`` selects the format, and no suffix means a folder.

        Parameters
        ----------
        path
            The file or the directory to write.
        relative : bool
            Write M3U8 paths relative to the playlist.
        prefix : tuple[str, str]
            The start of the M3U8 paths, and its replacement.
        uris : bool
            Percent-encode every M3U8 entry.
        plain_paths : bool
            Write #, ? and % in M3U8 paths as they are, as MPD requires.
        crossfade : float
            The seconds of overlap between tracks in a mix, by default 4.
        numbered : bool
            Start the name of each copy with its position. This is the default.
        force : bool
            Replace any existing file that is not a source.
        """
        return self.export_all([path], **options)[0]

    def export_all(self, paths: Sequence[AnyPath], **options: Unpack[ExportOptions]) -> list[Path]:
        """Export to each of ``paths``. If any fails its checks, none is written."""
        if not paths:
            return []
        writer = create_output_writer(self.snapshot_cache.store, force=options.pop("force", False))
        exporter_options: dict[str, Any] = {**options}
        return PlaylistExporter(self, writer, **exporter_options).write_outputs(paths)


def load_playlists(
    snapshot_cache: SnapshotCache, snapshot: MapSnapshot, kind: str
) -> dict[str, Playlist]:
    """Return the stored lists of one kind, by name."""
    with snapshot_cache.store.begin_read(snapshot.items.project_uid) as connection:
        stored_lists = lists.load_lists(connection, snapshot.items, kind)
    return {
        name: Playlist(snapshot_cache, snapshot, entries) for name, entries in stored_lists.items()
    }
