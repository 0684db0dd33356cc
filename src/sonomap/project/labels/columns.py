"""Each item's label. The user's own hide the label source's, which hide the predictions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sonomap.dataset import Column, create_text_column, format_column
from sonomap.errors import LimitError
from sonomap.project.items import ItemCollection
from sonomap.project.labels.predictions import load_prediction_columns
from sonomap.storage import annotations
from sonomap.storage.annotations import Origin
from sonomap.storage.connection import Connection
from sonomap.storage.item_refs import ItemRef
from sonomap.storage.label_source import load_label_source
from sonomap.storage.store import Store
from sonomap.text import escape_surrogates

_MAX_LABEL_LENGTH = 200


@dataclass(frozen=True)
class LabelColumns:
    """Columns with one entry for each item."""

    label: Column
    predicted: Column
    """Empty where there is a label, or where no class is likely."""
    confidence: Column
    columns: dict[str, Column]
    """The other columns of the label file."""

    @property
    def has_predictions(self) -> bool:
        return bool(np.isfinite(self.confidence).any())

    @property
    def known_or_predicted(self) -> Column:
        """The label of each item, or else its prediction."""
        return np.where(self.label == "", self.predicted, self.label)


def load_label_columns(connection: Connection, items: ItemCollection) -> LabelColumns:
    labels = load_source_labels(connection, items)
    _apply_annotations(labels, annotations.load_annotations(connection, Origin.USER), items)
    source = load_label_source(connection)
    columns = {}
    for name in source.file.column_names if source and source.file else ():
        columns[name] = create_text_column([""] * len(labels))
        values = annotations.load_annotations(connection, Origin.LABEL_FILE_COLUMN, name)
        _apply_annotations(columns[name], values, items)
    return LabelColumns(labels, *load_prediction_columns(connection, items, labels), columns)


def load_source_labels(connection: Connection, items: ItemCollection) -> Column:
    """Return the labels that come from a column or a label file."""
    metadata = items.dataset.metadata
    source = load_label_source(connection)
    column = source.column if source else items.source.find_label_column(items.dataset)
    if column is not None and column in metadata:
        return create_text_column(format_column(metadata[column]))
    labels = create_text_column([""] * len(items.dataset))
    _apply_annotations(labels, annotations.load_annotations(connection, Origin.LABEL_FILE), items)
    return labels


def _apply_annotations(
    column: Column, values: Mapping[ItemRef, str], items: ItemCollection
) -> None:
    # A whole file's value holds for its slices, unless they have their own.
    for ref in sorted(values, key=lambda ref: ref.is_span):
        rows = items.find_rows(ref)
        column[rows.start : rows.stop] = values[ref]


def set_labels(store: Store, items: ItemCollection, labels: Mapping[int, str]) -> None:
    """Label rows, as one step that can be undone. "" clears, and hides the source's label too."""
    if any(len(text) > _MAX_LABEL_LENGTH for text in labels.values()):
        raise LimitError(f"A label can have at most {_MAX_LABEL_LENGTH} characters: shorten it.")
    values = {items.get_ref(row): escape_surrogates(text).strip() for row, text in labels.items()}
    with store.begin_write(items.project_uid) as connection:
        items.verify_refs(connection, values)
        annotations.set_user_annotations(connection, values)


def undo_labels(store: Store) -> int:
    """Revert the last step. Return the number of labels that it had set."""
    with store.begin_write() as connection:
        return annotations.undo_last_step(connection)
