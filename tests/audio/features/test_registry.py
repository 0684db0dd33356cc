import subprocess
import sys

import pytest

from sonomap.audio.features import (
    FEATURE_SETS,
    check_feature_set_name,
    get_feature_set_class,
    get_feature_version,
    get_sampler_name,
)
from sonomap.audio.features.base import TrainedFeatureSet
from sonomap.audio.features.sparse import FrameSampler
from sonomap.errors import UsageError


def test_listing_and_checking_names_imports_neither_numpy_nor_numba():
    script = (
        "import sys\n"
        "from sonomap.audio.features import FEATURE_SETS, check_feature_set_name\n"
        "for name in [*FEATURE_SETS, 'hf:model']:\n"
        "    check_feature_set_name(name)\n"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba"} & set(modules)


@pytest.mark.parametrize("name", ["mfcc", get_sampler_name("timbre")])
def test_unknown_name_is_rejected_with_the_choices(name):
    with pytest.raises(UsageError, match=f"no feature set named '{name}': choose from timbre, "):
        check_feature_set_name(name)


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_built_in_feature_set_has_version_1(name):
    assert get_feature_version(name) == 1


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_entry_requires_training_only_for_a_trained_class(name):
    is_trained = issubclass(get_feature_set_class(name), TrainedFeatureSet)
    assert FEATURE_SETS[name].requires_training == is_trained


def test_only_a_pretrained_set_is_layered():
    names = [*FEATURE_SETS, "hf:model"]
    assert [name for name in names if get_feature_set_class(name).is_layered] == ["hf:model"]


def test_sampler_of_a_trained_set_is_found_by_name():
    assert get_feature_set_class(get_sampler_name("sparse")) is FrameSampler
