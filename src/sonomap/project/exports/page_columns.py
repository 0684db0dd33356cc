"""The data in an exported page. It is made to be shared, so it has few columns and no paths."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from sonomap.dataset import Column, create_text_column
from sonomap.errors import SonomapError
from sonomap.export.redaction import redact_label_paths, redact_paths
from sonomap.project.labels.columns import LabelColumns
from sonomap.project.page_data import select_visible_columns
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.storage.label_source import load_label_source
from sonomap.storage.sources import load_table_source
from sonomap.tables import roles
from sonomap.text import escape_surrogates

# The page searches these, and names clusters from them.
_SEARCHED_COLUMNS = ("folder", "artist", "album", "title", "genre")
_LABEL_COLUMNS = ("label", "predicted", "confidence")


@dataclass(frozen=True)
class PageColumns:
    metadata: list[str]
    label_file: list[str]
    includes_labels: bool
    includes_ids: bool


def select_shared_data(
    snapshot_cache: SnapshotCache, snapshot: MapSnapshot, patterns: Sequence[str]
) -> tuple[MapSnapshot, LabelColumns]:
    """Return the map and its labels with only the page's columns, and with paths redacted."""
    columns = _select_columns(snapshot_cache, snapshot, patterns)
    label_columns = snapshot_cache.get_labels(snapshot)
    return _redact_snapshot(snapshot, columns), _redact_labels(label_columns, columns)


def list_column_names(snapshot: MapSnapshot, label_columns: LabelColumns) -> list[str]:
    names = ["label"] if any(label_columns.label) else []
    if label_columns.has_predictions:
        names += ["predicted", "confidence"]
    names += [*select_visible_columns(snapshot), *label_columns.columns]
    return list(map(escape_surrogates, dict.fromkeys(names)))


def _select_columns(
    snapshot_cache: SnapshotCache, snapshot: MapSnapshot, patterns: Sequence[str]
) -> PageColumns:
    """Select the columns that the page needs, less those dropped, plus those in ``patterns``."""
    dataset = snapshot.dataset
    label_file_columns = list(snapshot_cache.get_labels(snapshot).columns)
    id_columns = [dataset.id_column] if dataset.id_column else []
    source_columns = [*id_columns, *dataset.metadata]
    available = list(dict.fromkeys([*source_columns, *label_file_columns, *_LABEL_COLUMNS]))
    requested = set(roles.match_column_patterns(patterns, available))

    with snapshot_cache.store.begin_read() as connection:
        table_source = load_table_source(connection)
        label_source = load_label_source(connection)
    table_options = table_source.options if table_source else {}
    excluded = _match_dropped_columns(table_options.get("drop") or (), source_columns) - requested

    defaults = {*_SEARCHED_COLUMNS, *snapshot.items.source.generated_columns}
    included = (defaults - excluded) | requested
    label_column = (
        label_source.column if label_source else roles.find_label_column(dataset.metadata)
    )
    return PageColumns(
        metadata=[name for name in dataset.metadata if name in included],
        label_file=[name for name in label_file_columns if name in requested],
        includes_labels=label_column not in excluded or not requested.isdisjoint(_LABEL_COLUMNS),
        includes_ids=dataset.id_column not in excluded or bool(table_options.get("id_column")),
    )


def _match_dropped_columns(patterns: Sequence[str], names: Sequence[str]) -> set[str]:
    dropped = set()
    for pattern in patterns:
        for part in [pattern] if pattern in names else pattern.split(","):
            with suppress(SonomapError):  # it matched only a column that is not stored
                dropped.update(roles.match_column_patterns([part], names))
    return dropped


def _redact_column(column: Column, redact: Callable[[str], str] = redact_paths) -> Column:
    if column.dtype != object:
        return column
    redacted_texts = {text: redact(text) for text in set(column)}
    return create_text_column([redacted_texts[text] for text in column])


def _redact_snapshot(snapshot: MapSnapshot, columns: PageColumns) -> MapSnapshot:
    dataset = snapshot.dataset
    ids = dataset.ids
    metadata = {name: _redact_column(dataset.metadata[name]) for name in columns.metadata}
    if snapshot.items.is_sliced:
        metadata["file"] = dataset.metadata["file"]  # relative, and slices are named from it
    if not columns.includes_ids:
        ids = list(map(str, range(len(ids))))
    elif not snapshot.items.source.has_path_names:  # a table's names may be absolute paths
        ids = list(map(redact_paths, ids))
    items = replace(snapshot.items, dataset=replace(dataset, ids=ids, metadata=metadata))
    return MapSnapshot(snapshot.name, items, snapshot.stored_map)


def _redact_labels(label_columns: LabelColumns, columns: PageColumns) -> LabelColumns:
    file_columns = {
        name: _redact_column(label_columns.columns[name]) for name in columns.label_file
    }
    if not columns.includes_labels:
        blank = create_text_column([""] * len(label_columns.label))
        no_confidence = np.full_like(label_columns.confidence, np.nan)
        return LabelColumns(blank, blank, no_confidence, file_columns)
    return replace(
        label_columns,
        label=_redact_column(label_columns.label, redact_label_paths),
        predicted=_redact_column(label_columns.predicted, redact_label_paths),
        columns=file_columns,
    )
