"""Bringing a project up to date with its sources. Only what is new or changed costs time."""

from collections import Counter
from dataclasses import replace

from sonomap.build_options import BuildOptions, Scope, select_options
from sonomap.errors import Operation, Parameter, UsageError
from sonomap.map_config import MapConfig
from sonomap.paths.spelling import PathSpellings
from sonomap.project import locate
from sonomap.project.build.stale_maps import update_stale_maps
from sonomap.project.sources import AUDIO_SOURCE, SOURCES, detect_source, find_stored_source
from sonomap.project.sources.inputs import BuildInputs
from sonomap.project.sources.protocol import Source
from sonomap.runtime.execution import override_execution
from sonomap.runtime.progress import log_message
from sonomap.storage import settings
from sonomap.storage.connection import Connection
from sonomap.storage.map_configs import load_map_configs
from sonomap.storage.store import Store
from sonomap.storage.unmatched import list_unmatched
from sonomap.text import format_count

_UNMATCHED_NOUNS = frozendict(label="label", playlist="playlist item", collection="collection item")


def run_build(store: Store, inputs: BuildInputs, options: BuildOptions) -> None:
    """Read ``inputs``, or else the stored sources, and update the maps that depend on them."""
    with (
        override_execution(**select_options(options, Scope.EXECUTION)),
        store.acquire_build_lock(),
    ):
        given_paths = inputs.paths
        inputs = _adopt_stored_spellings(store, inputs)
        source = _select_source(store, inputs)
        _check_option_scopes(source, options)
        with store.begin_read() as connection:
            config = _resolve_config(connection, source, options)

        analyzed_count = source.update_items(store, inputs, config, options)
        with store.begin_write() as connection:
            settings.LAST_ANALYZED_COUNT.save(connection, analyzed_count)
        locate.link_sources(sorted({*given_paths, *inputs.paths}), store.directory)

        update_stale_maps(store, config, options, inputs)
        with store.begin_write() as connection:
            settings.CURRENT_MAP.save(connection, config.name)
            settings.CURRENT_SPACE.save(connection, config.space)
        _report_unmatched(store, config.space)


def _adopt_stored_spellings(store: Store, inputs: BuildInputs) -> BuildInputs:
    """Spell each path as the project does, so that it is not taken for a new source."""
    spellings = PathSpellings(store.load_source_paths())
    paths = [spellings.find_spelling(path) or path for path in inputs.paths]
    return inputs if paths == inputs.paths else replace(inputs, paths=paths)


def _select_source(store: Store, inputs: BuildInputs) -> Source:
    with store.begin_read() as connection:
        stored_source = find_stored_source(connection)
    if inputs.is_empty:
        return stored_source or AUDIO_SOURCE
    source = detect_source(inputs)
    if stored_source and stored_source is not source:
        raise UsageError(
            t"The project in {store.directory} holds {stored_source.noun}: give this source "
            t"another {Parameter('project')}."
        )
    return source


def _check_option_scopes(source: Source, options: BuildOptions) -> None:
    other_scopes = [other.option_scope for other in SOURCES if other is not source]
    for scope in other_scopes:
        for name, value in select_options(options, scope).items():
            # The Echo Nest's own analysis files are read as a table.
            if value and (name, value) != ("features", "echonest"):
                raise UsageError(
                    t"{Parameter(name)} does not apply to {source.noun}: leave it out."
                )


def _resolve_config(connection: Connection, source: Source, options: BuildOptions) -> MapConfig:
    """Apply ``options`` to the current map's settings, and then to those of the map they name."""
    stored_configs = load_map_configs(connection)
    config = (
        stored_configs.get(settings.CURRENT_MAP.load(connection) or "")
        or source.load_initial_config(connection)
        or source.create_default_config()
    )
    config = replace(config, layer=None, network=None).apply_options(options)
    return stored_configs.get(config.name, config).apply_options(options)


def _report_unmatched(store: Store, space: str) -> None:
    with store.begin_read() as connection:
        counts = Counter(entry.kind for entry in list_unmatched(connection, space))
    if not counts:
        return
    summary = ", ".join(
        format_count(counts[kind], noun) for kind, noun in _UNMATCHED_NOUNS.items() if counts[kind]
    )
    log_message(
        t"Unmatched: {summary}. Each is kept, and returns when its item does. "
        t"{Operation('status')} lists them."
    )
