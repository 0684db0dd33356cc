"""Export a list of tracks as JSON, as a directory of copies, or as a ZIP archive."""

import json
import os
import re
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from sonomap.dataset import Clip
from sonomap.errors import InputError, Operation, SonomapError, UsageError
from sonomap.paths.placeholders import PLACEHOLDER_REASON, is_placeholder
from sonomap.text import escape_surrogates, fold_case, format_count
lazy from sonomap.audio.io.playback import encode_clip_as_wav, read_clip

_INVALID_NAME_CHARACTER = re.compile(r'[\0-\x1f<>:"/\\|?*]')
_WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_MAX_STEM_BYTES = 200
_MIN_NUMBER_DIGITS = 2
_WAV_SAMPLE_BYTES = 3


@dataclass(frozen=True)
class Track:
    """An entry of a playlist or a collection."""

    item: str
    """The item's name in the project."""
    clip: Clip | None
    """The audio file and time span, or None for a table row without audio."""
    seconds: float
    """The duration. It is not a positive number if unknown."""
    artist: str = ""
    title: str = ""
    is_missing: bool = False
    """Whether the item is no longer in the project."""

    @property
    def caption(self) -> str:
        """One line of "artist - title". The file name substitutes for an unknown title."""
        caption = self.title or self.item.rpartition("/")[2]
        if self.artist:
            caption = f"{self.artist} - {caption}"
        return " ".join(escape_surrogates(caption).split())

    @property
    def required_clip(self) -> Clip:
        """``clip``, for an export that requires audio. Raises ``UsageError`` if there is none."""
        if self.clip is None:
            raise UsageError(f"{self.item} has no audio: export this playlist as .json or .png.")
        return self.clip


def format_tracks_json(tracks: Sequence[Track]) -> str:
    return json.dumps([_serialize_track(track) for track in tracks], indent=1)


def _serialize_track(track: Track) -> dict[str, object]:
    entry: dict[str, object] = {"item": track.item, "artist": track.artist, "title": track.title}
    if track.is_missing:
        entry["missing"] = True
    entry["seconds"] = track.seconds if track.seconds > 0 else None
    if track.clip:
        entry |= {"path": track.clip.path, "start": track.clip.start, "end": track.clip.end}
    return entry


def check_tracks_readable(tracks: Sequence[Track], *, decode_all: bool = False) -> None:
    """Raise an ``InputError`` that names every file of ``tracks`` that cannot be read.

    A slice must decode. A whole file is only copied, so it must decode only with ``decode_all``.
    """
    clips_by_path = {track.required_clip.path: track.required_clip for track in tracks}
    problems = []
    for path, clip in clips_by_path.items():
        problem = _find_read_problem(clip, decode=decode_all or clip.end is not None)
        if problem:
            problems.append(f"{escape_surrogates(path)} ({problem})")
    if problems:
        raise InputError(
            t"Nothing was written, because {format_count(len(problems), 'file')} cannot be read: "
            t"{'; '.join(problems)}. Restore each, or update the project with {Operation('build')}."
        )


def _find_read_problem(clip: Clip, *, decode: bool) -> str | None:
    if is_placeholder(clip.path):
        return PLACEHOLDER_REASON
    try:
        if decode:
            next(read_clip(clip), None)
        else:
            with open(clip.path, "rb") as file:
                file.read(1)
    except FileNotFoundError:
        return "missing, or its drive is unplugged"
    except OSError as error:
        return error.strerror or str(error)
    except SonomapError as error:
        return str(error)
    return None


def assign_copy_names(tracks: Sequence[Track], numbered: bool) -> Iterator[tuple[str, Clip]]:
    """Yield each track's clip with a file name that is unique and valid on any file system.

    With ``numbered``, each name starts with the track's position. A slice becomes a WAV file.
    """
    digit_count = max(_MIN_NUMBER_DIGITS, len(str(len(tracks))))
    used_names: set[str] = set()
    for number, track in enumerate(tracks, 1):
        stem, suffix = _split_copy_name(track.required_clip)
        if numbered:
            stem = f"{number:0{digit_count}} {stem}"
        if _WINDOWS_DEVICE_NAME.fullmatch(stem):
            stem = f"_{stem}"
        name = stem + suffix
        copy_number = 1
        while fold_case(name) in used_names:
            copy_number += 1
            name = f"{stem} ({copy_number}){suffix}"
        used_names.add(fold_case(name))
        yield name, track.required_clip


def _split_copy_name(clip: Clip) -> tuple[str, str]:
    """Return the sanitized stem and suffix for a copy of ``clip``."""
    name = _INVALID_NAME_CHARACTER.sub("_", escape_surrogates(os.path.basename(clip.path)))
    stem, suffix = os.path.splitext(name)
    if clip.end is not None:
        stem = f"{stem} {clip.start:g}s"
        suffix = ".wav"
    return stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore"), suffix


def copy_clip(clip: Clip, target: IO[bytes]) -> None:
    """Write a whole file unchanged, or a slice as 24-bit WAV."""
    if clip.end is None:
        with open(clip.path, "rb") as source:
            shutil.copyfileobj(source, target)
    else:
        target.write(encode_clip_as_wav(clip, bytes_per_sample=_WAV_SAMPLE_BYTES))


def write_zip(tracks: Sequence[Track], path: Path, *, numbered: bool = True) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, clip in assign_copy_names(tracks, numbered):
            with archive.open(name, "w", force_zip64=True) as target:
                copy_clip(clip, target)
