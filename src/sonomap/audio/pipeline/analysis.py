"""The configuration and the results of analyzing a file. Both are sent between processes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
lazy from xxhash import xxh3_128

from sonomap.audio.features import (
    FEATURE_SETS,
    PRETRAINED_PREFIX,
    check_feature_set_name,
    get_feature_set,
)
from sonomap.dataset import Floats
from sonomap.errors import InvalidParameterError, Parameter, UsageError
from sonomap.paths import resolve_path
from sonomap.scaling import ScalingPlan
lazy from sonomap.audio.features.base import FeatureSet
lazy from sonomap.runtime.worker_loop import send_heartbeat

type SliceMode = float | Literal["onsets"] | None
"""A slice length in seconds, "onsets" to cut at each onset, or None for whole files."""

DECODE_TIMEOUT_SECONDS = 120.0
"""Seconds that a file may go without progress before it counts as hung."""

_MIN_SLICE_SECONDS = 0.05
_MAX_SLICE_SECONDS = 600.0
_DIGEST_READ_BYTES = 1 << 18


@dataclass(frozen=True)
class AnalysisConfig:
    features: str = "timbre"
    slice: SliceMode = None
    hop: float | None = None
    """Seconds between the starts of slices. None is the slice length."""
    descriptors: bool = True
    digest: bool = False
    """Whether to hash the file's bytes too, to identify it after a move."""
    model: Mapping[str, NDArray[Any]] | None = field(default=None, compare=False)
    """The parameters that a trainable feature set has learned from the library."""

    def __post_init__(self) -> None:
        check_feature_set_name(self.features)
        self._check_slicing()
        if self.is_pretrained:
            model_directory = resolve_path(self.features.removeprefix(PRETRAINED_PREFIX))
            if os.path.isdir(model_directory):
                # An absolute path makes the name independent of the working directory.
                object.__setattr__(self, "features", PRETRAINED_PREFIX + model_directory)

    def _check_slicing(self) -> None:
        if isinstance(self.slice, int | float):
            _check_slice_seconds("slice", self.slice)
            if self.hop is not None:
                _check_slice_seconds("hop", self.hop)
        elif self.slice not in (None, "onsets"):
            raise InvalidParameterError("slice", self.slice, "a number of seconds or 'onsets'")
        elif self.hop is not None:
            raise UsageError(
                t"{Parameter('hop')} is the step between slices: also give {Parameter('slice')} "
                t"in seconds."
            )

    @property
    def is_pretrained(self) -> bool:
        return self.features.startswith(PRETRAINED_PREFIX)

    @property
    def requires_training(self) -> bool:
        return self.features in FEATURE_SETS and FEATURE_SETS[self.features].requires_training

    @property
    def plan(self) -> ScalingPlan:
        return ScalingPlan(groups=self.feature_set.groups, is_layered=self.feature_set.is_layered)

    @cached_property
    def feature_set(self) -> FeatureSet:
        return get_feature_set(self.features, self.model)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "feature_set"}

    @property
    def name(self) -> str:
        """The stored name, such as ``timbre``, ``dupont-onsets`` or ``timbre-3s-1s``."""
        parts = [self.features]
        if isinstance(self.slice, str):
            parts.append(self.slice)
        elif self.slice is not None:
            parts.append(f"{self.slice:g}s")
        if self.hop is not None and self.hop != self.slice:
            parts.append(f"{self.hop:g}s")
        return "-".join(parts)


def _check_slice_seconds(parameter: str, seconds: float) -> None:
    if not _MIN_SLICE_SECONDS <= seconds <= _MAX_SLICE_SECONDS:
        requirement = f"from {_MIN_SLICE_SECONDS:g} to {_MAX_SLICE_SECONDS:g} seconds"
        raise InvalidParameterError(parameter, seconds, requirement)


@dataclass(frozen=True)
class FileAnalysis:
    """The items of one file: one for the whole file, or one for each slice."""

    spans: NDArray[np.float64]
    """(items, 2): the start and end, in seconds."""
    vectors: Floats
    """(items, features)."""
    descriptors: Floats
    """(items, descriptors), with no columns if descriptors were not requested."""
    tags: dict[str, str] = field(default_factory=dict)
    digest: bytes | None = None


@dataclass(frozen=True)
class AnalysisFailure:
    reason: str
    is_permanent: bool = True
    """False if the disk, the network or a worker may be at fault, so the next build retries."""


@dataclass(frozen=True)
class InaccessibleFile(AnalysisFailure):
    """The path does not exist for the worker, or the worker has no permission to read it."""

    is_permanent: bool = False


type AnalysisResult = FileAnalysis | AnalysisFailure


def send_decode_heartbeat() -> None:
    """Tell the worker's watchdog that reading a file has made progress."""
    send_heartbeat(timeout_seconds=DECODE_TIMEOUT_SECONDS)


def compute_file_digest(path: str) -> bytes:
    """Return the 128-bit XXH3 hash of the file's content."""
    digest = xxh3_128()
    with open(path, "rb", buffering=0) as file:
        while data := file.read(_DIGEST_READ_BYTES):
            digest.update(data)
            send_decode_heartbeat()
    return digest.digest()
