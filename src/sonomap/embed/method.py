"""The choice of an embedding method and its options.

This module is imported by ``sonomap --help``, so it must not import NumPy.
"""

import math
from dataclasses import dataclass

from sonomap.errors import InvalidParameterError, Parameter, UsageError

METHOD_NAMES = ("tsne", "sne", "isomap", "mds", "pca", "lda", "hda", "parametric")
_ALWAYS_SUPERVISED_METHODS = ("lda", "hda")
_NEVER_SUPERVISED_METHODS = ("sne", "mds", "pca")


@dataclass(frozen=True)
class MethodConfig:
    """A method and its options. Each field but ``name`` is the build option of the same name."""

    name: str = "tsne"
    seed: int = 0
    supervised: bool = False
    perplexity: float = 30.0
    iterations: int | None = None
    neighbors: int = 10
    landmarks: int | None = None

    def __post_init__(self) -> None:
        if self.name not in METHOD_NAMES:
            raise UsageError(
                f"There is no method named {self.name!r}: choose from {', '.join(METHOD_NAMES)}."
            )
        if self.supervised and self.name in _NEVER_SUPERVISED_METHODS:
            raise UsageError(
                t"{Parameter('supervised')} does not go with {self.name}: use tsne, isomap or "
                t"parametric."
            )
        for parameter in ("perplexity", "iterations", "neighbors", "landmarks"):
            value = getattr(self, parameter)
            if value is not None and not 1 <= value < math.inf:
                raise InvalidParameterError(parameter, value, "1 or more")
        if self.seed < 0:
            raise InvalidParameterError("seed", self.seed, "0 or more")

    @property
    def uses_labels(self) -> bool:
        return self.supervised or self.name in _ALWAYS_SUPERVISED_METHODS
