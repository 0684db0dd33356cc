"""Finding the audio files in a directory tree."""

import fnmatch
import os
import re
import stat
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sonomap.paths.fingerprint import Fingerprint, compute_fingerprint, compute_legacy_fingerprint
from sonomap.paths.placeholders import PLACEHOLDER_REASON, has_placeholder_flags
from sonomap.paths.spelling import PathSpellings
from sonomap.text import normalize_text

_AUDIO_SUFFIXES = frozenset(
    """
    wav wave bwf rf64 w64 aif aiff aifc caf au snd flac ogg oga opus spx mp3 mp2 m4a m4b m4r mp4
    aac wma wv ape tta tak mpc ac3 dts amr mka webm dsf dff voc
    """.split()
)
# A file whose suffix is in neither set is opened to check its magic number.
_NON_AUDIO_SUFFIXES = frozenset(
    """
    asd als adg alc reapeaks pkf pek sfk mid midi nki nkm nkr fxp sfz exs rx2 sf2 jpg jpeg png gif
    bmp webp pdf txt nfo md html xml json csv m3u m3u8 pls cue log lrc db ini url zip rar ogv py
    pyc
    """.split()
)
_AUDIO_MAGIC = re.compile(rb"(RIFF|RF64)....WAVE|FORM....AIF[FC]|fLaC|OggS|ID3[\2-\4]|caff", re.S)
_AUDIO_MAGIC_BYTES = 12
# Other names with a leading dot are scanned, because album titles can have one.
_SYSTEM_DIRECTORY = re.compile(
    r"__MACOSX|\$RECYCLE\.BIN|System Volume Information|@eaDir|lost\+found|\.Trash.*"
    r"|\.(git|hg|svn|venv|cache|AppleDouble|Spotlight-V100|fseventsd|TemporaryItems|stversions)"
)
# Before macOS 14, iCloud Drive replaces an evicted file with a hidden stub.
_ICLOUD_STUB = re.compile(r"\.(.+)\.icloud", re.S)
_APPLE_DOUBLE_PREFIX = "._"

type _DirectoryId = tuple[int, int | str]
"""The device, and the inode or, on a file system without inodes, the real path."""


@dataclass
class ScanResult:
    """The content of a directory tree. Names are relative to its root, with forward slashes."""

    files: dict[str, Fingerprint] = field(default_factory=dict)
    legacy_fingerprints: dict[str, Fingerprint] = field(default_factory=dict)
    """The fingerprints that release 0.1 computed, where they differ from those in ``files``."""
    placeholders: set[str] = field(default_factory=set)
    """Files whose content is in the cloud. They are not opened, and are not in ``files``."""
    skip_reasons: dict[str, str] = field(default_factory=dict)
    """Entries that cannot be opened, with the cause."""
    unreachable_prefixes: list[str] = field(default_factory=list)
    """Prefixes under which files may exist although none was seen."""


def has_audio_suffix(name: str) -> bool:
    return _get_suffix(name) in _AUDIO_SUFFIXES


def group_sources(paths: Sequence[str]) -> dict[str, list[str] | None]:
    """Map each directory to the names of the files selected in it, or to None for all files."""
    names_by_directory: dict[str, list[str] | None] = {}
    spellings = PathSpellings()
    for path in paths:
        if os.path.isfile(path):
            directory, name = os.path.split(path)
            names = names_by_directory.setdefault(spellings.intern_path(directory), [])
            if names is not None:
                names.append(name)
        else:
            names_by_directory[spellings.intern_path(path)] = None
    return names_by_directory


def scan_directory(
    root: str, exclude: str | Sequence[str] = (), selected_names: Sequence[str] | None = None
) -> ScanResult:
    """Walk ``root``, following symbolic links and visiting each directory once.

    Each shell pattern in ``exclude`` is matched against the name and the relative path of each
    entry, regardless of case and normalization form. ``selected_names`` restricts the scan to
    those files of ``root``.
    """
    is_excluded = _compile_exclusions([exclude] if isinstance(exclude, str) else exclude)
    selected_paths = PathSpellings(os.path.join(root, name) for name in selected_names or ())
    result = ScanResult()
    visited_ids: set[_DirectoryId] = set()
    pending_directories = deque([("", root)])
    while pending_directories:
        prefix, directory = pending_directories.pop()
        linked_directories = []
        for entry in _list_directory(directory, prefix, visited_ids, result):
            stub_match = _ICLOUD_STUB.fullmatch(entry.name)
            base_name = stub_match[1] if stub_match else entry.name
            name = prefix + base_name
            if selected_names is not None and not selected_paths.find_spelling(
                os.path.join(root, base_name)
            ):
                continue
            if exclude and (is_excluded(base_name) or is_excluded(name)):
                continue
            if stub_match:
                _add_placeholder(name, result)
            elif entry.is_dir(follow_symlinks=False):
                if _SYSTEM_DIRECTORY.fullmatch(entry.name):
                    continue
                if _is_placeholder_entry(entry):
                    _add_placeholder_directory(name, result)
                else:
                    pending_directories.append((name + "/", entry.path))
            elif not entry.name.startswith(_APPLE_DOUBLE_PREFIX):
                is_directory_link = _add_entry(entry, name, result)
                if is_directory_link:
                    linked_directories.append((name + "/", entry.path))
        # Links are visited last, so that a directory with both kinds of path keeps its real name.
        pending_directories.extendleft(sorted(linked_directories))
    return result


def _list_directory(
    directory: str, prefix: str, visited_ids: set[_DirectoryId], result: ScanResult
) -> list[os.DirEntry[str]]:
    """Return the entries, or none if ``directory`` was already visited or cannot be read."""
    try:
        status = os.stat(directory)
        directory_id = (status.st_dev, status.st_ino or os.path.realpath(directory))
        if directory_id in visited_ids:
            return []
        visited_ids.add(directory_id)
        with os.scandir(directory) as listing:
            entries = list(listing)
    except OSError as error:
        result.unreachable_prefixes.append(prefix)
        if prefix:
            result.skip_reasons[prefix] = f"unreadable folder: {error.strerror}"
        return []
    if not entries and not prefix:  # the mount point of a disconnected drive
        result.unreachable_prefixes.append(prefix)
    return entries


def _get_suffix(name: str) -> str:
    return name.rpartition(".")[2].lower()


def _compile_exclusions(patterns: Sequence[str]) -> Callable[[str], bool]:
    normalized = [normalize_text(pattern).replace(os.sep, "/").strip("/") for pattern in patterns]
    regex = re.compile("|".join(map(fnmatch.translate, normalized)), re.IGNORECASE)
    return lambda name: regex.match(normalize_text(name)) is not None


def _is_placeholder_entry(entry: os.DirEntry[str]) -> bool:
    try:
        return has_placeholder_flags(entry.stat(), from_listing=not entry.is_symlink())
    except OSError:
        return False


def _add_placeholder(name: str, result: ScanResult) -> None:
    result.placeholders.add(name)
    if has_audio_suffix(name):
        result.skip_reasons[name] = PLACEHOLDER_REASON


def _add_placeholder_directory(name: str, result: ScanResult) -> None:
    result.unreachable_prefixes.append(name + "/")
    result.skip_reasons[name + "/"] = PLACEHOLDER_REASON


def _add_entry(entry: os.DirEntry[str], name: str, result: ScanResult) -> bool:
    """Record a file or a symbolic link. Return whether it links to a directory to visit."""
    suffix = _get_suffix(entry.name)
    if suffix in _NON_AUDIO_SUFFIXES and not entry.is_symlink():
        return False
    try:
        status = entry.stat()
    except OSError as error:
        result.unreachable_prefixes.append(name + "/")  # it may link to a disconnected drive
        if suffix in _AUDIO_SUFFIXES:
            cause = "broken link" if entry.is_symlink() else "unreadable"
            result.skip_reasons[name] = f"{cause}: {error.strerror}"
        return False
    if _is_placeholder_entry(entry):
        if stat.S_ISDIR(status.st_mode):
            _add_placeholder_directory(name, result)
        else:
            _add_placeholder(name, result)
        return False
    if stat.S_ISREG(status.st_mode) and (suffix in _AUDIO_SUFFIXES or _has_audio_magic(entry.path)):
        result.files[name] = compute_fingerprint(entry.path, status)
        legacy_fingerprint = compute_legacy_fingerprint(status)
        if legacy_fingerprint != result.files[name]:
            result.legacy_fingerprints[name] = legacy_fingerprint
    return stat.S_ISDIR(status.st_mode)


def _has_audio_magic(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            return bool(_AUDIO_MAGIC.match(file.read(_AUDIO_MAGIC_BYTES)))
    except OSError:
        return False
