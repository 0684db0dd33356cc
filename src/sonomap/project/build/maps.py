"""Creating and extending stored maps. Positions and scaling are fixed until a new layout."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from sonomap.dataset import Column, Floats, Indices, encode_categories
from sonomap.embed.alignment import apply_alignment, fit_alignment
from sonomap.embed.embedding import Embedding, embed_new_rows, fit_embedding
from sonomap.map_config import MapConfig
from sonomap.neighbors import KnnGraph
from sonomap.project.items import ItemCollection
from sonomap.runtime.progress import log_message, track_progress
from sonomap.scaling import Scaling
from sonomap.storage import derived
from sonomap.storage.connection import Connection
from sonomap.storage.map_index import load_map_index
from sonomap.storage.maps import StoredMap, load_map, save_map
from sonomap.storage.store import Store
from sonomap.text import escape_surrogates, format_count

_RELAYOUT_FRACTION = 1 / 3
_MIN_WARM_START_FRACTION = 0.5
_MIN_ALIGNMENT_POINTS = 3


class LayoutLabels(NamedTuple):
    """One entry for each item."""

    classes: Indices
    """The codes that a supervised layout is given, with the user's own labels."""
    source: Column
    """The label source's labels. A change to these lays a supervised map out again."""
    previous_source: Column
    """``source`` before this build, for a map from format 1, which did not record it."""


class FittedMap(NamedTuple):
    stored_map: StoredMap
    knn_graph: KnnGraph | None = None
    """The neighbors that the method found, which later queries reuse."""


def save_fitted_map(
    connection: Connection, name: str, fitted_map: FittedMap, item_revision: int
) -> None:
    save_map(connection, name, fitted_map.stored_map, item_revision)
    if fitted_map.knn_graph:
        stamp = fitted_map.stored_map.compute_stamp(item_revision)
        arrays = derived.serialize_knn_graph(fitted_map.knn_graph)
        derived.save_derived(connection, name, derived.KNN_GRAPH, stamp, arrays)


def update_map(
    store: Store,
    name: str,
    config: MapConfig,
    items: ItemCollection,
    labels: LayoutLabels,
    *,
    relayout: bool,
) -> None:
    """Add the new items to a map, or lay it out again if that is requested or due."""
    with store.begin_read() as connection:
        map_index = load_map_index(connection)
        old_map = load_map(connection, name) if name in map_index else None
    reason = None
    if old_map:
        reason = "as asked" if relayout else _find_relayout_reason(old_map, config, items, labels)
    if old_map is None:
        stored_map, knn_graph = fit_map(config, items, labels.classes)
    elif reason:
        stored_map, knn_graph = _refit_map(old_map, config, items, labels)
    else:
        stored_map, knn_graph = FittedMap(_extend_map(old_map, items))
    if config.method.uses_labels and stored_map.source_labels is None:
        stored_map = replace(stored_map, source_labels=_hash_labels(items.keys, labels.source))

    with store.begin_write() as connection:
        if old_map and reason:
            candidate_names = (f"{name}.{number}" for number in count(1))
            frozen_name = next(other for other in candidate_names if other not in map_index)
            item_revision = map_index[name].item_revision
            save_map(connection, frozen_name, old_map, item_revision, is_frozen=True)
            log_message(
                f"{name} was laid out again, {reason}. The old map is kept as {frozen_name}."
            )
        save_fitted_map(connection, name, FittedMap(stored_map, knn_graph), items.revision)


def _find_relayout_reason(
    old_map: StoredMap, config: MapConfig, items: ItemCollection, labels: LayoutLabels
) -> str | None:
    if old_map.config != config:
        return "with the new options"
    if old_map.schema_hash != items.schema_hash:
        return "because the columns have changed"
    if _have_labels_changed(old_map, items, labels):
        return "because the labels that shape it have changed"
    entries = old_map.find_entries(items.keys)
    unfitted_count = int((~old_map.is_fitted[entries] | (entries < 0)).sum())
    if unfitted_count >= _RELAYOUT_FRACTION * len(entries):
        item_count = format_count(len(entries), "item")
        return f"because {unfitted_count:,} of {item_count} were not in its last layout"
    return None


def _have_labels_changed(old_map: StoredMap, items: ItemCollection, labels: LayoutLabels) -> bool:
    """Return whether the label source has changed the label of an item of the layout."""
    if not old_map.config.method.uses_labels:
        return False
    old_pairs = old_map.source_labels
    if old_pairs is None:
        old_pairs = _hash_labels(items.keys, labels.previous_source)
    new_pairs = _hash_labels(items.keys, labels.source)
    # Copies share a key, so it is enough that one of them has its old label.
    unchanged_keys = new_pairs[np.isin(new_pairs.sum(axis=1), old_pairs.sum(axis=1)), 0]
    return not np.isin(np.intersect1d(new_pairs[:, 0], old_pairs[:, 0]), unchanged_keys).all()


def _hash_labels(keys: NDArray[np.uint64], labels: Column) -> NDArray[np.uint64]:
    names, codes = encode_categories(labels)
    hashes = [xxh3_64_intdigest(escape_surrogates(name).encode()) for name in [*names, ""]]
    return np.column_stack([keys, np.array(hashes, np.uint64)[codes]])


def _refit_map(
    old_map: StoredMap, config: MapConfig, items: ItemCollection, labels: LayoutLabels
) -> FittedMap:
    """Lay a map out again. A warm start from the old positions preserves its regions."""
    old_positions = old_map.get_positions(items.keys)
    is_warm_start = (
        old_map.config.method == config.method
        and old_map.schema_hash == items.schema_hash
        and bool(np.isfinite(old_positions).mean() >= _MIN_WARM_START_FRACTION)
        and not _have_labels_changed(old_map, items, labels)
    )
    if is_warm_start:
        old_positions = _extend_map(old_map, items).get_positions(items.keys)
    return fit_map(config, items, labels.classes, old_positions, warm_start=is_warm_start)


def fit_map(
    config: MapConfig,
    items: ItemCollection,
    classes: Indices | None,
    reference_positions: Floats | None = None,
    *,
    warm_start: bool = False,
) -> FittedMap:
    """Lay ``items`` out, aligned to ``reference_positions``, which are NaN where unknown."""
    dataset = items.dataset
    scaling = Scaling.fit(dataset.matrix, dataset.plan, config.weights)
    embedding = fit_embedding(
        scaling.apply(dataset.matrix),
        config.method,
        classes=classes,
        initial_positions=reference_positions if warm_start else None,
    )
    alignment = align_to_reference(embedding.positions, reference_positions)
    stored_map = StoredMap.create(
        config,
        scaling,
        items.keys,
        apply_alignment(embedding.positions, alignment),
        items.schema_hash,
        model=embedding.model,
        alignment=alignment,
    )
    return FittedMap(stored_map, embedding.knn_graph)


def align_to_reference(
    positions: Floats, reference_positions: Floats | None
) -> NDArray[np.float64]:
    """Return the (3, 2) alignment to the finite ``reference_positions``, or else the identity."""
    if reference_positions is not None:
        is_shared = np.isfinite(reference_positions[:, 0])
        if is_shared.sum() >= _MIN_ALIGNMENT_POINTS:
            return fit_alignment(positions[is_shared], reference_positions[is_shared])
    return np.eye(3, 2)


def _extend_map(old_map: StoredMap, items: ItemCollection) -> StoredMap:
    """Place the items that ``old_map`` lacks, and move no other."""
    entries = old_map.find_entries(items.keys)
    new_rows = np.flatnonzero(entries < 0)
    if not len(new_rows):
        return old_map
    # Only fitted items are the reference, so a position does not depend on the order of arrival.
    reference_rows = np.flatnonzero(old_map.is_fitted[entries] & (entries >= 0))
    reference_rows = reference_rows[np.argsort(entries[reference_rows])]
    if not len(reference_rows):
        reference_rows = np.flatnonzero(entries >= 0)
    with track_progress("Placing new items"):
        positions = embed_new_rows(
            old_map.config.method,
            Embedding(old_map.xy[entries[reference_rows]], old_map.model),
            old_map.scaling.apply(items.dataset.matrix[reference_rows]),
            old_map.scaling.apply(items.dataset.matrix[new_rows]),
        )
    if old_map.model:  # its output precedes the alignment
        positions = apply_alignment(positions, old_map.alignment)
    return old_map.add_entries(items.keys[new_rows], positions)
