"""Learned sparse features, after Henaff, Jarrett, Kavukcuoglu and LeCun (2011).

Each contrast-normalized constant-Q frame is encoded with 225 atoms learned from the user's
library. A sound's vector is the mean magnitude of its frames' codes.
"""

from collections.abc import Sequence

import numpy as np

from sonomap.audio.chunks import CHUNK_SECONDS, AudioChunk
from sonomap.audio.dsp.constant_q import BIN_COUNT, compute_constant_q
from sonomap.audio.dsp.local_contrast import normalize_local_contrast
from sonomap.audio.dsp.moments import Doubles
from sonomap.audio.features.base import (
    ChunkwiseFeatureSet,
    Model,
    TrainedFeatureSet,
    build_column_names,
    compute_pooled_mean,
)
from sonomap.coding.dictionary import learn_dictionary
from sonomap.coding.lasso import LassoEncoder
from sonomap.dataset import Floats
from sonomap.runtime.execution import override_execution
from sonomap.scaling import FeatureGroup

ATOM_COUNT = 225
_CODE_TOLERANCE = 0.01


def compute_frames(chunk: AudioChunk) -> Floats:
    """Return the contrast-normalized constant-Q frames, of shape (frame_count, BIN_COUNT)."""
    return normalize_local_contrast(compute_constant_q(chunk.samples, chunk.rate)).T


class FrameSampler(ChunkwiseFeatureSet):
    """Draw ``model["count"]`` frames of a sound for training, in proportion to their norms."""

    def __init__(self, model: Model) -> None:
        self._frame_count = int(model["count"][0])

    def summarize_chunk(self, chunk: AudioChunk) -> Floats:
        frames = compute_frames(chunk)
        cumulative_norms = np.cumsum(np.linalg.norm(frames, axis=1) + 1e-9, dtype=float)
        # Fewer frames from each later chunk, so that hours of audio take little memory.
        frame_count = max(1, int(self._frame_count / (1 + chunk.start / CHUNK_SECONDS)))
        quantiles = (np.arange(frame_count) + 0.5) / frame_count
        return frames[np.unique(cumulative_norms.searchsorted(quantiles * cumulative_norms[-1]))]

    def combine_summaries(self, summaries: Sequence[Floats]) -> Floats:
        frames = np.concatenate(summaries)
        return frames[np.linspace(0, len(frames) - 1, self._frame_count).astype(int)].ravel()


class SparseFeatures(ChunkwiseFeatureSet, TrainedFeatureSet):
    sampler = FrameSampler

    def __init__(self, model: Model) -> None:
        self.columns = build_column_names(["atom"], range(1, ATOM_COUNT + 1))
        self.groups = [FeatureGroup("atoms", ATOM_COUNT)]
        self._encoder = LassoEncoder(model["atoms"], float(model["penalty"][0]), _CODE_TOLERANCE)

    @staticmethod
    def learn(samples: Floats) -> Model:
        encoder = learn_dictionary(samples.reshape(-1, BIN_COUNT), ATOM_COUNT)
        return {"atoms": encoder.atoms, "penalty": np.array([encoder.penalty])}

    def summarize_chunk(self, chunk: AudioChunk) -> Doubles:
        """Return the sum of the magnitudes of the codes, followed by their count."""
        with override_execution(jobs=1):  # files are already analyzed in parallel
            codes = self._encoder(compute_frames(chunk))
        return np.append(np.abs(codes).sum(axis=0, dtype=float), len(codes))

    def combine_summaries(self, summaries: Sequence[Doubles]) -> Doubles:
        return compute_pooled_mean(summaries)
