"""Nearest-neighbor search, and the graphs that are built from its results."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Floats, Indices
from sonomap.runtime.threads import map_row_blocks

KNN_GRAPH_DEGREE = 32


@dataclass(frozen=True)
class Neighbors:
    """Arrays of shape (rows, k), sorted by distance. A tie goes to the lower index."""

    indices: Indices
    distances: Floats
    order: Indices | None = None
    """A permutation of the rows that keeps neighbors close in memory, if the search found one."""

    def select_nearest(self, k: int) -> Neighbors:
        """Return a view of the nearest ``k`` in each row."""
        return Neighbors(self.indices[:, :k], self.distances[:, :k], self.order)

    def select_ranks(self, ranks: NDArray[np.intp]) -> Neighbors:
        """Select the columns ``ranks[i]`` from each row i."""
        rows = np.arange(len(ranks))[:, np.newaxis]
        return Neighbors(self.indices[rows, ranks], self.distances[rows, ranks], self.order)


@dataclass(frozen=True)
class KnnGraph:
    """The ``KNN_GRAPH_DEGREE`` nearest neighbors of each node, which is a distinct matrix row.

    It is computed for an embedding, and reused for labels, playlists and duplicate detection.
    """

    unique_indices: NDArray[np.intp]
    """The first row of each node."""
    inverse_indices: NDArray[np.intp]
    """The node of each row."""
    indices: Indices
    distances: Floats

    @property
    def neighbors(self) -> Neighbors:
        return Neighbors(self.indices, self.distances)

    def select_nodes(self, matrix: Floats) -> Floats:
        """Return one row of ``matrix`` per node, without a copy if all rows are distinct."""
        if len(self.unique_indices) == len(matrix):
            return matrix
        nodes = np.empty((len(self.unique_indices), matrix.shape[1]), matrix.dtype)

        def copy_block(start: int, stop: int) -> None:
            # The default mode would buffer the output.
            matrix.take(self.unique_indices[start:stop], axis=0, out=nodes[start:stop], mode="clip")

        map_row_blocks(copy_block, len(nodes))
        return nodes
