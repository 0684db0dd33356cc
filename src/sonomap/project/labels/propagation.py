"""Predicting a project's labels, and storing the predictions apart from the labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sonomap.dataset import encode_categories
from sonomap.labels.propagate import Propagator, check_class_count
from sonomap.project.labels.predictions import save_predictions
from sonomap.project.query import graph_cache
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.runtime.progress import track_progress


class Suspect(NamedTuple):
    """An item whose ``label`` differs from ``looks_like``, which the other labels predict."""

    item: str
    label: str
    looks_like: str
    confidence: float


@dataclass(frozen=True)
class Propagation:
    """The summary of one run of label propagation."""

    labelled: int
    """The number of items that have a label."""
    predicted: int
    """The number of other items that received a prediction."""
    blank: int
    """The number of items that resemble no labelled class."""
    accuracy: float | None
    """The accuracy on held-out labels, or None until there are enough."""
    checked: int
    """The number of held-out labels."""
    label_next: list[str]
    """The items whose labels would help most."""
    suspects: list[Suspect]
    """The labels that may be wrong."""


def propagate_labels(
    snapshot_cache: SnapshotCache, snapshot: MapSnapshot, suggestions: int = 10
) -> Propagation:
    class_names, classes = encode_categories(snapshot_cache.get_labels(snapshot).label)
    check_class_count(len(class_names), len(classes))
    graph = graph_cache.get_knn_graph(snapshot_cache.store, snapshot)
    groups = snapshot.items.uids[graph.unique_indices] if snapshot.items.is_sliced else None
    propagator = snapshot.get_or_compute(
        "propagator",
        lambda: Propagator(graph.select_nodes(snapshot.features), graph.neighbors, groups),
    )
    # Copies share a node, which a labeled copy represents if there is one.
    labeled_rows = np.flatnonzero(classes >= 0)
    labeled_nodes = graph.inverse_indices[labeled_rows]
    node_classes = np.full(len(graph.unique_indices), -1, np.int32)
    node_classes[labeled_nodes] = classes[labeled_rows]
    row_of_node = graph.unique_indices.copy()
    row_of_node[labeled_nodes] = labeled_rows
    with track_progress("Predicting labels"):
        result = propagator.predict(node_classes, suggestions)

    codes = result.codes[graph.inverse_indices]
    confidence = result.confidence[graph.inverse_indices]
    save_predictions(
        snapshot_cache.store, snapshot.items, class_names, codes, confidence, labeled_rows
    )
    suspects = [
        Suspect(
            item=snapshot.ids[row_of_node[node]],
            label=class_names[node_classes[node]],
            looks_like=class_names[predicted_code],
            confidence=node_confidence,
        )
        for node, predicted_code, node_confidence in result.suspects
    ]
    return Propagation(
        labelled=len(labeled_rows),
        predicted=int((codes >= 0).sum()) - len(labeled_rows),
        blank=int((codes < 0).sum()),
        accuracy=result.accuracy,
        checked=result.checked,
        label_next=[snapshot.ids[row] for row in row_of_node[result.suggestions]],
        suspects=suspects,
    )
