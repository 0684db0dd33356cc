"""The registry of feature sets. To add one, write its module and list it in ``FEATURE_SETS``.

Reading the names imports neither NumPy nor Numba, so ``sonomap --help`` can list them.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from sonomap.errors import UsageError
lazy from sonomap.audio.features.base import FeatureSet, Model, TrainedFeatureSet
lazy from sonomap.audio.features.dupont import Dupont
lazy from sonomap.audio.features.echonest import Echonest
lazy from sonomap.audio.features.pretrained import Pretrained
lazy from sonomap.audio.features.sparse import SparseFeatures
lazy from sonomap.audio.features.sturm import Sturm, SturmMean
lazy from sonomap.audio.features.timbre import Timbre


class FeatureSetEntry(NamedTuple):
    """What must be known of a set without importing it, as a process that only dispatches does."""

    get_class: Callable[[], type[FeatureSet]]
    """A function, because evaluating a lazily imported name imports its module."""
    requires_training: bool = False
    """Whether the class is a ``TrainedFeatureSet``."""
    computes_descriptors_by_default: bool = False
    """Whether it shares its representations with the descriptors, so that they cost little."""


FEATURE_SETS = frozendict(
    {
        "timbre": FeatureSetEntry(lambda: Timbre, computes_descriptors_by_default=True),
        "dupont": FeatureSetEntry(lambda: Dupont),
        "sturm": FeatureSetEntry(lambda: Sturm),
        "sturm-mean": FeatureSetEntry(lambda: SturmMean),
        "echonest": FeatureSetEntry(lambda: Echonest),
        "sparse": FeatureSetEntry(lambda: SparseFeatures, requires_training=True),
    }
)
PRETRAINED_PREFIX = "hf:"
_SAMPLER_PREFIX = "sample of "


def get_sampler_name(name: str) -> str:
    """Return the name under which workers find the ``sampler`` of the trained set ``name``."""
    return _SAMPLER_PREFIX + name


def check_feature_set_name(name: str) -> None:
    """Raise an error if ``name`` is unknown. A valid set's module is not imported."""
    if name not in FEATURE_SETS and not name.startswith(PRETRAINED_PREFIX):
        get_feature_set_class(name)


def get_feature_set_class(name: str) -> type[FeatureSet]:
    """Return the class of a set, whose attributes can be read without a model or weights."""
    if name in FEATURE_SETS:
        return FEATURE_SETS[name].get_class()
    if name.startswith(PRETRAINED_PREFIX):
        return Pretrained
    if entry := FEATURE_SETS.get(name.removeprefix(_SAMPLER_PREFIX)):
        sampled_class = entry.get_class()
        if issubclass(sampled_class, TrainedFeatureSet):
            return sampled_class.sampler
    choices = ", ".join([*FEATURE_SETS, f"{PRETRAINED_PREFIX}NAME"])
    raise UsageError(f"There is no feature set named {name!r}: choose from {choices}.")


def get_feature_set(name: str, model: Model | None = None) -> FeatureSet:
    """Return an instance of a set. A trained set requires the ``model`` that it has learned."""
    if model is None:
        return _get_shared_instance(name)
    constructor: Callable[..., FeatureSet] = get_feature_set_class(name)
    return constructor(model)


def get_feature_version(name: str) -> int:
    """Return a feature set's ``version``, without a learned model or pretrained weights."""
    if name.startswith(PRETRAINED_PREFIX):  # the version depends on the network's architecture
        return _get_shared_instance(name).version
    return get_feature_set_class(name).version


@cache
def _get_shared_instance(name: str) -> FeatureSet:
    if name.startswith(PRETRAINED_PREFIX):
        return Pretrained(name.removeprefix(PRETRAINED_PREFIX))
    return get_feature_set_class(name)()
