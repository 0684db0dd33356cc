"""A map's columns: its metadata, labels and predictions together."""

import numpy as np

from sonomap.dataset import Column, create_text_column
from sonomap.errors import NotFoundError
from sonomap.project.snapshot import MapSnapshot
lazy from sonomap.project.labels.columns import LabelColumns


def get_columns(snapshot: MapSnapshot, label_columns: LabelColumns) -> dict[str, Column]:
    """Return every column that items can be filtered or colored by."""
    columns = {
        "label": label_columns.label,
        "predicted": label_columns.predicted,
        "confidence": label_columns.confidence,
    }
    for name, column in (label_columns.columns | dict(snapshot.dataset.metadata)).items():
        columns.setdefault(name, column)
    return columns


def get_color_column(
    snapshot: MapSnapshot, label_columns: LabelColumns, name: str | None = None
) -> tuple[str, Column]:
    """Return a column and its name. The default is the labels, or without any, the folders."""
    columns = get_columns(snapshot, label_columns)
    if not name:
        name = "label" if any(label_columns.label) or "folder" not in columns else "folder"
    if name not in columns:
        raise NotFoundError(f"There is no column {name!r}: choose from {', '.join(columns)}.")
    return name, label_columns.known_or_predicted if name == "predicted" else columns[name]


def get_group_column(
    snapshot: MapSnapshot, label_columns: LabelColumns, name: str | None
) -> Column | None:
    """Return the column by which items are held out together. For slices it defaults to "file"."""
    if not name and not snapshot.items.is_sliced:
        return None
    _, column = get_color_column(snapshot, label_columns, name or "file")
    return column


def build_table(snapshot: MapSnapshot, label_columns: LabelColumns) -> dict[str, Column]:
    """Return names, positions and all columns. One whose name is taken gets a prefix."""
    table = {
        "item": create_text_column(snapshot.ids),
        "x": snapshot.xy[:, 0],
        "y": snapshot.xy[:, 1],
    }
    return table | {
        f"source_{name}" if name in table else name: column
        for name, column in get_columns(snapshot, label_columns).items()
    }


def get_numeric_column(snapshot: MapSnapshot, name: str) -> Column:
    """Return a metadata column, or NaN if it is absent or holds text."""
    column = snapshot.dataset.metadata.get(name)
    if column is None or column.dtype == object:
        return np.full(len(snapshot.ids), np.nan)
    return column


def get_text_column(snapshot: MapSnapshot, name: str) -> Column:
    """Return a metadata column, or empty strings if it is absent or holds numbers."""
    column = snapshot.dataset.metadata.get(name)
    if column is None or column.dtype != object:
        return np.broadcast_to(create_text_column([""]), len(snapshot.ids))
    return column
