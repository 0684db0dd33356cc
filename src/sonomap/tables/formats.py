"""Read a file of each supported table format as named columns."""

import os
import re
import zipfile
import zlib
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy_format
from numpy.typing import NDArray
lazy import pyarrow.parquet as pq

from sonomap.dataset import Column, create_text_column
from sonomap.errors import InputError, Parameter, SonomapError
from sonomap.tables.compression import check_expanded_size, read_decompressed
from sonomap.tables.idx_paths import find_label_file
from sonomap.tables.memory import Columns, convert_array, convert_arrow_table, convert_to_column
from sonomap.tables.options import TableOptions
from sonomap.tables.roles import format_name_list, match_column_patterns
from sonomap.tables.sheets import read_delimited

_MATRIX_NAMES = ("features", "x", "data", "embeddings", "embedding", "images")
_IDX_DTYPES = frozendict({8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"})
_FORMAT_ERRORS = (ValueError, EOFError, KeyError, zipfile.BadZipFile, zlib.error, pa.ArrowException)
_PARQUET_VALUE_BYTES = frozendict(BOOLEAN=1, INT64=8, DOUBLE=8, INT96=12)
_MIN_OTHER_VALUE_BYTES = 4


def read_file(path: str, options: TableOptions) -> Columns:
    """Read ``path`` in the format that its name indicates, and by default as delimited text."""
    name = os.path.basename(path).lower()
    try:
        if name.endswith((".parquet", ".pq")):
            return _read_parquet(path)
        if name.endswith(".npy"):
            with open(path, "rb") as file:
                return convert_array(_read_npy(file, path))
        if name.endswith(".npz"):
            return _read_npz(path, options)
        if "-ubyte" in name:
            return _read_mnist(path)
        return read_delimited(path, options)
    except SonomapError:  # it is a ValueError, which the last clause would catch
        raise
    except MemoryError:
        raise InputError(
            f"{path} declares more data than fits in memory: check that it is not damaged."
        ) from None
    except _FORMAT_ERRORS as error:
        raise InputError(
            f"{path} cannot be read, as it is damaged or of another format: save it again."
        ) from error


def _read_parquet(path: str) -> Columns:
    with open(path, "rb") as file:
        metadata = pq.read_metadata(file)
        byte_count = 0
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                # The recorded size is before run-length and dictionary decoding.
                value_bytes = _PARQUET_VALUE_BYTES.get(chunk.physical_type, _MIN_OTHER_VALUE_BYTES)
                byte_count += max(chunk.total_uncompressed_size, chunk.num_values * value_bytes)
        check_expanded_size(path, byte_count, "save the features as .npy, or split the table")
        return convert_arrow_table(pq.read_table(file))


def _read_npy(file: IO[bytes], path: str) -> NDArray[Any]:
    # NumPy raises the same ValueError for pickles as for damage, so check the dtype first.
    if npy_format.read_magic(file) == (1, 0):
        _, _, dtype = npy_format.read_array_header_1_0(file)
    else:
        _, _, dtype = npy_format.read_array_header_2_0(file)
    if dtype.hasobject:
        raise InputError(
            f"{path} cannot be read, as it holds pickled objects: save it with a numeric or "
            "string dtype."
        )
    file.seek(0)
    return npy_format.read_array(file, allow_pickle=False)


def _read_npz(path: str, options: TableOptions) -> Columns:
    arrays: Columns = {}
    with zipfile.ZipFile(path) as archive:
        # zipfile reads no more than a member's declared size.
        byte_count = sum(member.file_size for member in archive.infolist())
        check_expanded_size(path, byte_count, "save it with numpy.savez, which does not compress")
        for member_name in archive.namelist():
            with archive.open(member_name) as file:
                array = _read_npy(file, path)
            if array.ndim == 0:  # a scalar, such as a sample rate, describes no row
                continue
            if array.dtype.names:
                arrays |= {name: array[name] for name in array.dtype.names}
            else:
                arrays[member_name.removesuffix(".npy")] = array
    if not arrays:
        raise InputError(f"{path} holds no arrays: check that it is the file you meant.")
    _merge_train_and_test(arrays)
    feature_names = _select_feature_arrays(arrays, path, options)
    for name in feature_names:
        if arrays[name].ndim > 1 and arrays[name].dtype.kind not in "biuf":
            raise InputError(
                f"{name!r} in {path} holds {arrays[name].dtype} values: give real numbers."
            )
    column_shape = arrays[feature_names[0]].shape[:1]
    return {
        name: convert_to_column(array) if array.ndim == 1 else array
        for name, array in arrays.items()
        if array.shape == column_shape or name in feature_names
    }


def _merge_train_and_test(arrays: Columns) -> None:
    """Concatenate pairs such as Keras's ``x_train`` and ``x_test`` in place, and add ``split``."""
    stems = [name.removesuffix("_train") for name in arrays if name.endswith("_train")]
    for stem in stems:
        if f"{stem}_test" in arrays:
            parts = [arrays.pop(f"{stem}_train"), arrays.pop(f"{stem}_test")]
            arrays[stem] = np.concatenate(parts)
            arrays["split"] = np.repeat(["train", "test"], [len(part) for part in parts])


def _select_feature_arrays(arrays: Columns, path: str, options: TableOptions) -> list[str]:
    if options.columns:
        return match_column_patterns(options.columns, list(arrays))
    matrix_names = [
        name for name, array in arrays.items() if array.ndim > 1 and array.dtype.kind in "biuf"
    ]
    for name in matrix_names:
        if name.lower() in _MATRIX_NAMES:
            return [name]
    if len(matrix_names) > 1:
        raise InputError(
            t"{path} holds several matrices ({format_name_list(matrix_names)}): "
            t"choose with {Parameter('columns')}."
        )
    return matrix_names or list(arrays)[:1]


def _read_mnist(path: str) -> Columns:
    columns = {"pixel": _read_idx(path)}
    if label_path := find_label_file(path):
        columns["label"] = _read_idx(label_path)
    split = "test" if re.search("t10k|test", os.path.basename(path)) else "train"
    return columns | {"split": create_text_column([split] * len(columns["pixel"]))}


def _read_idx(path: str) -> Column:
    """Read IDX: two zero bytes, a type code, a dimension count, 32-bit sizes, then the values."""
    data = read_decompressed(path)
    type_code, dimension_count = data[2:4]
    if data[:2] != b"\0\0" or not dimension_count:
        raise ValueError("invalid IDX header")
    shape = np.frombuffer(data, ">u4", count=dimension_count, offset=4)
    values = np.frombuffer(data, _IDX_DTYPES[type_code], offset=4 + shape.nbytes)
    return values.reshape(shape).astype(values.dtype.newbyteorder("="), copy=False)
