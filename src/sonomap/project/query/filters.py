"""Selecting items by their columns and names."""

import fnmatch
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column, encode_categories
from sonomap.errors import InputError, NotFoundError
from sonomap.project.query.columns import get_columns
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.text import normalize_text
lazy from sonomap.project.labels.columns import LabelColumns

type Mask = NDArray[np.bool_]

_COLUMN_ALIASES = frozendict(length="seconds", duration="seconds", bpm="tempo")


def build_filter_mask(
    snapshot_cache: SnapshotCache,
    snapshot: MapSnapshot,
    where: Mapping[str, Any] | None = None,
    exclude: Sequence[str] | str = (),
) -> Mask:
    """Return a mask of the items that meet every condition and match no pattern in ``exclude``.

    For numbers, a condition is ``(low, high)`` with None for an open end, ``"120..130"``, or one
    number. For text it is a value, a shell pattern, or a list of them; case and Unicode
    normalization form do not matter. A name that ends in "!" is negated. A predicted label counts
    as a label.
    """
    mask = np.ones(len(snapshot.ids), bool)
    for key, condition in (where or {}).items():
        label_columns = snapshot_cache.get_labels(snapshot)
        is_met = _evaluate_condition(snapshot, label_columns, key.removesuffix("!"), condition)
        mask &= ~is_met if key.endswith("!") else is_met
    if patterns := [exclude] if isinstance(exclude, str) else list(exclude):
        mask &= ~_match_exclusions(snapshot, patterns)
    return mask


def _evaluate_condition(
    snapshot: MapSnapshot, label_columns: LabelColumns, name: str, condition: Any
) -> Mask:
    columns = get_columns(snapshot, label_columns)
    name = _resolve_column_name(name, columns)
    source = snapshot.items.source
    if columns[name].dtype != object:
        return _match_ranges(columns[name], name, condition, source.filter_tolerance)
    values = condition if isinstance(condition, list | tuple | set) else [condition]
    patterns = list(map(str, values))
    mask = _match_categories(snapshot, name, columns[name], patterns)
    if name == "label":
        mask |= _match_categories(snapshot, "predicted", label_columns.predicted, patterns)
    if name == "folder" and source.has_path_names:  # at any depth
        mask |= _match_names(snapshot, [f"{_to_posix(path).strip('/')}/*" for path in patterns])
    return mask


def _resolve_column_name(name: str, columns: Mapping[str, Column]) -> str:
    if name not in columns:
        aliases = _COLUMN_ALIASES | {normalize_text(column): column for column in columns}
        name = aliases.get(normalize_text(name), name)
    if name not in columns:
        raise NotFoundError(
            f"There is no column {name!r} to filter by: choose from {', '.join(columns)}."
        )
    return name


def _match_exclusions(snapshot: MapSnapshot, patterns: Sequence[str]) -> Mask:
    """Match each pattern as an item, as a directory of items, and as a sliced file."""
    if snapshot.items.source.has_path_names:
        patterns = list(map(_to_posix, patterns))
    variants = [*(pattern, f"{pattern.rstrip('/')}/*", f"{pattern}#t=*") for pattern in patterns]
    return _match_names(snapshot, variants)


def _to_posix(pattern: str) -> str:
    """Convert the separators, because item names have forward slashes on every platform."""
    return pattern.replace(os.sep, "/")


def _compile_patterns(patterns: Sequence[str], prefix: str = "") -> re.Pattern[str]:
    """Compile shell patterns. Each also matches with literal brackets, which names often have."""
    alternatives = [
        fnmatch.translate(variant)
        for pattern in map(normalize_text, patterns)
        for variant in (pattern, pattern.replace("[", "[[]"))
    ]
    return re.compile(f"{prefix}(?:{'|'.join(alternatives)})", re.IGNORECASE)


def _match_categories(
    snapshot: MapSnapshot, name: str, column: Column, patterns: Sequence[str]
) -> Mask:
    # The cache holds the column, so that its id cannot be reused.
    _, categories, codes = snapshot.get_or_compute(
        ("categories", name), lambda: (column, *encode_categories(column)), version=id(column)
    )
    regex = _compile_patterns(patterns)
    is_match = [bool(regex.match(normalize_text(value))) for value in [*categories, ""]]
    return np.array(is_match)[codes]


def _match_names(snapshot: MapSnapshot, patterns: Sequence[str]) -> Mask:
    """Match item names, from the start of any of their path components."""
    regex = _compile_patterns(patterns, prefix="(?s:.*/)?")
    return snapshot.get_or_compute(
        ("names", *patterns),
        lambda: np.array([bool(regex.match(normalize_text(item))) for item in snapshot.ids]),
    )


def _match_ranges(column: Column, name: str, condition: Any, tolerance: float) -> Mask:
    """Match one range, or any of a list of ranges that are written as text."""
    if isinstance(condition, list) and all(isinstance(entry, str) for entry in condition):
        masks = [_match_ranges(column, name, entry, tolerance) for entry in condition]
        return np.any(masks, axis=0)
    try:
        low, high = _parse_range(condition, tolerance)
    except TypeError, ValueError:
        raise InputError(
            f"{name} is a number, and {condition!r} is no range: write it as 120..130, 120.. "
            "or ..130."
        ) from None
    return (column >= low) & (column <= high)


def _parse_range(condition: Any, tolerance: float) -> tuple[float, float]:
    """Return inclusive bounds. A single number is widened by the fraction ``tolerance``."""
    if isinstance(condition, str):
        bounds = condition.split("..")
    else:
        bounds = np.atleast_1d(np.array(condition, object)).tolist()
    if len(bounds) == 1 and bounds[0] not in (None, ""):
        value = float(bounds[0])
        margin = tolerance * abs(value)
        return value - margin, value + margin
    low, high = bounds * 2 if len(bounds) == 1 else bounds
    return (
        -np.inf if low in (None, "") else float(low),
        np.inf if high in (None, "") else float(high),
    )
