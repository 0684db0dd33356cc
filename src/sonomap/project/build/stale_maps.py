"""Finding the maps that a build has made stale, and updating them and their labels."""

import os

from sonomap.build_options import BuildOptions
from sonomap.dataset import encode_categories
from sonomap.errors import InputError
from sonomap.map_config import MapConfig
from sonomap.project.labels.source import find_stale_label_file, set_label_source
from sonomap.project.sources.inputs import BuildInputs
from sonomap.storage import networks, settings
from sonomap.storage.connection import Connection
from sonomap.storage.map_configs import load_map_configs
from sonomap.storage.map_index import load_map_index
from sonomap.storage.store import Store
lazy from sonomap.audio.pipeline.items import format_no_audio_message
lazy from sonomap.project.build.maps import LayoutLabels, update_map
lazy from sonomap.project.items import ItemCollection
lazy from sonomap.project.labels.columns import load_label_columns, load_source_labels
lazy from sonomap.project.layer_items import load_layer_items


def update_stale_maps(
    store: Store, config: MapConfig, options: BuildOptions, inputs: BuildInputs
) -> None:
    """Create or update the map of ``config``, and every other map of the same items."""
    relayout = bool(options.get("relayout"))
    with store.begin_read() as connection:
        label_source = options.get("labels") or find_stale_label_file(connection)
        stale_configs = _find_stale_maps(connection, config, has_new_labels=bool(label_source))
        if relayout:
            stale_configs[config.name] = config
        if not stale_configs and not label_source:
            return
        items = ItemCollection.load(connection, config)
        network_schema_hash = networks.INPUT_SCHEMA_HASH.load(connection)
    if not len(items.dataset):
        location = ", ".join(inputs.paths) or "the sources"
        raise InputError(format_no_audio_message(items.dataset.skipped, location))

    labels = _update_labels(store, items, os.fspath(label_source) if label_source else None)
    for name, stale_config in stale_configs.items():
        if stale_config.layer and not config.analysis and items.schema_hash != network_schema_hash:
            continue  # the table's columns have changed, so the network no longer fits them
        with store.begin_read() as connection:
            map_items = load_layer_items(connection, items, stale_config)
        is_requested = relayout and name == config.name
        update_map(store, name, stale_config, map_items, labels, relayout=is_requested)


def _find_stale_maps(
    connection: Connection, config: MapConfig, *, has_new_labels: bool
) -> dict[str, MapConfig]:
    stored_configs = load_map_configs(connection)
    item_revision = settings.ITEM_REVISION.load(connection)
    stale_configs = {}
    for name, entry in load_map_index(connection).items():
        stored_config = stored_configs[name]
        if entry.is_frozen or stored_config.space != config.space:
            continue
        is_relabeled = has_new_labels and stored_config.method.uses_labels
        if entry.item_revision != item_revision or is_relabeled:
            stale_configs[name] = stored_config
    # The label source may have changed while a map of another space was the current one.
    is_switching = config.space != settings.CURRENT_SPACE.load(connection)
    if stored_configs.get(config.name) != config or (is_switching and config.method.uses_labels):
        stale_configs[config.name] = config
    return stale_configs


def _update_labels(store: Store, items: ItemCollection, label_source: str | None) -> LayoutLabels:
    with store.begin_read() as connection:
        previous_source_labels = load_source_labels(connection, items)
    if label_source:
        set_label_source(store, label_source, items)
    with store.begin_read() as connection:
        _, classes = encode_categories(load_label_columns(connection, items).label)
        return LayoutLabels(classes, load_source_labels(connection, items), previous_source_labels)
