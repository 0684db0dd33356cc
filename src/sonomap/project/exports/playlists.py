"""Write a playlist as a list, a picture, a mix, a zip or a directory of copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sonomap.errors import NotFoundError, UsageError
from sonomap.export import tracks
from sonomap.export.m3u8 import format_m3u8
from sonomap.export.writer import OutputWriter, get_output_suffix
from sonomap.paths import AnyPath, resolve_path
from sonomap.project.query.columns import get_color_column
from sonomap.runtime.progress import log_message
from sonomap.text import format_count
lazy from sonomap.audio.io.encode import encode_blocks
lazy from sonomap.export.mix import mix_tracks
lazy from sonomap.project.playlist import Playlist
lazy from sonomap.report.map_figure import save_figure
lazy from sonomap.report.route_figure import plot_route

_LIST_FORMATS = (".m3u8", ".m3u")
_MIX_FORMATS = (".wav", ".flac", ".mp3", ".m4a", ".opus", ".ogg")
_DIRECTORY = ""
FORMATS = (*_LIST_FORMATS, ".json", ".zip", ".png", ".svg", *_MIX_FORMATS)


@dataclass(frozen=True)
class PlaylistExporter:
    """The options are those of ``Playlist.export``."""

    playlist: Playlist
    writer: OutputWriter
    relative: bool = False
    prefix: tuple[str, str] | None = None
    uris: bool = False
    plain_paths: bool = False
    crossfade: float = 4.0
    numbered: bool = True

    def write_outputs(self, paths: Sequence[AnyPath]) -> list[Path]:
        """Check all of ``paths`` and the audio that they need, and only then write each."""
        outputs = [(Path(resolve_path(path)), _get_format(path)) for path in paths]
        for path, suffix in outputs:
            self._check_output(path, suffix)
        for path, suffix in outputs:
            self._write_output(path, suffix)
        return [path for path, _ in outputs]

    def write_copies(self, directory: Path) -> None:
        """Copy the tracks into ``directory``, whatever the suffix of its name."""
        self._check_output(directory, _DIRECTORY)
        self._write_output(directory, _DIRECTORY)

    @cached_property
    def _tracks(self) -> list[tracks.Track]:
        """Omit missing items, because another sound may have been saved at the same path."""
        if missing := self.playlist.missing:
            if not self.playlist.rows:
                raise NotFoundError(f"Every item is missing: {', '.join(missing)}.")
            log_message(
                f"Left out {format_count(len(missing), 'missing item')}: {', '.join(missing)}."
            )
        return [track for track in self.playlist.tracks if not track.is_missing]

    def _check_output(self, path: Path, suffix: str) -> None:
        if suffix == _DIRECTORY:
            if path.exists() and not path.is_dir():
                raise UsageError(f"{path} is a file: give a directory for the copies.")
            copies = tracks.assign_copy_names(self._tracks, self.numbered)
            self.writer.check_paths([path / name for name, _ in copies])
        else:
            self.writer.check_paths([path])
        if suffix in _LIST_FORMATS:
            self._format_list(path)  # raises for invalid options
        elif suffix in (_DIRECTORY, ".zip", *_MIX_FORMATS):
            tracks.check_tracks_readable(self._tracks, decode_all=suffix in _MIX_FORMATS)

    def _write_output(self, path: Path, suffix: str) -> None:
        if suffix == _DIRECTORY:
            self._copy_tracks(path)
            return
        with self.writer.write_file(path) as temporary_path:
            if suffix in _LIST_FORMATS:
                temporary_path.write_bytes(self._format_list(path).encode())
            elif suffix == ".json":
                temporary_path.write_text(tracks.format_tracks_json(self.playlist.tracks))
            elif suffix == ".zip":
                tracks.write_zip(self._tracks, temporary_path, numbered=self.numbered)
            elif suffix in _MIX_FORMATS:
                self._write_mix(temporary_path, suffix)
            else:
                self._draw_route(temporary_path, suffix)

    def _format_list(self, path: Path) -> str:
        return format_m3u8(
            self._tracks,
            relative_to=path.parent if self.relative else None,
            prefix=self.prefix and (resolve_path(self.prefix[0]), self.prefix[1]),
            uris=self.uris,
            plain_paths=self.plain_paths,
        )

    def _copy_tracks(self, directory: Path) -> None:
        clips = dict(tracks.assign_copy_names(self._tracks, self.numbered))
        with self.writer.write_files([directory / name for name in clips]) as temporary_paths:
            for clip, temporary_path in zip(clips.values(), temporary_paths, strict=True):
                with temporary_path.open("wb") as file:
                    tracks.copy_clip(clip, file)

    def _write_mix(self, path: Path, suffix: str) -> None:
        with path.open("wb") as file:
            encode_blocks(mix_tracks(self._tracks, max(0.0, self.crossfade)), file, suffix)

    def _draw_route(self, path: Path, suffix: str) -> None:
        snapshot = self.playlist.snapshot
        title, values = get_color_column(
            snapshot, self.playlist.snapshot_cache.get_labels(snapshot)
        )
        captions = [track.caption for track in self._tracks]
        figure = plot_route(snapshot.xy, values, snapshot.xy[self.playlist.rows], captions, title)
        save_figure(figure, path, suffix)


def _get_format(path: AnyPath) -> str:
    if not Path(path).suffix or Path(resolve_path(path)).is_dir():
        return _DIRECTORY
    return get_output_suffix(path, FORMATS)
