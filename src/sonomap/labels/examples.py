"""The labeled rows that a model is fitted to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Indices

type RowIndices = NDArray[np.intp]

_SAMPLE_SIZE = 200


@dataclass(frozen=True)
class Examples:
    """Parallel arrays with one entry for each labeled row."""

    indices: RowIndices
    labels: Indices
    """Consecutive codes from 0."""
    groups: Indices
    """Rows of one group are held out together."""

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def class_count(self) -> int:
        return int(self.labels.max()) + 1

    def draw_sample(self) -> Examples:
        """Return a seeded random sample of bounded size, extended to include every class."""
        order = np.random.default_rng(0).permutation(len(self))
        first_of_each_class = order[np.unique(self.labels[order], return_index=True)[1]]
        selected = np.union1d(first_of_each_class, order[:_SAMPLE_SIZE])
        return Examples(self.indices[selected], self.labels[selected], self.groups[selected])
