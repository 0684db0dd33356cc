"""Directories of audio files as a ``Source``."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.descriptors import DESCRIPTORS
from sonomap.audio.pipeline.analysis import AnalysisConfig
from sonomap.build_options import BuildOptions, Scope
from sonomap.dataset import Column, Dataset
from sonomap.map_config import MapConfig
from sonomap.project.sources.audio_analysis import analyze_pending_files, load_audio_items
from sonomap.project.sources.protocol import Relation, Source, SourceItems
from sonomap.storage import files, map_configs, settings
from sonomap.storage.connection import Connection
from sonomap.storage.store import Store
lazy from sonomap.project.sources.audio_index import update_index
lazy from sonomap.project.sources.audio_roots import (
    add_audio_roots,
    find_moved_root,
    forget_audio_root,
)
lazy from sonomap.project.sources.audio_versions import has_possible_successors, link_file_versions
lazy from sonomap.project.sources.inputs import BuildInputs


class AudioSource(Source):
    noun = "audio"
    option_scope = Scope.AUDIO
    has_path_names = True
    generated_columns = ("seconds", "start", "file", "source", *DESCRIPTORS)
    duplicate_fraction = 0.1  # another codec or a remaster moves a sound less
    filter_tolerance = 0.02  # a measured tempo or length is seldom a round number

    def is_stored(self, connection: Connection) -> bool:
        return files.has_files(connection)

    def load_initial_config(self, connection: Connection) -> MapConfig | None:
        return map_configs.load_first_build_config(connection)

    def create_default_config(self) -> MapConfig:
        return MapConfig(AnalysisConfig())

    def compare_paths(self, connection: Connection, paths: Sequence[str]) -> Relation:
        for path in filter(os.path.isdir, paths):
            if moved_root := find_moved_root(connection, path, paths):
                return moved_root.relation
        return Relation.UNRELATED

    def update_items(
        self, store: Store, inputs: BuildInputs, config: MapConfig, options: BuildOptions
    ) -> int:
        analysis = _get_analysis(config)
        with store.begin_write() as connection:
            _update_roots(connection, inputs.paths, options)
            exclude_patterns = settings.EXCLUDE_PATTERNS.load(connection)
            previous_analysis = None
            if current_map := settings.CURRENT_MAP.load(connection):
                previous_analysis = map_configs.load_map_configs(connection)[current_map].analysis
            else:  # an interrupted first build must resume with the same analysis
                map_configs.save_first_build_config(connection, MapConfig(analysis))
                settings.CURRENT_SPACE.save(connection, analysis.name)
        update_index(store, exclude_patterns)
        if previous_analysis and has_possible_successors(store):
            # The missing files can be compared only in a space in which they were analyzed.
            analyzed_count = analyze_pending_files(store, previous_analysis)
            link_file_versions(store, previous_analysis.name)
            if previous_analysis == analysis:
                return analyzed_count
        return analyze_pending_files(store, analysis)

    def load_items(
        self, connection: Connection, config: MapConfig, archive_revision: int | None
    ) -> SourceItems:
        return load_audio_items(connection, _get_analysis(config))

    def verify_uids(self, connection: Connection, uids: set[str]) -> None:
        return  # a file's record is never deleted

    def get_descriptor(self, dataset: Dataset, name: str) -> Column:
        return dataset.metadata[name]

    def find_offline_items(self, dataset: Dataset) -> NDArray[np.bool_]:
        if "state" not in dataset.metadata:
            return np.zeros(len(dataset), bool)
        return dataset.metadata["state"] == files.FileState.OFFLINE.value

    def find_label_column(self, dataset: Dataset) -> str | None:
        return None  # a genre tag is a label only on request


def _get_analysis(config: MapConfig) -> AnalysisConfig:
    assert config.analysis is not None
    return config.analysis


def _update_roots(connection: Connection, paths: Sequence[str], options: BuildOptions) -> None:
    add_audio_roots(connection, paths)
    for name in options.get("forget") or ():
        forget_audio_root(connection, name)
    patterns = options.get("exclude")
    if patterns is not None:
        settings.EXCLUDE_PATTERNS.save(connection, list(filter(None, patterns)))
