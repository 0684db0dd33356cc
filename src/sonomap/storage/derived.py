"""A cache of arrays that can be computed again from a map's features.

Compiled kernels index with these arrays and check no bounds, so a damaged entry must be a miss.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from sonomap.neighbors import KnnGraph
from sonomap.storage.arrays import Arrays, load_arrays, save_arrays
from sonomap.storage.connection import Connection

KNN_GRAPH = "links"


def load_derived(
    connection: Connection, map_name: str, kind: str, stamp: NDArray[np.float64]
) -> Arrays | None:
    """Return None if the entry is absent, damaged, or was saved with another ``stamp``."""
    try:
        arrays = load_arrays(connection, f"derived:{map_name}:{kind}")
    except TypeError, ValueError:  # a type, shape or length that does not fit
        return None
    checksum = arrays.pop("checksum", np.zeros(0))
    return arrays if np.array_equal(checksum, _compute_checksum(arrays, stamp)) else None


def save_derived(
    connection: Connection,
    map_name: str,
    kind: str,
    stamp: NDArray[np.float64],
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    checksum = _compute_checksum(arrays, stamp)
    save_arrays(connection, f"derived:{map_name}:{kind}", {**arrays, "checksum": checksum})


def serialize_knn_graph(links: KnnGraph) -> Arrays:
    return {
        "firsts": links.unique_indices,
        "kinds": links.inverse_indices,
        "indices": links.indices,
        "distances": links.distances,
    }


def deserialize_knn_graph(arrays: Arrays) -> KnnGraph:
    return KnnGraph(arrays["firsts"], arrays["kinds"], arrays["indices"], arrays["distances"])


def _compute_checksum(
    arrays: Mapping[str, NDArray[Any]], stamp: NDArray[np.float64]
) -> NDArray[np.uint64]:
    digest = xxh3_64(stamp.tobytes())
    for name in sorted(arrays):
        array = arrays[name]
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.ravel())
    return np.array([digest.intdigest()], np.uint64)
