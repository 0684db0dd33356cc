"""Scoring one map as it is."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Indices, encode_categories
from sonomap.errors import SonomapError, UsageError
from sonomap.metrics import continuity, knn_error, trustworthiness
from sonomap.metrics.score import DEFAULT_SAMPLE_SIZE
from sonomap.project.labels.columns import LabelColumns
from sonomap.project.query.columns import get_group_column
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.report.study import MAX_EXACT_ROWS

_NEIGHBOR_COUNT = 10
_MAX_PER_ITEM_ROWS = 200_000
_MIN_MEDIAN_CLASS_SIZE = 5


def score_map(snapshot_cache: SnapshotCache, snapshot: MapSnapshot) -> dict[str, Any]:
    """Return the scores at ten neighbors, with each item's own trustworthiness as "each"."""
    rows = snapshot.find_placed_rows()
    neighbor_count = min(_NEIGHBOR_COUNT, (len(rows) - 1) // 2)
    if neighbor_count < 1:
        raise UsageError("A map needs three items to be scored.")
    error = _compute_knn_error(snapshot, snapshot_cache.get_labels(snapshot), rows)
    scores = snapshot.get_or_compute(
        "scores", lambda: _score_neighborhoods(snapshot, rows, neighbor_count)
    )
    return scores | {"error": error}


def encode_test_classes(snapshot: MapSnapshot, label_columns: LabelColumns) -> Indices:
    """Return each item's class code, or -1 if it has none or the map's network learned from it."""
    _, classes = encode_categories(label_columns.label)
    if snapshot.config.network:
        classes[snapshot.dataset.metadata["part"] != "test"] = -1
    return classes


def _score_neighborhoods(
    snapshot: MapSnapshot, rows: NDArray[np.intp], neighbor_count: int
) -> dict[str, Any]:
    features = snapshot.features[rows]
    positions = snapshot.xy[rows]
    item_scores = None
    if len(rows) <= _MAX_PER_ITEM_ROWS:
        item_scores = np.full(len(snapshot.ids), np.nan, np.float32)
        item_scores[rows] = trustworthiness(
            features, positions, n_neighbors=neighbor_count, per_point=True
        )
        overall_score = float(item_scores[rows].mean())
    else:
        overall_score = trustworthiness(features, positions, n_neighbors=neighbor_count)
    is_sampled = len(rows) > MAX_EXACT_ROWS
    sample_size = DEFAULT_SAMPLE_SIZE if is_sampled else None
    return {
        "k": neighbor_count,
        "each": item_scores,
        "trustworthiness": overall_score,
        "continuity": continuity(
            features, positions, n_neighbors=neighbor_count, sample=sample_size
        ),
        "sampled": is_sampled,
    }


def _compute_knn_error(
    snapshot: MapSnapshot, label_columns: LabelColumns, rows: NDArray[np.intp]
) -> float | None:
    """Return None if the labels are too few to judge the map, or if they have shaped it."""
    if snapshot.config.method.uses_labels:
        return None
    classes = encode_test_classes(snapshot, label_columns)[rows]
    class_sizes = np.unique_counts(classes[classes >= 0]).counts
    if len(class_sizes) < 2 or np.median(class_sizes) <= _MIN_MEDIAN_CLASS_SIZE:
        return None
    groups = get_group_column(snapshot, label_columns, None)
    with suppress(SonomapError):  # all the labeled slices are of one file
        return knn_error(
            snapshot.xy[rows], classes, groups=None if groups is None else groups[rows]
        )
    return None
