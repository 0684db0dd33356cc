"""Isomap (Tenenbaum, de Silva and Langford, 2000): MDS on shortest paths in the neighbor graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sonomap.dataset import Floats
from sonomap.embed.mds import DEFAULT_LANDMARK_COUNT, LandmarkMds, choose_landmarks
from sonomap.embed.regression import embed_by_regression
from sonomap.errors import LimitError, Parameter
from sonomap.neighbors.geodesics import compute_geodesics
from sonomap.neighbors.graph import build_neighbor_graph, connect_components
from sonomap.neighbors.spaces import Space
from sonomap.neighbors.supervised import SupervisedSpace
from sonomap.runtime.progress import log_message, track_progress

MAX_GEODESIC_COUNT = 1_000_000_000  # 4 GB of float32
_GIGABYTES_PER_GEODESIC = 4e-9
_GEODESICS_PER_BATCH = 4_000_000


@dataclass(frozen=True)
class IsomapModel:
    space: Space
    neighbor_count: int
    positions: Floats
    """(distinct rows, dimensions), in the units of the input."""
    squared_geodesics: Floats
    """(landmarks, distinct rows)."""
    mds: LandmarkMds

    def transform(self, queries: Any) -> Floats:
        """Embed new rows, whose paths to the landmarks pass through their nearest fitted rows."""
        if isinstance(self.space, SupervisedSpace):  # path lengths need labels, which queries lack
            return embed_by_regression(self.space, self.positions, queries)
        neighbors = self.space.query_nearest(queries, self.neighbor_count)
        landmark_count = len(self.squared_geodesics)
        query_positions = np.empty((len(neighbors.indices), self.positions.shape[1]), np.float32)
        batch_size = max(1, _GEODESICS_PER_BATCH // landmark_count)
        for start in range(0, len(query_positions), batch_size):
            batch = slice(start, start + batch_size)
            indices = neighbors.indices[batch]
            distances = neighbors.distances[batch]
            geodesics = np.full((landmark_count, len(indices)), np.inf, np.float32)
            for rank in range(indices.shape[1]):
                lengths = np.sqrt(self.squared_geodesics[:, indices[:, rank]]) + distances[:, rank]
                np.minimum(geodesics, lengths, out=geodesics)
            unscaled_positions = self.mds.transform(np.square(geodesics))
            query_positions[batch] = unscaled_positions * np.float32(self.space.unit)
        is_fitted = neighbors.distances[:, 0] == 0
        query_positions[is_fitted] = self.positions[neighbors.indices[is_fitted, 0]]
        return query_positions


def fit_isomap(
    space: Space,
    dimension_count: int,
    neighbor_count: int,
    landmark_count: int | None,
    rng: np.random.Generator,
    *,
    landmark_parameter: str = "landmarks",
) -> IsomapModel:
    """Embed the distinct rows of ``space``. See ``choose_landmarks`` for ``landmark_count``.

    ``landmark_parameter`` is the caller's keyword for ``landmark_count``, for error messages.
    """
    row_count = len(space)
    landmark_indices = choose_landmarks(row_count, landmark_count, rng)
    landmark_count = len(landmark_indices)
    if landmark_count * row_count > MAX_GEODESIC_COUNT:
        gigabytes = _GIGABYTES_PER_GEODESIC * landmark_count * row_count
        suggested_count = min(DEFAULT_LANDMARK_COUNT, MAX_GEODESIC_COUNT // row_count)
        raise LimitError(
            t"Isomap with {landmark_count:,} landmarks on {row_count:,} rows needs "
            t"{gigabytes:,.0f} GB: set {Parameter(landmark_parameter)} to {suggested_count} or "
            t"fewer."
        )
    if neighbor_count >= row_count:
        log_message(
            f"{neighbor_count} neighbours are too many for {row_count} rows: using {row_count - 1}."
        )
    squared_geodesics = np.zeros((1, 1), np.float32)
    if row_count > 1:
        with track_progress("Finding neighbours"):
            neighbors = space.find_neighbors(min(neighbor_count, row_count - 1))
            graph = build_neighbor_graph(neighbors.indices, neighbors.distances)
            graph = connect_components(graph, space.find_nearest_outside)
        with track_progress("Measuring paths"):
            geodesics = compute_geodesics(graph, landmark_indices)
            squared_geodesics = np.square(geodesics, out=geodesics)
    if landmark_count == row_count:  # avoids a copy
        mds = LandmarkMds.fit(squared_geodesics, dimension_count)
    else:
        mds = LandmarkMds.fit(squared_geodesics[:, landmark_indices], dimension_count)
    positions = mds.transform(squared_geodesics) * np.float32(space.unit)
    return IsomapModel(space, neighbor_count, positions, squared_geodesics, mds)
