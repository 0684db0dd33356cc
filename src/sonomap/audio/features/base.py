"""The interface of a feature set."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, ClassVar, Protocol

lazy import numpy as np
lazy from numpy.typing import NDArray

lazy from sonomap.audio.chunks import AudioChunk, ChunkBatch
lazy from sonomap.dataset import Floats
lazy from sonomap.scaling import FeatureGroup

type Model = Mapping[str, NDArray[Any]]
"""The arrays that a trained feature set has learned, which are stored with the project."""


class FeatureExtractor(Protocol):
    """Reduces a stream of chunks to a vector, with memory for one summary of each chunk."""

    def summarize_batch(self, batch: ChunkBatch) -> Iterable[Any]:
        """Return a small summary of each chunk, bitwise independent of the rest of ``batch``."""

    def combine_summaries(self, summaries: Sequence[Any]) -> NDArray[np.floating]:
        """Return the vector of a whole sound, from the ``summaries`` of its chunks in order."""


class FeatureSet(FeatureExtractor):
    """A feature extractor with named columns. Column and group names are stored in projects."""

    columns: list[str]
    groups: list[FeatureGroup]
    version: int = 1
    """Increases when the vectors change. Vectors of different versions are not comparable."""
    is_layered: ClassVar[bool] = False
    """Whether its ``groups`` are the layers of a network."""

    def load_weights(self) -> object:
        """Download and load the weights of a pretrained set."""
        return None


class ChunkwiseFeatureSet(FeatureSet, ABC):
    """A feature set that does not benefit from batches."""

    @abstractmethod
    def summarize_chunk(self, chunk: AudioChunk) -> Any:
        """Return a small summary of ``chunk``."""

    def summarize_batch(self, batch: ChunkBatch) -> list[Any]:
        return [self.summarize_chunk(chunk) for chunk in batch.chunks]


class TrainedFeatureSet(FeatureSet, ABC):
    """A feature set that is constructed from a ``Model``, learned from the user's library."""

    sampler: ClassVar[type[FeatureSet]]
    """Draws training data from a file. Its model's ``count`` is the number of examples to draw."""

    @staticmethod
    @abstractmethod
    def learn(samples: Floats) -> Model:
        """Learn a model from ``samples``, which has one of the ``sampler``'s vectors a row."""


def build_column_names(*name_parts: Sequence[object]) -> list[str]:
    """Join each combination of ``name_parts`` with underscores. The last part varies fastest."""
    return ["_".join(map(str, combination)) for combination in product(*name_parts)]


def compute_pooled_mean(summaries: Sequence[NDArray[np.float64]]) -> NDArray[np.float64]:
    """Return the mean vector, from ``summaries`` that are each a sum followed by its count."""
    sums = np.sum(summaries, axis=0)
    return sums[:-1] / sums[-1]
