"""Convert arrays, data frames and Arrow tables to named columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
lazy import pyarrow.compute as pc

from sonomap.dataset import Column, create_text_column
from sonomap.errors import InputError

type Columns = dict[str, Column]
"""Each is numbers or text of shape (rows,), or an array column of shape (rows, ...)."""

_MAX_IRREGULAR_FRACTION = 0.2
"""A list column in which more rows differ in length holds tags or the like, not vectors."""


def convert_in_memory_data(data: Any) -> Columns:
    """Convert an array, a sparse matrix, a dict of columns, a data frame or an Arrow table."""
    if hasattr(data, "iloc"):
        return _convert_pandas_frame(data)
    if isinstance(data, dict) or hasattr(data, "__arrow_c_stream__"):
        return convert_arrow_table(pa.table(data))
    return convert_array(data.toarray() if hasattr(data, "toarray") else np.asarray(data))


def _convert_pandas_frame(frame: Any) -> Columns:
    # Arrow accepts neither repeated names nor columns of mixed types.
    names = make_names_unique([str(name) for name in frame.columns])
    try:
        return convert_arrow_table(pa.Table.from_pandas(frame.set_axis(names, axis=1)))
    except pa.ArrowException as error:
        raise InputError(
            f"A column mixes types ({error.args[-1]}): convert it to one type."
        ) from None


def convert_array(array: NDArray[Any]) -> Columns:
    """Return a structured array's fields, or any other array as one array column."""
    if array.ndim == 0:
        raise InputError("The array is a single value: give one row of real numbers for each item.")
    if array.dtype.names:
        return {name: convert_to_column(array[name]) for name in array.dtype.names}
    if array.dtype.kind not in "biuf":
        raise InputError(
            f"The array holds {array.dtype} values: give one row of real numbers for each item."
        )
    return {"x": array[:, np.newaxis] if array.ndim == 1 else array}


def convert_arrow_table(table: pa.Table) -> Columns:
    """Convert each column of ``table``, except those of binary or irregular nested values."""
    columns = {}
    names = make_names_unique(table.column_names)
    for name, arrow_column in zip(names, table.columns, strict=True):
        column = _convert_arrow_column(arrow_column, name)
        if column is not None:
            columns[name] = column
    return columns


def _convert_arrow_column(column: pa.ChunkedArray, name: str) -> Column | None:
    types = pa.types
    dtype = column.type
    if types.is_integer(dtype) and not column.null_count:
        return column.to_numpy()
    if types.is_integer(dtype) or types.is_floating(dtype) or types.is_decimal(dtype):
        float_type = dtype if dtype == pa.float32() else pa.float64()
        return column.cast(float_type, safe=False).to_numpy(zero_copy_only=False)
    if types.is_list(dtype) or types.is_large_list(dtype) or types.is_fixed_size_list(dtype):
        return _convert_list_column(column, name)
    if types.is_nested(dtype) or types.is_binary(dtype) or types.is_large_binary(dtype):
        return None
    return create_text_column(["" if cell is None else str(cell) for cell in column.to_pylist()])


def _convert_list_column(column: pa.ChunkedArray, name: str) -> Column | None:
    values = _convert_arrow_column(pc.list_flatten(column), name)
    if values is None or values.dtype == object or not len(values):
        return None
    lengths = pc.list_value_length(column).fill_null(0).to_numpy(zero_copy_only=False)
    modal_length = np.bincount(lengths).argmax()
    irregular_rows = np.flatnonzero(lengths != modal_length)
    if len(irregular_rows) > _MAX_IRREGULAR_FRACTION * len(lengths):
        return None
    if len(irregular_rows):
        row = irregular_rows[0]
        raise InputError(
            f"Row {row} of {name!r} has {lengths[row]} values where the others have "
            f"{modal_length}: correct it or leave the row out."
        )
    return values.reshape(len(lengths), modal_length, *values.shape[1:])


def convert_to_column(array: NDArray[Any]) -> Column:
    """Return integers and floats unchanged, and other values as text."""
    return array if array.dtype.kind in "iuf" else create_text_column(array.astype(str).tolist())


def make_names_unique(names: Sequence[str]) -> list[str]:
    """Name unnamed columns as pandas does, and append its position to each repeated name."""
    unique_names: dict[str, None] = {}
    for index, name in enumerate(names):
        unique_name = name or f"Unnamed: {index}"
        if unique_name in unique_names:
            unique_name = f"{unique_name} ({index + 1})"
        unique_names[unique_name] = None
    return list(unique_names)
