"""Stored predictions. They hold for as long as every label that they were made from does."""

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column, Floats, Indices, create_text_column
from sonomap.hashing import search_hashes
from sonomap.project.items import ItemCollection
from sonomap.storage import predictions
from sonomap.storage.connection import Connection
from sonomap.storage.predictions import StoredPredictions
from sonomap.storage.store import Store


def load_prediction_columns(
    connection: Connection, items: ItemCollection, labels: Column
) -> tuple[Column, Floats]:
    """Return the predicted label and the confidence of each item that has no label."""
    predicted = create_text_column([""] * len(labels))
    confidence = np.full(len(labels), np.nan, np.float32)
    stored = predictions.load_predictions(connection, items.space)
    if stored is None:
        return predicted, confidence
    entries = search_hashes(stored.keys, items.keys)
    rows = np.flatnonzero((entries >= 0) & (stored.codes[entries] >= 0))
    entries = entries[rows]
    class_names = stored.class_names[stored.codes[entries]]

    # Copies share an entry, so it is enough that one of them has the label still.
    labeled_entries = entries[stored.is_labeled[entries]]
    if np.isin(labeled_entries, entries[labels[rows] == class_names]).all():
        is_shown = labels[rows] == ""
        predicted[rows[is_shown]] = class_names[is_shown]
        confidence[rows[is_shown]] = stored.confidence[entries[is_shown]]
    return predicted, confidence


def save_predictions(
    store: Store,
    items: ItemCollection,
    class_names: list[str],
    codes: Indices,
    confidence: Floats,
    labeled_rows: NDArray[np.intp],
) -> None:
    """Store ``codes`` and ``confidence``, which have one entry for each item, equal for copies."""
    keys, unique_rows = np.unique(items.keys, return_index=True)
    stored = StoredPredictions(
        keys=keys,
        class_names=create_text_column(class_names),
        codes=codes[unique_rows],
        confidence=confidence[unique_rows],
        is_labeled=np.isin(keys, items.keys[labeled_rows]),
    )
    with store.begin_write(items.project_uid) as connection:
        predictions.save_predictions(connection, items.space, stored)
