"""A map for each layer of a network, and scores from items that the network never saw."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sonomap.dataset import Column, Dataset, Floats, Indices, encode_categories
from sonomap.embed.method import MethodConfig
from sonomap.errors import InvalidParameterError, Parameter
from sonomap.map_config import MapConfig
from sonomap.metrics import class_separation
from sonomap.metrics.classes import encode_groups, find_misclassified
from sonomap.network import stack
from sonomap.network.split import SPLIT_NAMES, split_dataset
from sonomap.project.build.maps import FittedMap, fit_map, save_fitted_map
from sonomap.project.items import ItemCollection
from sonomap.project.layer_items import HIDDEN_LAYER_PREFIX, INPUT_LAYER, compute_layer_items
from sonomap.project.query.columns import get_group_column
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.scaling import Scaling
from sonomap.storage import networks
from sonomap.storage.arrays import Arrays
from sonomap.storage.map_configs import load_map_configs
from sonomap.storage.maps import delete_map
from sonomap.storage.networks import LayerScore
from sonomap.storage.store import Store
lazy from sonomap.network.autoencoder import train_autoencoder

_DEFAULT_WIDTHS = (512, 256, 128, 64, 32, 16)
_DEFAULT_DEPTH = 2
_MAX_WIDTH = 16_384
_CLASSIFIER_NEIGHBOR_COUNT = 5


def map_layers(
    snapshot_cache: SnapshotCache,
    snapshot: MapSnapshot,
    *,
    widths: Sequence[int] | None = None,
    depth: int | None = None,
    epochs: int = 60,
    groups: str | None = None,
    seed: int = 0,
    supervised: bool = True,
) -> list[LayerScore]:
    """Train a network on the features, unless they are a network's layers already, and map it."""
    items = snapshot.items.measured
    label_columns = snapshot_cache.get_labels(snapshot)
    _, classes = encode_categories(label_columns.label)
    splits = _split_items(items, classes, get_group_column(snapshot, label_columns, groups), seed)
    config = MapConfig(snapshot.config.analysis, MethodConfig(seed=seed))
    network: Arrays = {"keys": items.keys, "parts": splits}
    if items.dataset.plan.is_layered and widths is None and depth is None:
        layer_names = [group.name for group in items.dataset.plan.groups]
    else:
        widths = _resolve_widths(widths, depth)
        if epochs < 1:
            raise InvalidParameterError("epochs", epochs, "at least 1")
        targets = classes if supervised and classes.max() > 0 else np.full_like(classes, -1)
        training_rows, validation_rows = (np.flatnonzero(splits == code) for code in range(2))
        scaling = _fit_input_scaling(items.dataset, training_rows, snapshot.config.weights)
        inputs = scaling.apply(items.dataset.matrix)
        layers = train_autoencoder(
            inputs, targets, training_rows, validation_rows, widths, seed, epochs
        )
        network |= stack.pack_weights(scaling, layers)
        hidden_names = [f"{HIDDEN_LAYER_PREFIX}{index + 1}" for index in range(len(widths))]
        layer_names = [INPUT_LAYER, *hidden_names]
        config = replace(config, network=uuid.uuid4().hex)

    fitted_maps: dict[str, FittedMap] = {}
    scores = []
    previous_positions: Floats | None = None
    for name in layer_names:
        layer_config = replace(config, layer=name)
        layer_items = compute_layer_items(items, layer_config, network)
        # Starting from the previous layer's map keeps clusters in place from one to the next.
        fitted_maps[name] = fit_map(
            layer_config, layer_items, None, previous_positions, warm_start=bool(fitted_maps)
        )
        layer_snapshot = MapSnapshot(name, layer_items, fitted_maps[name].stored_map)
        previous_positions = layer_snapshot.xy
        scores.append(_score_layer(layer_snapshot, classes, splits))
    _replace_layer_maps(snapshot_cache.store, items, network, fitted_maps, scores)
    return scores


def _resolve_widths(widths: Sequence[int] | None, depth: int | None) -> list[int]:
    if not widths:
        depth = _DEFAULT_DEPTH if depth is None else depth
        if not 1 <= depth <= len(_DEFAULT_WIDTHS):
            raise InvalidParameterError("depth", depth, f"from 1 to {len(_DEFAULT_WIDTHS)}")
        return list(_DEFAULT_WIDTHS[:depth])
    if depth not in (None, len(widths)):
        raise InvalidParameterError(
            "widths", widths, t"one width for each layer of {Parameter('depth', depth)}"
        )
    if not all(1 <= width <= _MAX_WIDTH for width in widths):
        raise InvalidParameterError("widths", widths, f"from 1 to {_MAX_WIDTH:,}")
    return list(widths)


def _split_items(
    items: ItemCollection, classes: Indices, group_column: Column | None, seed: int
) -> Indices:
    """Return each item's index into ``SPLIT_NAMES``."""
    if group_column is None:
        # Copies of a row stay together, or the test set would hold training rows.
        group_codes = np.unique(items.keys, return_inverse=True)[1].astype(np.int32)
    else:
        group_codes = encode_groups(group_column, len(classes)).astype(np.int32)
    return split_dataset(classes, group_codes, seed)


def _fit_input_scaling(
    dataset: Dataset, training_rows: np.ndarray, weights: Mapping[str, float]
) -> Scaling:
    """Compose the map's column scaling with the network's unit scaling, from training rows only."""
    matrix = dataset.matrix[training_rows]
    column_scaling = Scaling.fit(matrix, dataset.plan, weights)
    unit_scaling = stack.fit_unit_scaling(column_scaling.apply(matrix))
    shift = np.divide(
        unit_scaling.center,
        column_scaling.factor,
        out=np.zeros_like(unit_scaling.center),
        where=column_scaling.factor > 0,
    )
    return Scaling(column_scaling.center + shift, column_scaling.factor * unit_scaling.factor)


def _score_layer(layer: MapSnapshot, classes: Indices, splits: Indices) -> LayerScore:
    width = layer.features.shape[1]
    training_rows, test_rows = (
        np.flatnonzero((splits == SPLIT_NAMES.index(name)) & (classes >= 0))
        for name in ("train", "test")
    )
    if not len(training_rows) or not len(test_rows) or classes.max() < 1:
        return LayerScore(layer.name, width)

    def compute_error(matrix: Floats) -> float:
        is_misclassified = find_misclassified(
            matrix, classes, training_rows, test_rows, _CLASSIFIER_NEIGHBOR_COUNT
        )
        return float(is_misclassified.mean())

    def compute_separation(rows: np.ndarray) -> float | None:
        separation = float(class_separation(layer.features[rows], classes[rows]))
        return None if np.isnan(separation) else separation

    return LayerScore(
        layer.name,
        width,
        map_error=compute_error(layer.xy),
        error=compute_error(layer.features),
        separation=compute_separation(test_rows),
        training_separation=compute_separation(training_rows),
    )


def _replace_layer_maps(
    store: Store,
    items: ItemCollection,
    network: Arrays,
    fitted_maps: Mapping[str, FittedMap],
    scores: list[LayerScore],
) -> None:
    with store.acquire_build_lock(), store.begin_write(items.project_uid) as connection:
        for name, stored_config in load_map_configs(connection).items():
            if stored_config.layer:
                delete_map(connection, name)
        networks.save_network(connection, network, items.schema_hash)
        networks.save_layer_scores(connection, scores)
        for name, fitted_map in fitted_maps.items():
            save_fitted_map(connection, name, fitted_map, items.revision)
