"""Named NumPy arrays, grouped by owner."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.storage.connection import Connection

type Arrays = dict[str, NDArray[Any]]

_PART_BYTES = 1 << 24
_TEXT_TYPE = "json"


def save_arrays(connection: Connection, owner: str, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Replace all the arrays of ``owner``. An array of text is stored as JSON."""
    delete_arrays(connection, owner)
    for name, array in arrays.items():
        is_text = array.dtype == object
        buffer: Any = json.dumps(array.tolist()).encode() if is_text else array.ravel().view("u1")
        data = memoryview(buffer)
        header = (_TEXT_TYPE if is_text else array.dtype.str, json.dumps(array.shape))
        for part, offset in enumerate(range(0, max(1, len(data)), _PART_BYTES)):
            connection.execute(
                "INSERT INTO arrays VALUES (?, ?, ?, ?, ?, ?)",
                [owner, name, part, *header, data[offset : offset + _PART_BYTES]],
            )


def load_arrays(connection: Connection, owner: str, name: str | None = None) -> Arrays:
    """Return the arrays of ``owner``, or only the one called ``name``."""
    rows = connection.execute(
        "SELECT name, type, shape, data FROM arrays WHERE owner = :owner "
        "AND (:name IS NULL OR name = :name) ORDER BY name, part",
        {"owner": owner, "name": name},
    )
    buffers: dict[tuple[str, str, str], bytearray] = {}
    for array_name, dtype, shape, data in rows:
        buffers.setdefault((array_name, dtype, shape), bytearray()).extend(data)
    return {
        array_name: _decode_array(dtype, shape, data)
        for (array_name, dtype, shape), data in buffers.items()
    }


def delete_arrays(connection: Connection, owner: str) -> None:
    connection.execute("DELETE FROM arrays WHERE owner = ?", [owner])


def list_owners(connection: Connection, prefix: str) -> list[str]:
    rows = connection.execute(
        "SELECT DISTINCT owner FROM arrays WHERE instr(owner, ?) = 1", [prefix]
    )
    return [owner for (owner,) in rows]


def rename_owner(connection: Connection, old_owner: str, new_owner: str) -> None:
    connection.execute("UPDATE arrays SET owner = ? WHERE owner = ?", [new_owner, old_owner])


def _decode_array(dtype: str, shape: str, data: bytearray) -> NDArray[Any]:
    if dtype == _TEXT_TYPE:
        return np.array(json.loads(data), object)
    return np.frombuffer(data, dtype).reshape(json.loads(shape))
