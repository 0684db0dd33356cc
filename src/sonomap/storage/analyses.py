"""The spans, descriptors and feature vectors of audio files.

A space is a feature set with its slicing, such as ``timbre-3s-1s``.
"""

import json
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.pipeline.analysis import AnalysisFailure, FileAnalysis
from sonomap.dataset import Floats
from sonomap.scaling import ScalingPlan
from sonomap.storage import files
from sonomap.storage.analysis_status import SPAN_BYTES
from sonomap.storage.arrays import Arrays, load_arrays, save_arrays
from sonomap.storage.connection import Connection
from sonomap.storage.scaling_plans import deserialize_plan, serialize_plan
from sonomap.storage.settings import JsonObject, Setting
from sonomap.storage.sources import AudioRoot

_FETCH_SIZE = 64


@dataclass(frozen=True)
class SpaceDescription:
    """Stored so that reading a project never needs the code that computed its features."""

    columns: list[str]
    plan: ScalingPlan
    version: int | None = None
    """The feature set's. Format 1 did not record it, and had version 1 of every set."""


@dataclass(frozen=True)
class AnalyzedFiles:
    """The analyses of many files. The arrays of their items are concatenated."""

    file_ids: NDArray[np.int64]
    root_names: list[str]
    names: list[str]
    item_counts: NDArray[np.int64]
    spans: NDArray[np.float64]
    """(items, 2) seconds."""
    vectors: Floats
    """Flat."""
    descriptors: Floats
    """Flat."""


class FileVectors(NamedTuple):
    spans: NDArray[np.float64]
    vectors: Floats


def load_space_description(connection: Connection, space: str) -> SpaceDescription | None:
    record = _get_space_setting(space).load(connection)
    if record is None:
        return None
    plan = deserialize_plan(record["plan"])
    return SpaceDescription(record["columns"], plan, record.get("version"))


def save_space_description(
    connection: Connection, space: str, description: SpaceDescription
) -> None:
    record = {
        "columns": description.columns,
        "plan": serialize_plan(description.plan),
        "version": description.version,
    }
    _get_space_setting(space).save(connection, record)


def delete_space(connection: Connection, space: str) -> None:
    """Delete a space's description and all its analyses."""
    connection.execute("DELETE FROM analyses WHERE space = ?", [space])
    _get_space_setting(space).delete(connection)


def _get_space_setting(space: str) -> Setting[JsonObject | None]:
    return Setting(f"space:{space}", None)


def load_feature_model(connection: Connection, feature_set: str) -> Arrays:
    """Return what a feature set has learned from the library, which may be nothing."""
    return load_arrays(connection, f"features:{feature_set}")


def save_feature_model(connection: Connection, feature_set: str, model: Arrays) -> None:
    save_arrays(connection, f"features:{feature_set}", model)


def save_analysis(
    connection: Connection, space: str, file_id: int, result: FileAnalysis | AnalysisFailure
) -> bool:
    """Return whether anything changed, which it does not when a file fails as it did before."""
    if isinstance(result, AnalysisFailure):
        cursor = connection.execute(
            "INSERT INTO analyses (space, file, problem, retry) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (file, space) DO UPDATE SET problem = excluded.problem, "
            "retry = excluded.retry WHERE (problem, retry) != (excluded.problem, excluded.retry)",
            [space, file_id, result.reason, not result.is_permanent],
        )
        return cursor.rowcount > 0
    tags = {name: [value] for name, value in result.tags.items() if value}
    files.set_content_metadata(connection, file_id, result.digest, tags)
    connection.execute(
        "REPLACE INTO analyses (space, file, spans, descriptors, vectors) VALUES (?, ?, ?, ?, ?)",
        [
            space,
            file_id,
            result.spans.tobytes(),
            result.descriptors.tobytes(),
            result.vectors.tobytes(),
        ],
    )
    return True


def load_analyzed_files(
    connection: Connection, space: str, roots: Sequence[AudioRoot]
) -> AnalyzedFiles:
    """Return the files that are not missing, in order of root and name."""
    # Each value of each row costs a Python object, so this reads as few columns as it can.
    query = (
        "SELECT vectors, spans, descriptors, name, id FROM files INDEXED BY files_by_name "
        "CROSS JOIN analyses ON file = id AND space = ? "
        "WHERE source = ? AND state != 'missing' AND problem IS NULL ORDER BY name"
    )
    vectors, spans, descriptors = bytearray(), bytearray(), bytearray()
    root_names: list[str] = []
    names: list[str] = []
    file_ids: list[int] = []
    span_sizes: list[int] = []
    for root in roots:
        cursor = connection.execute(query, [space, root.id])
        while rows := cursor.fetchmany(_FETCH_SIZE):
            batch_vectors, batch_spans, batch_descriptors, batch_names, batch_ids = zip(
                *rows, strict=True
            )
            vectors += b"".join(batch_vectors)
            spans += b"".join(batch_spans)
            descriptors += b"".join(batch_descriptors)
            span_sizes += map(len, batch_spans)
            names += os.fsdecode(b"\0".join(batch_names)).split("\0")
            root_names += [root.name] * len(rows)
            file_ids += batch_ids
    return AnalyzedFiles(
        file_ids=np.array(file_ids, np.int64),
        root_names=root_names,
        names=names,
        item_counts=np.array(span_sizes, np.int64) // SPAN_BYTES,
        spans=np.frombuffer(spans).reshape(-1, 2),
        vectors=np.frombuffer(vectors, np.float32),
        descriptors=np.frombuffer(descriptors, np.float32),
    )


def load_file_vectors(
    connection: Connection, space: str, file_ids: Collection[int]
) -> dict[int, FileVectors]:
    """Return the items of those ``file_ids`` that have been analyzed, missing or not."""
    rows = connection.execute(
        "SELECT file, spans, vectors FROM analyses WHERE space = ? AND problem IS NULL "
        "AND file IN (SELECT value FROM json_each(?))",
        [space, json.dumps(list(file_ids))],
    )
    return {
        file_id: FileVectors(
            np.frombuffer(spans).reshape(-1, 2),
            np.frombuffer(vectors, np.float32).reshape(len(spans) // SPAN_BYTES, -1),
        )
        for file_id, spans, vectors in rows
    }
