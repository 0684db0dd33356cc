"""Classify columns as features, identifiers, labels or other metadata, and select them by name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

import numpy as np

from sonomap.dataset import Column
from sonomap.errors import NotFoundError
from sonomap.text import fold_case

# Both lists are in order of preference.
_ID_NAMES = "id item uuid track_id file filename file_name path filepath file_path name".split()
_LABEL_NAMES = "label labels class classes target category genre species digit".split()
_OTHER_METADATA_NAME = re.compile(
    r"|index|idx|row|row_?(num|number)|no|nr|unnamed_\d+|index_level_\d+|.*_(id|label)|id_.*"
    r"|(class|label|target)_(name|index|idx|code|num)|fold|group|split|cluster|predicted"
    r"|(.*_)?(date|datetime|timestamp)|when|(created|updated)(_at)?"
)
_MIN_COUNTER_LENGTH = 8


def normalize_name(name: str) -> str:
    """Convert to snake case: ``Track ID`` and ``trackId`` both give ``track_id``."""
    separated = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", separated).strip("_").lower()


def is_metadata_name(name: str) -> bool:
    """Return whether ``name`` alone shows that its column is not a feature."""
    normalized = normalize_name(name)
    return (
        normalized in _ID_NAMES
        or normalized in _LABEL_NAMES
        or bool(_OTHER_METADATA_NAME.fullmatch(normalized))
    )


def is_index_name(name: str) -> bool:
    """Return whether ``name`` is what a data frame's unnamed index is saved under."""
    return bool(re.fullmatch(r"unnamed_\d+|index_level_\d+", normalize_name(name)))


def is_row_counter(column: Column) -> bool:
    """Return whether ``column`` counts up from 0 or 1, for too long to be a coincidence."""
    return (
        len(column) >= _MIN_COUNTER_LENGTH
        and column[0] in (0, 1)
        and bool((np.diff(column) == 1).all())
    )


def find_id_candidates(names: Sequence[str]) -> list[str]:
    """Return the ``names`` that may identify rows, in order of preference."""
    candidates = [name for name in names if normalize_name(name) in _ID_NAMES]
    candidates.sort(key=lambda name: _ID_NAMES.index(normalize_name(name)))
    # An unnamed first column holds a data frame's index.
    if names and re.fullmatch(r"unnamed_\d+|.*_id", normalize_name(names[0])):
        candidates.append(names[0])
    return candidates + [name for name in names if normalize_name(name) == "index_level_0"]


def find_label_name(names: Iterable[str]) -> str | None:
    """Return the one of ``names`` that is most conventional for labels, if any is."""
    original_names = {normalize_name(name): name for name in names}
    return next((original_names[name] for name in _LABEL_NAMES if name in original_names), None)


def find_label_column(columns: Mapping[str, Column]) -> str | None:
    """Return the label column's name. "y" counts, unless it is a coordinate or continuous."""
    if label_name := find_label_name(columns):
        return label_name
    original_names = {normalize_name(name): name for name in columns}
    if "y" not in original_names:
        return None
    if "x" in original_names and columns[original_names["x"]].ndim == 1:
        return None
    values = columns[original_names["y"]]
    is_categorical = values.ndim == 1 and (values.dtype == object or not (values % 1 > 0).any())
    return original_names["y"] if is_categorical else None


def match_column_patterns(patterns: Iterable[str], names: Sequence[str]) -> list[str]:
    """Return the ``names`` that match ``patterns``, in their original order.

    A pattern is an exact name, or a comma-separated list of names and case-insensitive shell
    patterns. One that matches nothing raises ``NotFoundError``.
    """
    matched_names: set[str] = set()
    for pattern in patterns:
        parts = [pattern] if pattern in names else [part.strip() for part in pattern.split(",")]
        for part in parts:
            matched_names.update(_match_column_pattern(part, names))
    return [name for name in names if name in matched_names]


def _match_column_pattern(pattern: str, names: Sequence[str]) -> list[str]:
    if pattern in names:
        return [pattern]
    matches = [name for name in names if fnmatchcase(fold_case(name), fold_case(pattern))]
    if not matches:
        raise NotFoundError(
            f"There is no column {pattern!r}: the table has {format_name_list(names)}."
        )
    return matches


def format_name_list(names: Sequence[str], max_count: int = 8) -> str:
    """Join ``names`` with commas, eliding the middle if there are more than ``max_count``."""
    if len(names) > max_count:
        names = [*names[: max_count - 2], "…", names[-1]]
    return ", ".join(names)
