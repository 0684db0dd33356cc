"""Recognizing a file with new bytes as a new version of a missing file, by its sound.

A new file inherits a missing file's labels and list entries if either of these holds:

- it decodes to the same audio, as after new tags or a lossless conversion, under any name;
- it replaced that file at the same path between two builds, and it sounds alike.
"""

import posixpath
from collections.abc import Mapping, Sequence

import numpy as np

from sonomap.dataset import Floats
from sonomap.storage import analyses, files, settings
from sonomap.storage.analyses import FileVectors
from sonomap.storage.connection import Connection
from sonomap.storage.files import FileRecord
from sonomap.storage.item_refs import load_referenced_uids
from sonomap.storage.map_configs import load_map_configs
from sonomap.storage.maps import load_map
from sonomap.storage.store import Store
lazy from sonomap.neighbors.search import query_nearest

# Fractions of the typical distance between two unrelated items.
_MAX_EDIT_DISTANCE = 0.4
_MAX_SAME_AUDIO_DISTANCE = 1e-3
_MAX_DURATION_DIFFERENCE_SECONDS = 1e-3
_CANDIDATE_COUNT = 8


def has_possible_successors(store: Store) -> bool:
    with store.begin_read() as connection:
        return bool(files.load_possible_successors(connection))


def link_file_versions(store: Store, space: str) -> None:
    """Compare the new files that have been analyzed in ``space`` with the missing files."""
    with store.begin_read() as connection:
        new_files = files.load_possible_successors(connection)
        if not new_files:
            return
        missing_files = files.load_missing_files(connection)
        file_ids = [file.id for file in (*new_files, *missing_files)]
        vectors = analyses.load_file_vectors(connection, space, file_ids)
        factors = _load_distance_factors(connection, space)
        referenced_uids = load_referenced_uids(connection)
        uids_with_spans = load_referenced_uids(connection, spans_only=True)
    new_files = [file for file in new_files if file.id in vectors]
    # A merge discards the new record, so one that was labeled during the build is left alone.
    successors = [file for file in new_files if str(file.id) not in referenced_uids]
    predecessors = [file for file in missing_files if file.id in vectors]

    predecessor_ids: dict[int, int] = {}
    if factors is not None and successors and predecessors:
        predecessor_ids = _match_same_audio(successors, predecessors, vectors, factors)
        claimed_ids = set(predecessor_ids.values())
        replaced = {
            (file.root_id, file.name, file.revision): file.id
            for file in predecessors
            if file.id not in claimed_ids
        }
        for file in successors:
            old_id = replaced.get((file.root_id, file.name, file.revision))
            if old_id is None or file.id in predecessor_ids:
                continue
            measure = _measure_aligned if str(old_id) in uids_with_spans else _measure_overall
            if measure(vectors[old_id], vectors[file.id], factors) <= _MAX_EDIT_DISTANCE:
                predecessor_ids[file.id] = old_id

    with store.begin_write() as connection:
        files.clear_revisions(connection, [file.id for file in new_files])
        for successor_id, predecessor_id in predecessor_ids.items():
            files.merge_successor(connection, predecessor_id, successor_id)
        if predecessor_ids:
            settings.ITEM_REVISION.increment(connection)


def _load_distance_factors(connection: Connection, space: str) -> Floats | None:
    """Return the column factors at which two unrelated items are about 1 apart."""
    description = analyses.load_space_description(connection, space)
    configs = load_map_configs(connection)
    names = [name for name, config in configs.items() if config.space == space and not config.layer]
    if description is None or not names:
        return None  # without a map, nothing can have been labeled
    stored_map = load_map(connection, names[0])
    typical_distance = description.plan.compute_typical_distance(stored_map.config.weights)
    return (stored_map.scaling.factor / typical_distance).astype(np.float32)


def _match_same_audio(
    successors: Sequence[FileRecord],
    predecessors: Sequence[FileRecord],
    vectors: Mapping[int, FileVectors],
    factors: Floats,
) -> dict[int, int]:
    """Return the predecessor's id for each successor's id."""
    new_means, old_means = (
        np.array([vectors[file.id].vectors.mean(axis=0) for file in group]) * factors
        for group in (successors, predecessors)
    )
    neighbors = query_nearest(new_means, old_means, _CANDIDATE_COUNT)
    pairs = [
        (successors[row], predecessors[neighbors.indices[row, rank]])
        for row, rank in np.argwhere(neighbors.distances <= _MAX_SAME_AUDIO_DISTANCE)
    ]
    # Among copies, prefer the same path, then the same name, then the one that left last.
    pairs.sort(
        key=lambda pair: (
            pair[0].name != pair[1].name,
            posixpath.basename(pair[0].name) != posixpath.basename(pair[1].name),
            -pair[1].revision,
        )
    )
    predecessor_ids: dict[int, int] = {}
    claimed_ids = set()
    for new_file, old_file in pairs:
        new_end, old_end = (vectors[file.id].spans[-1, 1] for file in (new_file, old_file))
        is_available = new_file.id not in predecessor_ids and old_file.id not in claimed_ids
        if is_available and abs(new_end - old_end) <= _MAX_DURATION_DIFFERENCE_SECONDS:
            predecessor_ids[new_file.id] = old_file.id
            claimed_ids.add(old_file.id)
    return predecessor_ids


def _measure_overall(old: FileVectors, new: FileVectors, factors: Floats) -> float:
    return float(np.linalg.norm((old.vectors.mean(axis=0) - new.vectors.mean(axis=0)) * factors))


def _measure_aligned(old: FileVectors, new: FileVectors, factors: Floats) -> float:
    """Compare slices that start at the same time, so that a shift in time counts as a change.

    A shift may touch only a few slices of a steady recording, so the largest distance decides.
    """
    _, old_rows, new_rows = np.intersect1d(old.spans[:, 0], new.spans[:, 0], return_indices=True)
    differences = (old.vectors[old_rows] - new.vectors[new_rows]) * factors
    return float(np.linalg.norm(differences, axis=1).max()) if len(old_rows) else np.inf
