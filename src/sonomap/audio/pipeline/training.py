"""Learning a feature set's model from a bounded sample of the library."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched, chain

import numpy as np

from sonomap.audio.features import get_feature_set_class, get_sampler_name
from sonomap.audio.pipeline.analysis import (
    AnalysisConfig,
    AnalysisFailure,
    AnalysisResult,
    FileAnalysis,
)
from sonomap.audio.pipeline.dispatch import analyze_files
from sonomap.errors import UnavailableError
from sonomap.runtime.progress import track_progress
lazy from sonomap.audio.features.base import TrainedFeatureSet

_MAX_SAMPLED_FILES = 300
_TRAINING_FRAME_COUNT = 30_000


def prepare_model(
    analysis: AnalysisConfig, paths: Sequence[str], file_sizes: Sequence[int]
) -> AnalysisConfig:
    """Download or learn the model that ``analysis`` needs, and return the analysis to run.

    If every file is permanently unreadable, there is no model. The returned analysis then fails
    on each file, which records the causes.
    """
    if not paths:
        return analysis
    if analysis.is_pretrained:
        # Downloading here prevents every worker from doing so at the same time.
        with track_progress("Loading the model"):
            analysis.feature_set.load_weights()
    if analysis.requires_training and analysis.model is None:
        return _train_model(analysis, paths, file_sizes)
    return analysis


def _train_model(
    analysis: AnalysisConfig, paths: Sequence[str], file_sizes: Sequence[int]
) -> AnalysisConfig:
    frames_per_file = _TRAINING_FRAME_COUNT // min(len(paths), _MAX_SAMPLED_FILES)
    sampler = AnalysisConfig(
        get_sampler_name(analysis.features),
        descriptors=False,
        model={"count": np.array([frames_per_file])},
    )
    shuffled_indices = np.random.default_rng(0).permutation(len(paths)).tolist()
    transient_failure = None
    for file_indices in batched(shuffled_indices, _MAX_SAMPLED_FILES, strict=False):
        sampled_paths = [paths[index] for index in file_indices]
        sampled_sizes = [file_sizes[index] for index in file_indices]
        results = _sample_frames(sampled_paths, sampled_sizes, sampler)
        frames = [result.vectors for result in results if isinstance(result, FileAnalysis)]
        if frames:
            feature_set_class = get_feature_set_class(analysis.features)
            assert issubclass(feature_set_class, TrainedFeatureSet)
            return replace(analysis, model=feature_set_class.learn(np.concatenate(frames)))
        for path, result in zip(sampled_paths, results, strict=True):
            if isinstance(result, AnalysisFailure) and not result.is_permanent:
                transient_failure = f"{path} is {result.reason}"
    if transient_failure:  # a retry could succeed, and its frames would be stored as features
        raise UnavailableError(
            f"No file could be sampled to learn the {analysis.features} features "
            f"({transient_failure}): check the source, then build again."
        )
    return sampler


def _sample_frames(
    paths: Sequence[str], file_sizes: Sequence[int], sampler: AnalysisConfig
) -> list[AnalysisResult]:
    """Return the results in the order of ``paths``, so that training is reproducible."""
    batches = analyze_files(paths, file_sizes, sampler, "Sampling")
    results_by_index = dict(chain.from_iterable(batches))
    return [results_by_index[index] for index in range(len(paths))]
