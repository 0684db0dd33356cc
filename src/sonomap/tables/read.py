"""``read_table``: dispatch a source to the reader for its format."""

import os
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from sonomap.dataset import Dataset
from sonomap.errors import InputError
from sonomap.paths import is_path, resolve_existing_paths
from sonomap.paths.placeholders import reject_placeholder
from sonomap.tables.assembly import assemble_dataset
from sonomap.tables.formats import read_file
from sonomap.tables.memory import Columns, convert_in_memory_data
from sonomap.tables.options import ECHONEST_SUFFIX, TableOptions, list_table_files
lazy from sonomap.tables.echonest import read_analyses
lazy from sonomap.tables.fma import read_fma_table

_FMA_SIGNATURE = b",echonest,echonest,"
_FMA_SIGNATURE_SEARCH_BYTES = 32


def read_table(
    source: Any,
    *,
    columns: str | Sequence[str] | None = None,
    drop: str | Sequence[str] | None = None,
    id_column: str | None = None,
    scale: Literal["auto", "standard", "none"] = "auto",
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
) -> Dataset:
    """Read a table or an array as a ``Dataset``, without creating a project.

    Columns that are not features become metadata. An empty feature cell is filled with the median
    of its column. The selected columns and their scaling are reported to the logger ``sonomap``.

    Parameters
    ----------
    source : path, list of paths, array-like, sparse matrix, dict, data frame or Arrow table
        A path is a UTF-8 CSV, TSV or text file (optionally gzipped); a Parquet, NPY, NPZ or IDX
        file; a directory of IDX files; or an Echo Nest analysis (JSON, HDF5, or the Free Music
        Archive's CSV) or a directory of them. Several tables must have the same columns, and are
        concatenated. An array has shape (n_items, ...), and a dict maps names to columns.
        Echo Nest analyses have fixed columns and scaling, so the keywords do not affect them.
    columns : str or sequence of str, optional
        The feature columns, as names or case-insensitive shell patterns such as ``"mfcc*"``. A
        string may list several, separated by commas. The default is the array columns
        (embeddings) if there are any, and otherwise the numeric columns other than identifiers,
        labels and row counters.
    drop : str or sequence of str, optional
        Columns to exclude from the features, in the same form as ``columns``.
    id_column : str, optional
        The column that identifies rows. Its values must be unique and non-empty. The default is
        such a column with a conventional name (``id``, ``file``, ``name`` and so on), and
        otherwise the row number, from 0.
    scale : {"auto", "standard", "none"}, default "auto"
        Whether ``Dataset.standardized()`` standardizes each column. "auto" standardizes named
        columns, but not arrays, embeddings or columns such as ``pixel0``.
    decimal : {".", ","}, optional
        The decimal mark of a text file. By default it is detected, and a file in which it is
        ambiguous is rejected.
    header : bool, optional
        Whether the first row of a text file names the columns. By default it is detected.

    Returns
    -------
    Dataset
        ``matrix`` holds the unscaled features, with shape (n_items, n_features), in the narrowest
        of uint8, float32 and float64 that preserves them. ``ids`` names its rows and ``columns``
        its columns. ``metadata`` holds the other one-dimensional columns.

    Raises
    ------
    SonomapError
        If a path or a named column does not exist, an option is invalid, the table is malformed,
        ambiguous or without numeric columns, or a compressed file exceeds the size limit.

    Examples
    --------
    >>> data = {"id": ["a", "b"], "mass": [1.5, 4.0], "year": [2019, 2024]}
    >>> table = read_table(data, drop="year")
    >>> table.ids, table.columns, list(table.metadata)
    (['a', 'b'], ['mass'], ['year'])
    """
    options = TableOptions(
        columns=_normalize_patterns(columns),
        drop=_normalize_patterns(drop),
        id_column=id_column,
        scale=scale,
        decimal=decimal,
        header=header,
    )
    if not is_path(source):
        return assemble_dataset(convert_in_memory_data(source), options, os.getcwd())

    source_paths = resolve_existing_paths(source)
    paths = [file for path in source_paths for file in list_table_files(path) or [path]]
    for path in paths:
        reject_placeholder(path)
    if all(map(ECHONEST_SUFFIX.search, paths)):
        return read_analyses(paths, _find_common_directory(source_paths))
    if len(paths) == 1 and _is_fma_table(paths[0]):
        return read_fma_table(paths[0])
    table = _concatenate_tables([read_file(path, options) for path in paths], paths)
    return assemble_dataset(table, options, os.path.dirname(paths[0]))


def _normalize_patterns(patterns: str | Sequence[str] | None) -> Sequence[str]:
    if patterns is None:
        return ()
    return [patterns] if isinstance(patterns, str) else list(patterns)


def _find_common_directory(paths: Sequence[str]) -> str | None:
    """Return the deepest directory that contains all ``paths``, or None across Windows drives."""
    if len({os.path.splitdrive(path)[0].lower() for path in paths}) > 1:
        return None
    directories = [path if os.path.isdir(path) else os.path.dirname(path) for path in paths]
    return os.path.commonpath(directories)


def _is_fma_table(path: str) -> bool:
    with open(path, "rb") as file:
        return _FMA_SIGNATURE in file.read(_FMA_SIGNATURE_SEARCH_BYTES)


def _concatenate_tables(tables: list[Columns], paths: list[str]) -> Columns:
    if len(tables) == 1:
        return tables[0]
    schema = _get_schema(tables[0])
    for table, path in zip(tables, paths, strict=True):
        if _get_schema(table) != schema:
            raise InputError(f"{path} has other columns than {paths[0]}: map them separately.")
    return {name: np.concatenate([table[name] for table in tables]) for name in schema}


def _get_schema(table: Columns) -> dict[str, tuple[tuple[int, ...], bool]]:
    """Return each column's cell shape, and whether it is text."""
    return {name: (column.shape[1:], column.dtype == object) for name, column in table.items()}
