"""The data that the page is sent, by the server or inside an exported file.

``sonomap.server.schemas.maps`` declares the shape of each dictionary.
"""

import json
from typing import Any

import numpy as np

from sonomap.dataset import Column, Indices, encode_categories
from sonomap.project.labels.columns import LabelColumns
from sonomap.project.snapshot import MapSnapshot
from sonomap.text import escape_surrogates, normalize_text

_LENGTH_BYTES = 4
_ALIGNMENT = 8  # bytes, which a Float64Array needs
_MAX_EXACT_FLOAT32 = 2**24
_MAX_WEIGHT_GROUPS = 16
_INTERNAL_COLUMNS = frozenset({"highlight"})


def pack_payload(value: Any) -> bytes:
    """Serialize ``value`` as a JSON header that is followed by its arrays as raw bytes.

    The result is the header's length as a little-endian uint32, the header, and the arrays.
    In the header each array is ``{"$array": dtype, "at": byte offset, "length": element count}``,
    where the offset counts from the end of the header.
    """
    buffers: list[bytes] = []

    def encode_numpy(array: np.ndarray | np.generic) -> Any:
        if not isinstance(array, np.ndarray):
            return array.item()
        offset = sum(map(len, buffers))
        buffers.append(array.tobytes() + bytes(-array.nbytes % _ALIGNMENT))
        return {"$array": array.dtype.name, "at": offset, "length": array.size}

    header = json.dumps(value, default=encode_numpy, allow_nan=False).encode()
    header += b" " * (-(_LENGTH_BYTES + len(header)) % _ALIGNMENT)
    return b"".join([len(header).to_bytes(_LENGTH_BYTES, "little"), header, *buffers])


def encode_column(column: Column, *, merge_equivalent: bool = True) -> dict[str, Any]:
    """Encode numbers as ``values``, and text as ``names`` with ``codes`` that are -1 for none."""
    if column.dtype != object:
        fits_float32 = (
            column.dtype.itemsize <= 4 or np.abs(np.nan_to_num(column)).max() < _MAX_EXACT_FLOAT32
        )
        return {"values": column.astype(np.float32 if fits_float32 else np.float64)}
    names, codes = encode_categories(column)
    if merge_equivalent:
        names, codes = _merge_equivalent_categories(names, codes)
    return {
        "names": list(map(escape_surrogates, names)),
        "codes": codes.astype(np.int16 if len(names) <= np.iinfo(np.int16).max else np.int32),
    }


def _merge_equivalent_categories(names: list[str], codes: Indices) -> tuple[list[str], Indices]:
    """Merge ``names`` that differ only in normalization form, so that one filter selects all.

    A stored spelling represents each group, because the page sends label names back.
    """
    code_by_normalized_name: dict[str, int] = {}
    merged_names: list[str] = []
    merged_codes = []
    for name in names:
        code = code_by_normalized_name.setdefault(normalize_text(name), len(merged_names))
        if code == len(merged_names):
            merged_names.append(name)
        merged_codes.append(code)
    return merged_names, np.array([*merged_codes, -1], codes.dtype)[codes]


def get_items_key(snapshot: MapSnapshot) -> str:
    """Return a key that is equal for snapshots with the same items, order and columns."""
    items = snapshot.items
    return f"{items.project_uid}:{items.space}:{items.revision}:{snapshot.config.network}"


def select_visible_columns(snapshot: MapSnapshot) -> dict[str, Column]:
    """Return the metadata columns that are neither empty nor internal."""
    internal_names = _INTERNAL_COLUMNS.intersection(snapshot.items.source.generated_columns)
    return {
        name: column
        for name, column in snapshot.dataset.metadata.items()
        if name not in internal_names and _has_values(column)
    }


def _has_values(column: Column) -> bool:
    return any(column) if column.dtype == object else bool(np.isfinite(column).any())


def _build_items_data(snapshot: MapSnapshot) -> dict[str, Any]:
    dataset = snapshot.dataset
    # The page names a slice from its file and its start.
    names = "" if snapshot.items.is_sliced else escape_surrogates("\0".join(dataset.ids))
    return {
        "key": get_items_key(snapshot),
        "count": len(dataset),
        "names": np.frombuffer(names.encode(), np.uint8),
        "sliced": snapshot.items.is_sliced,
        "audio": snapshot.items.is_audio,
        "playable": dataset.clips is not None,
        "pictures": dataset.image_shape is not None,
        "columns": {
            # The "file" column identifies slices, so distinct files must remain distinct.
            name: encode_column(column, merge_equivalent=name != "file")
            for name, column in select_visible_columns(snapshot).items()
        },
    }


def build_view_data(snapshot: MapSnapshot, *, with_items: bool = True) -> dict[str, Any]:
    """Return the positions and settings of a map, and optionally its items."""
    config = snapshot.config
    group_names = list(dict.fromkeys(group.name for group in snapshot.dataset.plan.groups))
    if not 1 < len(group_names) <= _MAX_WEIGHT_GROUPS:
        group_names = []
    return {
        "map": snapshot.name,
        "xy": snapshot.xy,
        "method": config.method.name,
        "supervised": config.method.supervised,
        "features": config.analysis.features if config.analysis else None,
        "weights": {name: config.weights.get(name, 1) for name in group_names},
        "items": _build_items_data(snapshot) if with_items else None,
    }


def build_label_data(labels: LabelColumns) -> dict[str, Any]:
    """Return the labels, a label file's other columns and any predictions, by column name."""
    columns = {"label": labels.label, **labels.columns}
    if labels.has_predictions:
        columns |= {"predicted": labels.known_or_predicted, "confidence": labels.confidence}
    return {name: encode_column(column) for name, column in columns.items()}
