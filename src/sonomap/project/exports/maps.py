"""Writing a map, or a learned dictionary, to a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import create_text_column
from sonomap.errors import NotFoundError, Parameter, UsageError
from sonomap.export.tables import write_csv, write_parquet
from sonomap.export.writer import OutputWriter, get_output_suffix
from sonomap.paths import AnyPath, resolve_path
from sonomap.project.labels.columns import LabelColumns
from sonomap.project.query.columns import build_table, get_color_column
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.runtime.progress import log_message
from sonomap.storage.analyses import load_feature_model
from sonomap.storage.store import Store
from sonomap.text import format_count
lazy from sonomap.project.exports.page import write_page
lazy from sonomap.report.dictionary_figure import plot_dictionary
lazy from sonomap.report.map_figure import plot_map, save_figure

FORMATS = (".csv", ".parquet", ".npz", ".png", ".svg", ".html")


def export_map(
    snapshot_cache: SnapshotCache,
    snapshot: MapSnapshot,
    path: AnyPath,
    writer: OutputWriter,
    *,
    rows: NDArray[np.intp] | None = None,
    color: str | None = None,
    audio: bool = True,
    columns: Sequence[str] = (),
) -> Path:
    """Write ``rows``, by default all that have a position, in the format of the suffix."""
    suffix = get_output_suffix(path, FORMATS)
    if columns and suffix != ".html":
        raise UsageError(
            t"{Parameter('columns')} applies only to an .html page, not {suffix}: leave it out."
        )
    with writer.write_file(path) as temporary_path:
        label_columns = snapshot_cache.get_labels(snapshot)
        if rows is None:
            rows = _select_placed_rows(snapshot)
        match suffix:
            case ".npz":
                _write_arrays(snapshot, label_columns, rows, temporary_path)
            case ".html":
                patterns = [*columns, color] if color else columns
                write_page(snapshot_cache, snapshot, temporary_path, audio=audio, columns=patterns)
            case ".png" | ".svg":
                if not color and label_columns.has_predictions:
                    color = "predicted"
                title, values = get_color_column(snapshot, label_columns, color)
                figure = plot_map(snapshot.xy[rows], values[rows], title=title)
                save_figure(figure, temporary_path, suffix)
            case _:
                table = build_table(snapshot, label_columns)
                table = {name: column[rows] for name, column in table.items()}
                if suffix == ".parquet":
                    write_parquet(table, temporary_path)
                else:
                    has_path_names = snapshot.items.source.has_path_names
                    write_csv(table, temporary_path, items_are_paths=has_path_names)
    return Path(resolve_path(path))


def export_dictionary(store: Store, path: AnyPath, writer: OutputWriter) -> Path:
    """Write the atoms of the sparse coder, as arrays or as a picture."""
    suffix = get_output_suffix(path, (".png", ".svg", ".npz"))
    with store.begin_read() as connection:
        model: dict[str, Any] = load_feature_model(connection, "sparse")
    if not model:
        raise NotFoundError(
            t"This project has learned no dictionary: build it with "
            t"{Parameter('features', 'sparse')}."
        )
    with writer.write_file(path) as temporary_path, temporary_path.open("wb") as file:
        if suffix == ".npz":
            np.savez(file, **model)
        else:
            save_figure(plot_dictionary(model["atoms"]), file, suffix)
    return Path(resolve_path(path))


def _select_placed_rows(snapshot: MapSnapshot) -> NDArray[np.intp]:
    rows = snapshot.find_placed_rows()
    if unplaced_count := len(snapshot.ids) - len(rows):
        log_message(
            f"Left out {format_count(unplaced_count, 'item')} newer than the map {snapshot.name}."
        )
    return rows


def _write_arrays(
    snapshot: MapSnapshot, label_columns: LabelColumns, rows: NDArray[np.intp], path: Path
) -> None:
    arrays: dict[str, Any] = {
        "xy": snapshot.xy,
        "features": snapshot.features,
        "seconds": snapshot.items.get_descriptor("seconds"),
        "confidence": label_columns.confidence,
        # Fixed-width strings load without pickle.
        "item": create_text_column(snapshot.ids).astype(str),
        "label": label_columns.label.astype(str),
        "predicted": label_columns.predicted.astype(str),
    }
    if len(rows) < len(snapshot.ids):
        arrays = {name: array[rows] for name, array in arrays.items()}
    with path.open("wb") as file:
        np.savez(file, **arrays)
