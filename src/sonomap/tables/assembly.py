"""Assemble a ``Dataset`` from named columns: its ids, features, scaling and metadata."""

import os
import re
from collections.abc import Sequence

import numpy as np

from sonomap.audio.io.scan import has_audio_suffix
from sonomap.dataset import Clip, Column, Dataset, format_column
from sonomap.errors import InputError, Parameter
from sonomap.runtime.progress import log_message
from sonomap.scaling import FeatureGroup, ScalingPlan
from sonomap.tables import roles
from sonomap.tables.images import detect_image_shape
from sonomap.tables.memory import Columns
from sonomap.tables.options import TableOptions
from sonomap.text import format_count

_ARRAY_ELEMENT_NAME = re.compile(r"(pixel|px|emb|embed|embedding|dim)_?\d+(_\d+)?|\d+x\d+")
_MIN_FLATTENED_ARRAY_SIZE = 32
_DURATION_NAMES = ("length", "duration", "seconds")
_PATH_SAMPLE_ROW_COUNT = 50
_DTYPE_SAMPLE_ROW_COUNT = 8


def assemble_dataset(table: Columns, options: TableOptions, base_directory: str) -> Dataset:
    """Create the dataset of ``table``. Relative audio paths start at ``base_directory``."""
    row_count = _count_rows(table)
    table = {name: column for name, column in table.items() if not _is_empty(column)}
    id_name, ids = _select_ids(table, options.id_column, row_count)
    audio_name = next((name for name, column in table.items() if _has_audio_paths(column)), None)
    feature_names = _select_features(table, options, id_name, has_audio=bool(audio_name))
    features = {name: table[name] for name in feature_names}

    matrix, column_names, groups = _stack_features(features, row_count)
    matrix, filled_cells = _fill_empty_cells(matrix, column_names)
    matrix = _narrow_dtype(matrix)

    is_array = _is_array_data(features)
    standardize = options.scale == "standard" or (options.scale == "auto" and not is_array)
    metadata_names = [name for name in table if table[name].ndim == 1 and name not in features]
    _log_column_roles(column_names, metadata_names, standardize=standardize)

    cell_shape = features[feature_names[0]].shape[1:] if len(features) == 1 else ()
    return Dataset(
        ids=ids,
        matrix=matrix,
        columns=column_names,
        metadata={name: table[name] for name in metadata_names if name != id_name},
        plan=ScalingPlan(standardize, groups),
        clips=_resolve_clips(table[audio_name], base_directory) if audio_name else None,
        image_shape=detect_image_shape(cell_shape, matrix) if is_array else None,
        id_column=id_name,
        filled_cells=filled_cells,
    )


def _count_rows(table: Columns) -> int:
    lengths = sorted({len(column) for column in table.values()})
    if len(lengths) > 1:
        raise InputError(
            f"The table has columns of unequal length, from {lengths[0]:,} to {lengths[-1]:,} "
            "rows: check the file."
        )
    if not any(lengths):
        raise InputError("The table has no rows: check the file.")
    return lengths[0]


def _is_empty(column: Column) -> bool:
    if column.dtype == object:
        return not any(column)
    if column.size == 0:
        return True
    return column.dtype.kind == "f" and column.ndim == 1 and bool(np.isnan(column).all())


def _select_ids(
    table: Columns, id_column: str | None, row_count: int
) -> tuple[str | None, list[str]]:
    """Return the name and values of the id column, or None and the row numbers."""
    names = [name for name, column in table.items() if column.ndim == 1]
    if id_column:
        candidates = roles.match_column_patterns([id_column], names)
    else:
        candidates = roles.find_id_candidates(names)
    for name in candidates:
        ids = format_column(table[name])
        if len(set(ids) - {""}) == row_count:
            return name, ids
        if id_column:
            raise InputError(
                t"Column {name!r} has repeated or empty values: "
                t"choose another {Parameter('id_column')}."
            )
        if roles.normalize_name(name) == "id":
            log_message(
                f"Column {name!r} has repeated or empty values, so it does not name the rows."
            )
    return None, list(map(str, range(row_count)))


def _has_audio_paths(column: Column) -> bool:
    if column.dtype != object:
        return False
    cells = [cell for cell in column[:_PATH_SAMPLE_ROW_COUNT] if cell]
    return bool(cells) and all(map(has_audio_suffix, cells))


def _select_features(
    table: Columns, options: TableOptions, id_name: str | None, *, has_audio: bool
) -> list[str]:
    names = list(table)
    if options.columns:
        feature_names = roles.match_column_patterns(options.columns, names)
        for name in feature_names:
            if table[name].dtype == object:
                raise InputError(
                    t"Column {name!r} holds text, so it cannot be a feature: "
                    t"leave it out of {Parameter('columns')}."
                )
    else:
        feature_names = _detect_features(table, id_name, has_audio=has_audio)
    dropped_names = set(roles.match_column_patterns(options.drop, names))
    feature_names = [name for name in feature_names if name not in dropped_names]
    if not feature_names:
        raise InputError(
            t"None of the columns ({roles.format_name_list(names)}) holds measurements: "
            t"choose with {Parameter('columns')}."
        )
    return feature_names


def _detect_features(table: Columns, id_name: str | None, *, has_audio: bool) -> list[str]:
    if array_names := [name for name, column in table.items() if column.ndim > 1]:
        return array_names
    excluded_names = {id_name, roles.find_label_column(table)}
    if has_audio:
        # The duration of an audio file reflects how it was cut, not how it sounds.
        excluded_names |= {name for name in table if roles.normalize_name(name) in _DURATION_NAMES}
    numeric_names = [
        name
        for name, column in table.items()
        if column.dtype != object
        and name not in excluded_names
        and not roles.is_metadata_name(name)
    ]
    return [
        name for name in numeric_names if not roles.is_row_counter(table[name])
    ] or numeric_names


def _stack_features(
    features: Columns, row_count: int
) -> tuple[Column, list[str], list[FeatureGroup]]:
    """Return the feature matrix, the name of each of its columns, and a group for each feature."""
    blocks = []
    column_names = []
    groups = []
    for name, column in features.items():
        block = column.reshape(row_count, -1)
        blocks.append(block)
        groups.append(FeatureGroup(name, block.shape[1]))
        if column.ndim == 1:
            column_names.append(name)
        else:
            column_names += [f"{name}_{index}" for index in range(block.shape[1])]
    matrix = blocks[0] if len(blocks) == 1 else np.hstack(blocks)
    return matrix, column_names, groups


def _fill_empty_cells(matrix: Column, column_names: Sequence[str]) -> tuple[Column, Column | None]:
    """Return ``matrix`` with each NaN at its column's median, and the indices of those cells."""
    if matrix.dtype.kind != "f" or np.isfinite(matrix).all():
        return matrix, None
    infinite_cells = np.argwhere(np.isinf(matrix))
    if len(infinite_cells):
        row, column = infinite_cells[0]
        raise InputError(
            f"Row {row} of {column_names[column]!r} is infinite: correct or empty the cell."
        )
    is_empty = np.isnan(matrix)
    matrix = matrix.copy()
    for column in np.flatnonzero(is_empty.any(axis=0)):
        values = matrix[~is_empty[:, column], column]
        matrix[is_empty[:, column], column] = np.median(values) if len(values) else 0
    log_message(
        f"Filled {format_count(int(is_empty.sum()), 'empty cell')} with the column's median."
    )
    return matrix, np.argwhere(is_empty)


def _narrow_dtype(matrix: Column) -> Column:
    """Return ``matrix`` in the narrowest type that changes no value."""
    sample = matrix[:_DTYPE_SAMPLE_ROW_COUNT]  # rules out most types without a full pass
    for dtype in (np.uint8, np.float32):
        if _is_lossless_cast(sample, dtype) and _is_lossless_cast(matrix, dtype):
            return np.ascontiguousarray(matrix, dtype)
    return np.ascontiguousarray(matrix, float)


def _is_lossless_cast(matrix: Column, dtype: type[np.number]) -> bool:
    with np.errstate(all="ignore"):  # a value that overflows fails the comparison
        return np.array_equal(matrix.astype(dtype, copy=False), matrix)


def _is_array_data(features: Columns) -> bool:
    """Return whether ``features`` are pixels or embeddings, whose columns share one unit."""
    if all(column.ndim > 1 for column in features.values()):
        return True
    return len(features) >= _MIN_FLATTENED_ARRAY_SIZE and all(
        _ARRAY_ELEMENT_NAME.fullmatch(roles.normalize_name(name)) for name in features
    )


def _log_column_roles(
    column_names: Sequence[str], metadata_names: Sequence[str], *, standardize: bool
) -> None:
    column_count = format_count(len(column_names), "column")
    scaling = "standardised" if standardize else "as they are"
    message = f"Using {column_count} ({roles.format_name_list(column_names)}), {scaling}."
    if metadata_names:
        message += f" Kept as metadata: {roles.format_name_list(metadata_names)}."
    log_message(message)


def _resolve_clips(column: Column, base_directory: str) -> list[Clip | None] | None:
    paths = (os.path.join(base_directory, os.path.expanduser(cell)) for cell in column)
    clips = [Clip(os.path.normpath(path)) if os.path.isfile(path) else None for path in paths]
    return clips if any(clips) else None
