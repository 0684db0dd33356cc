"""Naming analyzed files and their slices, and assembling them into a Dataset."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.descriptors import convert_to_metadata
from sonomap.dataset import Clip, Column, Dataset, Floats, SkippedItem, create_text_column
from sonomap.errors import Message, Parameter
from sonomap.paths.placeholders import PLACEHOLDER_REASON
from sonomap.scaling import ScalingPlan


@dataclass(frozen=True)
class FileTable:
    """Analyzed files, in columns with one entry for each file."""

    source_directories: Mapping[str, str]
    """The directory of each source, by its name."""
    source_names: Sequence[str]
    """The name of each file's source."""
    relative_paths: Sequence[str]
    """Each file's path relative to its source, with forward slashes."""
    metadata: Mapping[str, Sequence[str] | Column]
    item_counts: NDArray[np.int64]
    """The number of items in each file."""


class LazyClips(Sequence[Clip]):
    """Creates each clip on access, because a million paths would dominate the time to load."""

    def __init__(self, files: FileTable, spans: NDArray[np.float64] | None) -> None:
        self._files = files
        self._spans = spans
        self.file_indices = np.repeat(np.arange(len(files.relative_paths)), files.item_counts)

    def __len__(self) -> int:
        return len(self.file_indices)

    def __getitem__(self, row: Any) -> Any:
        relative_path = self._files.relative_paths[self.file_indices[row]]
        path = os.path.join(self.get_source_directory(row), *relative_path.split("/"))
        return Clip(path) if self._spans is None else Clip(path, *self._spans[row].tolist())

    def get_source_directory(self, row: int) -> str:
        """Return the directory of the source that contains item ``row``."""
        source_name = self._files.source_names[self.file_indices[row]]
        return self._files.source_directories[source_name]


def assign_source_names(paths: Sequence[str], reserved_names: Sequence[str] = ()) -> list[str]:
    """Name each directory by its base name, with a numeric suffix if that is in use."""
    names = list(reserved_names)
    for path in paths:
        base_name = os.path.basename(path) or path.strip(":\\/") or "root"
        name = base_name
        suffix_number = 1
        while name in names:
            suffix_number += 1
            name = f"{base_name}-{suffix_number}"
        names.append(name)
    return names[len(reserved_names) :]


def format_item_name(sources: Mapping[str, str], source_name: str, relative_path: str) -> str:
    """Return a file's id, which starts with ``source_name`` only if there are several sources."""
    return f"{source_name}/{relative_path}" if len(sources) > 1 else relative_path


def assemble_dataset(
    files: FileTable,
    *,
    spans: NDArray[np.float64],
    vectors: Floats,
    descriptors: Floats,
    is_sliced: bool,
    columns: list[str],
    plan: ScalingPlan,
    skipped: list[SkippedItem],
) -> Dataset:
    """Build a dataset from the items of ``files``.

    ``spans`` is (items, 2) in seconds, ``vectors`` is (items, columns) and ``descriptors`` is
    (items, descriptors), each in the order of ``files``. The ids of slices end in their time span.
    """
    clips = LazyClips(files, spans if is_sliced else None)
    file_metadata = dict(files.metadata)
    ids = list(files.relative_paths)
    if len(files.source_directories) > 1:
        ids = [f"{source}/{path}" for source, path in zip(files.source_names, ids, strict=True)]
        file_metadata["source"] = files.source_names
    top_directories = _find_top_directories(files.relative_paths)
    file_metadata["folder"] = [
        directory or source
        for directory, source in zip(top_directories, files.source_names, strict=True)
    ]
    metadata: dict[str, Column] = {"seconds": spans[:, 1] - spans[:, 0]}
    if is_sliced:
        file_metadata["file"] = ids
        metadata["start"] = spans[:, 0]
        slices = zip(clips.file_indices.tolist(), _format_time_fragments(spans), strict=True)
        ids = [ids[file_index] + fragment for file_index, fragment in slices]
    metadata |= convert_to_metadata(descriptors)
    for column_name, values in file_metadata.items():
        metadata[column_name] = create_text_column(values)[clips.file_indices]
    return Dataset(ids, vectors, columns, skipped, metadata, plan, clips)


def format_no_audio_message(skipped: Sequence[SkippedItem], location: str) -> Message:
    """Explain why the sources at ``location`` gave no item."""
    if not skipped:
        return Message(
            t"There is no audio file in {location}: check the path and any {Parameter('exclude')}."
        )
    if all(reason == PLACEHOLDER_REASON for _, reason in skipped):
        return Message(
            f"{location} contains only cloud placeholders: download the audio files first."
        )
    item, reason = skipped[0]
    return Message(
        f"None of the {len(skipped):,} audio files in {location} could be analysed "
        f"({item} is {reason}): check that they play."
    )


def _format_time_fragments(spans: NDArray[np.float64]) -> list[str]:
    """Return a fragment such as ``#t=12,15`` for each span, rounded to milliseconds."""
    # Files share most of their spans, so each is formatted once. As complex numbers, they sort
    # faster than as rows.
    packed_spans = spans.round(3).view(complex).ravel()
    unique_spans, inverse_indices = np.unique(packed_spans, return_inverse=True)
    fragments = [f"#t={span.real:.10g},{span.imag:.10g}" for span in unique_spans.tolist()]
    return create_text_column(fragments)[inverse_indices].tolist()


def _find_top_directories(paths: Sequence[str]) -> list[str]:
    """Return each path's first directory below the common ancestor, or else that ancestor."""
    if not paths:
        return []
    ancestor = posixpath.commonpath([posixpath.dirname(min(paths)), posixpath.dirname(max(paths))])
    ancestor_name = posixpath.basename(ancestor)
    start = len(ancestor) + 1 if ancestor else 0
    directories = []
    for path in paths:
        end = path.find("/", start)
        directories.append(path[start:end] if end >= 0 else ancestor_name)
    return directories
