"""Format a list of tracks as an M3U8 playlist.

VLC parses every entry as a URI reference, MPD as a literal path, and mpv as a literal path unless
it has a scheme. They agree on most names, so only the others are percent-encoded by default.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

from sonomap.errors import Parameter, UsageError
from sonomap.export.tracks import Track
from sonomap.paths.spelling import respell_prefix

# Line breaks of any kind, bytes that are not UTF-8, and whitespace that players trim.
_INVALID_IN_LINE = re.compile("[\0-\x1f\x85\u2028\u2029\ud800-\udfff]|^\\s|\\s$")
_URI_SYNTAX = re.compile(r"[#?]|%[0-9a-fA-F]{2}")


def format_m3u8(
    tracks: Sequence[Track],
    *,
    relative_to: Path | None = None,
    prefix: tuple[str, str] | None = None,
    uris: bool = False,
    plain_paths: bool = False,
) -> str:
    """Return the text of a playlist.

    ``prefix`` is a local directory and its replacement on the player. ``uris`` percent-encodes
    every entry. ``plain_paths`` encodes only the entries that a line cannot hold, as MPD requires.
    An empty replacement implies it, because only MPD reads paths relative to a music directory.
    """
    if uris and plain_paths:
        raise UsageError(
            t"{Parameter('uris')} and {Parameter('plain_paths')} are mutually exclusive: "
            t"choose one."
        )
    if prefix and not prefix[1]:
        plain_paths = True
    lines = ["#EXTM3U"]
    for track in tracks:
        path, start, end = track.required_clip
        seconds = max(1, round(track.seconds)) if track.seconds > 0 else -1
        lines.append(f"#EXTINF:{seconds},{_INVALID_IN_LINE.sub(' ', track.caption)}")
        if end is not None:
            lines += [f"#EXTVLCOPT:start-time={start:.3f}", f"#EXTVLCOPT:stop-time={end:.3f}"]
        if prefix:
            location = _replace_prefix(path, *prefix)
        elif relative_to:
            location = _make_relative(path, relative_to)
            if not uris and _INVALID_IN_LINE.search(location):
                location = path  # mpv decodes only absolute URIs
        else:
            location = path
        lines.append(_format_entry(location, uris=uris, plain_paths=plain_paths))
    return "\n".join(lines) + "\n"


def _replace_prefix(path: str, old_prefix: str, new_prefix: str) -> str:
    directory = respell_prefix(Path(old_prefix), Path(path))
    if not Path(path).is_relative_to(directory):
        raise UsageError(t"{path} does not start with {directory}: correct {Parameter('prefix')}.")
    remainder = Path(path).relative_to(directory).as_posix()
    if not new_prefix:
        return _disambiguate_relative(remainder)
    if "://" in new_prefix:
        return new_prefix.rstrip("/") + "/" + quote(os.fsencode(remainder))
    separator = "\\" if "\\" in new_prefix else "/"
    return new_prefix.rstrip("/\\") + separator + remainder.replace("/", separator)


def _make_relative(path: str, directory: Path) -> str:
    if Path(path).anchor != directory.anchor:
        return path
    start = respell_prefix(directory, Path(path))
    return _disambiguate_relative(Path(os.path.relpath(path, start)).as_posix())


def _disambiguate_relative(path: str) -> str:
    """Prepend ``./`` if ``path`` would parse as a comment, an option, a scheme or a drive."""
    is_ambiguous = path.startswith(("#", "-", " ")) or ":" in path.partition("/")[0]
    return "./" + path if is_ambiguous else path


def _format_entry(location: str, *, uris: bool, plain_paths: bool) -> str:
    if "://" in location:
        return _INVALID_IN_LINE.sub(lambda match: quote(os.fsencode(match[0])), location)
    is_misread_by_vlc = not plain_paths and _URI_SYNTAX.search(location)
    if uris or is_misread_by_vlc or _INVALID_IN_LINE.search(location):
        return _encode_uri(location)
    return "./" + location if location.startswith(("#", "-")) else location


def _encode_uri(location: str) -> str:
    """Encode a path of either operating system, since a prefix may name another machine."""
    windows_path = PureWindowsPath(location)
    if windows_path.is_absolute():
        encoded = quote(os.fsencode(windows_path.as_posix()), safe="/:")
        is_unc = encoded.startswith("//")
        return ("file:" if is_unc else "file:///") + encoded
    if location.startswith("/"):
        return "file://" + quote(os.fsencode(location))
    return quote(os.fsencode(location.removeprefix("./")))
