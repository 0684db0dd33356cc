"""Read Echo Nest analyses: its own and Spotify's JSON, and the Million Song Dataset's HDF5."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.features.segments import COLUMNS, GROUPS, SCALARS, compute_segment_statistics
from sonomap.dataset import Dataset, SkippedItem, create_text_column
from sonomap.errors import InputError, SonomapError
from sonomap.runtime.extras import import_optional
from sonomap.runtime.progress import track_progress
from sonomap.scaling import ScalingPlan
from sonomap.tables.compression import check_expanded_size

_VECTOR_FIELDS = ("pitches", "timbre")
_VECTOR_FIELD_SIZE = 12
_HDF5_TAG_FIELDS = frozendict(artist="artist_name", title="title", album="release")
_TAG_NAMES = tuple(_HDF5_TAG_FIELDS)
_MALFORMED_FILE_ERRORS = (OSError, ValueError, KeyError, TypeError, AttributeError, IndexError)


class _Analysis(NamedTuple):
    track_id: str
    """Empty if the file does not state one."""
    tags: dict[str, str]
    segment_fields: dict[str, Any]
    """For each field, an array-like with one entry per segment."""


def read_analyses(paths: Sequence[str], root: str | None) -> Dataset:
    """Read analysis files as rows of segment statistics, and list failures in ``skipped``.

    A track without an id is named by its path relative to ``root``, or in full if that is None.
    """
    vectors = {}
    tags = {}
    skipped = []
    with track_progress("Reading analyses", len(paths), "files") as advance:
        for path in paths:
            name = (os.path.relpath(path, root) if root else path).replace(os.sep, "/")
            top_directory = name.rpartition("/")[0].partition("/")[0]
            read_tracks = _read_json if path.lower().endswith(".json") else _read_hdf5
            try:
                for analysis in read_tracks(path):
                    item = analysis.track_id or name
                    vector = _compute_vector(analysis.segment_fields)
                    if vector is None:
                        skipped.append(SkippedItem(item, "empty: it has no usable segments"))
                    else:
                        vectors[item] = vector
                        tags[item] = analysis.tags | {"folder": top_directory}
            except SonomapError:  # it is a ValueError, which the next clause would catch
                raise
            except _MALFORMED_FILE_ERRORS:
                skipped.append(SkippedItem(name, "unreadable: it is not an Echo Nest analysis"))
            advance(1)
    if not vectors:
        example = f" ({skipped[0].item} is {skipped[0].reason})" if skipped else ""
        raise InputError(
            f"{root or 'The source'} holds neither audio nor a readable Echo Nest analysis"
            f"{example}: check the path."
        )
    return Dataset(
        ids=list(vectors),
        matrix=np.array(list(vectors.values()), np.float32),
        columns=COLUMNS,
        skipped=skipped,
        metadata={
            name: create_text_column([track_tags.get(name, "") for track_tags in tags.values()])
            for name in (*_TAG_NAMES, "folder")
        },
        plan=ScalingPlan(groups=GROUPS),
    )


def _compute_vector(segment_fields: Mapping[str, Any]) -> NDArray[np.floating] | None:
    """Return the statistics of the segments whose values are all finite, or None without any."""
    if not len(segment_fields["duration"]):
        return None
    vector_rows = [
        np.asarray(segment_fields[name], float).reshape(-1, _VECTOR_FIELD_SIZE).T
        for name in _VECTOR_FIELDS
    ]
    scalar_rows = [np.asarray(segment_fields[name], float) for name in SCALARS]
    segments = np.vstack(vector_rows + scalar_rows)
    segments = segments[:, np.isfinite(segments).all(axis=0)]
    return compute_segment_statistics(segments) if segments.size else None


def _read_json(path: str) -> Iterator[_Analysis]:
    with open(path, "rb") as file:
        document = json.load(file)
    metadata = document.get("meta") or {}
    tags = {name: str(metadata.get(name) or "") for name in _TAG_NAMES}
    segment_fields = {
        name: [segment[name] for segment in document["segments"]]
        for name in (*_VECTOR_FIELDS, *SCALARS)
    }
    yield _Analysis("", tags, segment_fields)


def _read_hdf5(path: str) -> Iterator[_Analysis]:
    # The format stores each segment's start in place of its duration.
    field_names = [*_VECTOR_FIELDS, "start", *(name for name in SCALARS if name != "duration")]
    with import_optional("h5py", "hdf5").File(path, "r") as file:
        analysis_group = file["analysis"]
        datasets = [*analysis_group.values(), file["metadata/songs"]]
        byte_count = sum(dataset.nbytes for dataset in datasets)
        check_expanded_size(path, byte_count, "split it, or save it without compression")
        songs = file["analysis/songs"][:]
        metadata = file["metadata/songs"][:]
        for index, song in enumerate(songs):
            segment_fields = {}
            for name in field_names:
                offsets = songs[f"idx_segments_{name}"]
                end = offsets[index + 1] if index + 1 < len(songs) else None
                segment_fields[name] = analysis_group[f"segments_{name}"][offsets[index] : end]
            segment_fields["duration"] = np.diff(segment_fields["start"], append=song["duration"])
            tags = {
                name: metadata[index][field].decode(errors="replace")
                for name, field in _HDF5_TAG_FIELDS.items()
                if field in metadata.dtype.names
            }
            yield _Analysis(song["track_id"].decode(), tags, segment_fields)
