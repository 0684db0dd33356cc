"""The inputs of ``read_table``: its options, and the files that a source path contains.

This module imports no table library, so a build can check its inputs before it loads one.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sonomap.audio.io.scan import has_audio_suffix
from sonomap.errors import InvalidParameterError
from sonomap.paths.placeholders import is_placeholder
from sonomap.tables.idx_paths import find_image_files

ECHONEST_SUFFIX = re.compile(r"\.(json|h5)$", re.IGNORECASE)
_TABLE_SUFFIX = re.compile(
    r"\.((csv|tsv|tab|txt|data)(\.gz)?|parquet|pq|npy|npz)$|idx\d-ubyte(\.gz)?$", re.IGNORECASE
)


@dataclass(frozen=True)
class TableOptions:
    """The validated keywords of ``read_table``, which documents them."""

    columns: Sequence[str] = ()
    drop: Sequence[str] = ()
    id_column: str | None = None
    scale: str = "auto"
    decimal: str | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.scale not in ("auto", "standard", "none"):
            raise InvalidParameterError("scale", self.scale, "auto, standard or none")
        if self.decimal not in (None, ".", ","):
            raise InvalidParameterError("decimal", self.decimal, "a point or a comma")


def list_table_files(path: str) -> list[str]:
    """Return ``path`` if it is a table, or a directory's IDX images or Echo Nest analyses.

    The result is empty for any other file, and for a directory that contains audio.
    A subdirectory that is a cloud placeholder is not listed. It is returned with any analyses,
    so that the caller can tell that they are incomplete.
    """
    if not os.path.isdir(path):
        return [path] if _TABLE_SUFFIX.search(path) or ECHONEST_SUFFIX.search(path) else []
    analysis_paths = []
    placeholder_directories = []
    for directory, subdirectory_names, file_names in os.walk(path):
        if any(map(has_audio_suffix, file_names)):
            return []
        for name in list(subdirectory_names):
            subdirectory = os.path.join(directory, name)
            if is_placeholder(subdirectory):
                subdirectory_names.remove(name)
                placeholder_directories.append(subdirectory)
        if directory == path and (image_paths := find_image_files(path)):
            return image_paths
        analysis_paths += [
            os.path.join(directory, name)
            for name in file_names
            if ECHONEST_SUFFIX.search(name) and not name.startswith("._")
        ]
    return sorted(analysis_paths + placeholder_directories) if analysis_paths else []
