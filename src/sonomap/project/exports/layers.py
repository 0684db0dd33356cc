"""Drawing the map of every layer, side by side or as an animation."""

from pathlib import Path

import numpy as np

from sonomap.errors import NotFoundError, Operation
from sonomap.export.writer import OutputWriter, get_output_suffix
from sonomap.paths import AnyPath
from sonomap.project.query.columns import get_color_column
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.storage.networks import LayerScore, load_layer_scores
lazy from sonomap.report.animation import save_animation
lazy from sonomap.report.map_figure import plot_maps_side_by_side, save_figure


def export_layers(
    snapshot_cache: SnapshotCache, path: AnyPath, writer: OutputWriter, color: str | None = None
) -> Path:
    """Write a .png, .svg or .gif, in which the items that trained the network are paler."""
    suffix = get_output_suffix(path, (".png", ".svg", ".gif"))
    (output_path,) = writer.check_paths([path])
    with snapshot_cache.store.begin_read() as connection:
        scores = load_layer_scores(connection)
    if not scores:
        raise NotFoundError(t"This project has no layers yet: run {Operation('layers')} on it.")
    maps = [(_format_title(score), snapshot_cache.get_snapshot(score.layer).xy) for score in scores]
    snapshot = snapshot_cache.get_snapshot(scores[-1].layer)
    _, color_values = get_color_column(snapshot, snapshot_cache.get_labels(snapshot), color)
    is_training = np.zeros(len(color_values), bool)
    if "part" in snapshot.dataset.metadata:
        is_training = snapshot.dataset.metadata["part"] == "train"
    with writer.write_file(output_path) as temporary_path:
        if suffix == ".gif":
            save_animation(maps, color_values, is_training, temporary_path)
        else:
            figure = plot_maps_side_by_side(maps, color_values, faint=is_training)
            save_figure(figure, temporary_path, suffix)
    return output_path


def _format_title(score: LayerScore) -> str:
    if score.map_error is None:
        return score.layer
    return f"{score.layer}\n5-NN error on held-out items: {score.map_error:.1%}"
