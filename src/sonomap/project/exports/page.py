"""A map as one HTML file that needs no server."""

import base64
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from sonomap.errors import LimitError, Parameter
from sonomap.export.redaction import redact_paths
from sonomap.project import page_data
from sonomap.project.exports.page_columns import list_column_names, select_shared_data
from sonomap.project.item_media import ItemMedia
from sonomap.project.page_assets import get_page_directory
from sonomap.project.query import graph_cache
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.project.status import load_title
from sonomap.runtime.progress import log_message
from sonomap.text import escape_surrogates, format_count
lazy from sonomap.project.exports.page_previews import encode_previews, select_preview_seconds

MAX_PAGE_BYTES = 200_000_000
_BASE64_EFFICIENCY = 0.75
_BYTES_PER_ITEM = 200
_PNG_OVERHEAD_BYTES = 100
_NEIGHBOR_COUNT = 10
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def write_page(
    snapshot_cache: SnapshotCache,
    snapshot: MapSnapshot,
    path: Path,
    *,
    audio: bool,
    columns: Sequence[str] = (),
) -> None:
    """Write the page. ``columns`` are names or patterns of columns beyond those that it needs."""
    shared_snapshot, shared_labels = select_shared_data(snapshot_cache, snapshot, columns)
    title = escape_surrogates(load_title(snapshot_cache.store))
    head, tail = _render_document(title)
    item_count = len(snapshot.ids)
    free_bytes = _BASE64_EFFICIENCY * MAX_PAGE_BYTES - _BYTES_PER_ITEM * item_count
    if free_bytes < 0:
        raise LimitError(
            f"{item_count:,} items exceed the page's limit of {_format_limit()}: export a .png "
            "or a .parquet."
        )
    graph = graph_cache.get_knn_graph(snapshot_cache.store, snapshot)
    neighbor_nodes = graph.indices[graph.inverse_indices, :_NEIGHBOR_COUNT]
    data: dict[str, Any] = {
        "title": title,
        "view": _build_map_data(shared_snapshot),
        "marks": page_data.build_label_data(shared_labels),
        "neighbors": graph.unique_indices[neighbor_nodes].astype(np.int32),
        "distances": graph.distances[graph.inverse_indices, :_NEIGHBOR_COUNT],
        "previews": _build_previews(snapshot, free_bytes) if audio else None,
        "thumbnails": _build_thumbnails(snapshot, free_bytes),
    }
    payload = base64.b64encode(page_data.pack_payload(data))
    if len(payload) > MAX_PAGE_BYTES:
        raise LimitError(
            t"The page would exceed its limit of {_format_limit()}: give "
            t"{Parameter('audio', False)}, or export a .parquet."
        )
    with path.open("wb") as file:
        file.writelines([head.encode(), payload, tail.encode()])

    column_names = ", ".join(list_column_names(shared_snapshot, shared_labels)) or "none"
    log_message(
        t"Columns in the page, besides item names: {column_names}. "
        t"{Parameter('columns')} adds others."
    )
    if data["previews"]:
        log_message(
            t"The page holds the audio of {format_count(item_count, 'preview')}, so sharing it "
            t"shares them. {Parameter('audio', False)} leaves them out."
        )


def list_page_columns(snapshot_cache: SnapshotCache, snapshot: MapSnapshot) -> list[str]:
    """Return the names of the columns that a page includes by default."""
    return list_column_names(*select_shared_data(snapshot_cache, snapshot, ()))


def _format_limit() -> str:
    return f"{MAX_PAGE_BYTES // 10**6} MB"


def _render_document(title: str) -> tuple[str, str]:
    """Return the HTML before and after the payload."""
    style = (get_page_directory() / "app.css").read_text("utf-8")
    script = (get_page_directory() / "app.js").read_text("utf-8")
    # Either sequence would change where the HTML parser ends the script element.
    script = re.sub(r"<(?=/script|!--)", r"\\x3c", script, flags=re.IGNORECASE)
    head = (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_CONTENT_SECURITY_POLICY}">'
        '<link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title><style>{style}</style>\n"
        '<div id="app"></div><script type="text/plain" id="library">'
    )
    return head, f'</script>\n<script type="module">{script}</script></html>\n'


def _build_map_data(snapshot: MapSnapshot) -> dict[str, Any]:
    data = page_data.build_view_data(snapshot)
    # The name of a feature set can contain the directory of a local model.
    data["map"] = redact_paths(data["map"])
    data["items"]["key"] = redact_paths(data["items"]["key"])
    if data["features"]:
        data["features"] = redact_paths(data["features"])
    return data


def _build_previews(snapshot: MapSnapshot, free_bytes: float) -> dict[str, Any] | None:
    if not snapshot.dataset.clips:
        return None
    seconds = select_preview_seconds(snapshot, free_bytes)
    if seconds is None:
        raise LimitError(
            t"Previews of {len(snapshot.ids):,} sounds exceed the page's limit of "
            t"{_format_limit()}: give {Parameter('audio', False)}."
        )
    return _concatenate_files(encode_previews(snapshot, seconds))


def _build_thumbnails(snapshot: MapSnapshot, free_bytes: float) -> dict[str, Any] | None:
    image_shape = snapshot.dataset.image_shape
    item_count = len(snapshot.ids)
    if not image_shape or item_count * (_PNG_OVERHEAD_BYTES + np.prod(image_shape)) >= free_bytes:
        return None
    images = [ItemMedia(snapshot, row).encode_thumbnail() for row in range(item_count)]
    return _concatenate_files(images)


def _concatenate_files(files: list[bytes]) -> dict[str, Any]:
    return {
        "bytes": np.frombuffer(b"".join(files), np.uint8),
        "starts": np.cumsum([0, *map(len, files)], dtype=np.int32),
    }
