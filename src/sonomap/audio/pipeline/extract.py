"""Computing the features of audio files without a project."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sonomap.audio.descriptors import TAGS
from sonomap.audio.features import FEATURE_SETS
from sonomap.audio.io.scan import group_sources, scan_directory
from sonomap.audio.pipeline.analysis import AnalysisConfig, AnalysisFailure, FileAnalysis, SliceMode
from sonomap.audio.pipeline.dispatch import analyze_files
from sonomap.audio.pipeline.items import (
    FileTable,
    assemble_dataset,
    assign_source_names,
    format_item_name,
    format_no_audio_message,
)
from sonomap.audio.pipeline.training import prepare_model
from sonomap.dataset import Dataset, SkippedItem
from sonomap.errors import InputError
from sonomap.paths import AnyPath, resolve_existing_paths
from sonomap.runtime.console import show_progress_if_interactive
from sonomap.runtime.execution import override_execution


class _AudioFile(NamedTuple):
    source_name: str
    relative_path: str
    size: int


def extract(
    source: AnyPath | Sequence[AnyPath],
    *,
    features: str = "timbre",
    slice: SliceMode = None,
    hop: float | None = None,
    exclude: str | Sequence[str] = (),
    descriptors: bool | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Dataset:
    """Compute a feature vector for each audio file, or for each slice of it. Nothing is stored.

    Args:
        source: One or more directories or files. Directories are searched recursively.
        features: The name of a feature set, or ``"hf:NAME"`` for a pretrained model.
        slice: A slice length in seconds, ``"onsets"`` to cut at each onset, or None for whole
            files.
        hop: Seconds between the starts of slices. The default is the slice length.
        exclude: One or more shell patterns for the files and directories to skip.
        descriptors: Whether to add loudness, pitch, tempo and the other descriptors to the
            result's ``metadata``. By default only ``timbre`` does, where they cost little.
        jobs: The number of worker processes. The default is one for each core.
        scheduler: The address of a Dask scheduler, whose workers then analyze the files.

    Returns:
        A dataset with one row for each item. Its ``skipped`` lists the files that could not be
        analyzed, each with the cause.

    Raises:
        SonomapError: An argument is invalid, or no file can be analyzed.
    """
    if descriptors is None:
        entry = FEATURE_SETS.get(features)
        descriptors = entry is not None and entry.computes_descriptors_by_default
    analysis = AnalysisConfig(features, slice, hop, descriptors)
    source_paths = resolve_existing_paths(source)
    selected_names = group_sources(source_paths)
    source_names = assign_source_names(list(selected_names))
    directories = dict(zip(source_names, selected_names, strict=True))
    files, skipped = _scan_sources(directories, selected_names, exclude)
    paths = [os.path.join(directories[file.source_name], file.relative_path) for file in files]
    file_sizes = [file.size for file in files]

    results_by_index: dict[int, FileAnalysis] = {}
    with override_execution(jobs=jobs, scheduler=scheduler), show_progress_if_interactive():
        analysis = prepare_model(analysis, paths, file_sizes)
        for batch in analyze_files(paths, file_sizes, analysis):
            for index, result in batch:
                if isinstance(result, AnalysisFailure):
                    file = files[index]
                    item = format_item_name(directories, file.source_name, file.relative_path)
                    skipped.append(SkippedItem(item, result.reason))
                else:
                    results_by_index[index] = result
    skipped.sort()
    if not results_by_index:
        raise InputError(format_no_audio_message(skipped, ", ".join(source_paths)))

    indices = sorted(results_by_index)
    results = [results_by_index[index] for index in indices]
    file_table = FileTable(
        source_directories=directories,
        source_names=[files[index].source_name for index in indices],
        relative_paths=[files[index].relative_path for index in indices],
        metadata={tag: [result.tags.get(tag, "") for result in results] for tag in TAGS},
        item_counts=np.array([len(result.spans) for result in results]),
    )
    return assemble_dataset(
        file_table,
        spans=np.concatenate([result.spans for result in results]),
        vectors=np.concatenate([result.vectors for result in results]),
        descriptors=np.concatenate([result.descriptors for result in results]),
        is_sliced=slice is not None,
        columns=analysis.feature_set.columns,
        plan=analysis.plan,
        skipped=skipped,
    )


def _scan_sources(
    directories: Mapping[str, str],
    selected_names: Mapping[str, list[str] | None],
    exclude: str | Sequence[str],
) -> tuple[list[_AudioFile], list[SkippedItem]]:
    """Return the audio files of each named directory, and the entries that cannot be opened."""
    files = []
    skipped = []
    for source_name, directory in directories.items():
        scan = scan_directory(directory, exclude, selected_names[directory])
        for relative_path, (size, _, _) in sorted(scan.files.items()):
            files.append(_AudioFile(source_name, relative_path, size))
        for relative_path, reason in scan.skip_reasons.items():
            item = format_item_name(directories, source_name, relative_path)
            skipped.append(SkippedItem(item, reason))
    return files, skipped
