"""Graphs over a map's features. They are slow to build, so memory and the project cache them."""

from collections.abc import Callable
from contextlib import suppress

from sonomap.errors import SonomapError
from sonomap.neighbors import KnnGraph
from sonomap.neighbors.query import QueryIndex
from sonomap.project.snapshot import MapSnapshot
from sonomap.runtime.progress import track_progress
from sonomap.storage import derived
from sonomap.storage.arrays import Arrays
from sonomap.storage.store import Store
lazy from sonomap.neighbors.spaces import DenseSpace
lazy from sonomap.playlists.graph import TrackGraph


def get_knn_graph(store: Store, snapshot: MapSnapshot) -> KnnGraph:
    def compute_arrays() -> Arrays:
        with track_progress("Finding neighbours"):
            return derived.serialize_knn_graph(DenseSpace(snapshot.features).get_knn_graph())

    def load_graph() -> KnnGraph:
        arrays = _load_or_compute(store, snapshot, derived.KNN_GRAPH, compute_arrays)
        return derived.deserialize_knn_graph(arrays)

    return snapshot.get_or_compute(derived.KNN_GRAPH, load_graph)


def get_track_graph(
    store: Store, snapshot: MapSnapshot, *, correct_hubs: bool = True
) -> TrackGraph:
    kind = "graph" if correct_hubs else "plain graph"

    def load_graph() -> TrackGraph:
        knn_graph = get_knn_graph(store, snapshot)
        features = knn_graph.select_nodes(snapshot.features)

        def compute_arrays() -> Arrays:
            graph = TrackGraph.build(features, knn_graph.neighbors, correct_hubs=correct_hubs)
            return {
                "scales": graph.scales,
                "starts": graph.edge_offsets,
                "targets": graph.targets,
                "lengths": graph.lengths,
            }

        arrays = _load_or_compute(store, snapshot, kind, compute_arrays)
        index = snapshot.index if features is snapshot.features else QueryIndex(features)
        return TrackGraph(
            index, arrays["scales"], arrays["starts"], arrays["targets"], arrays["lengths"]
        )

    return snapshot.get_or_compute(kind, load_graph)


def _load_or_compute(
    store: Store, snapshot: MapSnapshot, kind: str, compute_arrays: Callable[[], Arrays]
) -> Arrays:
    stamp = snapshot.stored_map.compute_stamp(snapshot.items.revision)
    with store.begin_read() as connection:
        arrays = derived.load_derived(connection, snapshot.name, kind, stamp)
    if arrays is not None:
        return arrays
    arrays = compute_arrays()
    if snapshot.name:  # a draft has no name, and is not stored
        # A read-only project works without the cache.
        with (
            suppress(SonomapError, OSError),
            store.begin_write(snapshot.items.project_uid) as connection,
        ):
            derived.save_derived(connection, snapshot.name, kind, stamp, arrays)
    return arrays
