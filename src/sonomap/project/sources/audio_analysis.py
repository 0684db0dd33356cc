"""The stored analyses of a project's audio files: adding to them, and reading them as a Dataset."""

import os
import time
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.descriptors import DESCRIPTORS, TAGS
from sonomap.audio.features import get_feature_version
from sonomap.audio.pipeline.analysis import AnalysisConfig, AnalysisFailure, FileAnalysis
from sonomap.audio.pipeline.items import FileTable, assemble_dataset
from sonomap.dataset import Column, SkippedItem, create_text_column
from sonomap.errors import SonomapError
from sonomap.hashing import search_hashes
from sonomap.paths.placeholders import is_placeholder
from sonomap.project.sources.protocol import SourceItems
from sonomap.runtime.progress import log_message
from sonomap.scaling import ScalingPlan
from sonomap.storage import analyses, analysis_status, files, settings
from sonomap.storage.analyses import SpaceDescription
from sonomap.storage.connection import Connection
from sonomap.storage.files import FileState
from sonomap.storage.sources import load_audio_roots
from sonomap.storage.store import Store
lazy from sonomap.audio.pipeline.dispatch import analyze_files
lazy from sonomap.audio.pipeline.training import prepare_model

_COMMIT_INTERVAL_SECONDS = 0.5  # the most work that a crash can cost


def analyze_pending_files(store: Store, analysis: AnalysisConfig) -> int:
    """Analyze the files that lack ``analysis``. Return how many succeeded."""
    space = analysis.name
    _discard_outdated_vectors(store, analysis)
    with store.begin_read() as connection:
        root_paths = {root.id: root.path for root in load_audio_roots(connection)}
        has_description = analyses.load_space_description(connection, space) is not None
        pending_files = analysis_status.load_pending_files(connection, space)
        if not pending_files and analysis_status.is_space_current(connection, space):
            return 0

    all_paths = [os.path.join(root_paths[file.root_id], file.name) for file in pending_files]
    # Evaluation analyzes without scanning, so a file may have been evicted since the last scan.
    local_indices = [index for index, path in enumerate(all_paths) if not is_placeholder(path)]
    file_ids = [pending_files[index].id for index in local_indices]
    sizes = [pending_files[index].size for index in local_indices]
    paths = [all_paths[index] for index in local_indices]
    analysis = attach_stored_model(store, replace(analysis, digest=True), paths, sizes)

    uncommitted: dict[int, FileAnalysis | AnalysisFailure] = {}
    next_commit_time = time.monotonic() + _COMMIT_INTERVAL_SECONDS
    analyzed_count = 0
    try:
        for batch in analyze_files(paths, sizes, analysis):
            uncommitted |= {file_ids[index]: result for index, result in batch}
            analyzed_count += sum(isinstance(result, FileAnalysis) for _, result in batch)
            if analyzed_count and not has_description:
                feature_set = analysis.feature_set
                description = SpaceDescription(
                    feature_set.columns, analysis.plan, feature_set.version
                )
                with store.begin_write() as connection:
                    analyses.save_space_description(connection, space, description)
                has_description = True
            if time.monotonic() > next_commit_time:
                _commit_results(store, space, uncommitted)
                next_commit_time = time.monotonic() + _COMMIT_INTERVAL_SECONDS
    finally:
        _commit_results(store, space, uncommitted)
    if len(paths) == len(all_paths):
        with store.begin_write() as connection:
            analysis_status.mark_space_current(connection, space)
    return analyzed_count


def _discard_outdated_vectors(store: Store, analysis: AnalysisConfig) -> None:
    """Vectors from two versions of a feature set must not share a map."""
    with store.begin_read() as connection:
        description = analyses.load_space_description(connection, analysis.name)
        is_current = analysis_status.is_space_current(connection, analysis.name)
    # The version of a pretrained model takes seconds to look up.
    if description is None or (is_current and description.version):
        return
    try:
        version = get_feature_version(analysis.features)
    except SonomapError:  # the model is out of reach, which matters only if a file needs it
        return
    if version == description.version:
        return
    with store.begin_write() as connection:
        if version == (description.version or 1):
            description = replace(description, version=version)
            analyses.save_space_description(connection, analysis.name, description)
            return
        log_message(
            f"The features {analysis.features} have been corrected: analysing every file again."
        )
        analyses.delete_space(connection, analysis.name)
        settings.ITEM_REVISION.increment(connection)


def attach_stored_model(
    store: Store, analysis: AnalysisConfig, paths: list[str], sizes: list[int]
) -> AnalysisConfig:
    """Learn a feature set's model once, so that files added later are described in the same way."""
    with store.begin_read() as connection:
        if model := analyses.load_feature_model(connection, analysis.features):
            return replace(analysis, model=model)
    analysis = prepare_model(analysis, paths, sizes)
    if analysis.requires_training and analysis.model:
        with store.begin_write() as connection:
            analyses.save_feature_model(connection, analysis.features, dict(analysis.model))
    return analysis


def _commit_results(
    store: Store, space: str, results: dict[int, FileAnalysis | AnalysisFailure]
) -> None:
    """Store ``results`` and clear it, whether or not that succeeds."""
    if not results:
        return
    try:
        with store.begin_write() as connection:
            changes = [
                analyses.save_analysis(connection, space, file_id, result)
                for file_id, result in results.items()
            ]
            if any(changes):
                settings.ITEM_REVISION.increment(connection)
    finally:
        results.clear()


def load_audio_items(connection: Connection, analysis: AnalysisConfig) -> SourceItems:
    """Return the items in order of root and name."""
    roots = load_audio_roots(connection)
    description = analyses.load_space_description(connection, analysis.name)
    description = description or SpaceDescription([""], ScalingPlan())
    analyzed = analyses.load_analyzed_files(connection, analysis.name, roots)
    skipped = analysis_status.list_skipped(connection, analysis.name)
    dataset = assemble_dataset(
        FileTable(
            source_directories={root.name: root.path for root in roots},
            source_names=analyzed.root_names,
            relative_paths=analyzed.names,
            metadata=_load_file_columns(connection, analyzed.file_ids),
            item_counts=analyzed.item_counts,
        ),
        spans=analyzed.spans,
        vectors=analyzed.vectors.reshape(-1, len(description.columns)),
        descriptors=analyzed.descriptors.reshape(-1, len(DESCRIPTORS)),
        is_sliced=analysis.slice is not None,
        columns=description.columns,
        plan=description.plan,
        skipped=[SkippedItem(*entry) for entry in skipped],
    )
    file_ids = np.repeat(analyzed.file_ids, analyzed.item_counts)
    return SourceItems(dataset, file_ids, None if analysis.slice is None else analyzed.spans)


def _load_file_columns(connection: Connection, file_ids: NDArray[np.int64]) -> dict[str, Column]:
    """Return a column for each tag, and one of states if any of ``file_ids`` is offline."""
    # The first record is the default, for the files that have no tags and are present.
    records = [(0, FileState.PRESENT.value, {}), *files.load_tags_and_states(connection)]
    record_ids = np.array([file_id for file_id, _, _ in records], np.uint64)
    indices = search_hashes(record_ids, file_ids.view(np.uint64)).clip(0)
    columns = {
        name: create_text_column(["; ".join(tags.get(name, ())) for _, _, tags in records])[indices]
        for name in TAGS
    }
    states = create_text_column([state for _, state, _ in records])[indices]
    return columns | ({"state": states} if FileState.OFFLINE.value in states else {})
