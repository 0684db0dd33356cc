import math

import pytest

from sonomap.embed.method import MethodConfig
from sonomap.errors import InvalidParameterError, Parameter, UsageError


@pytest.mark.parametrize(
    ("parameter", "value"),
    [("perplexity", math.nan), ("iterations", 0), ("neighbors", 0), ("landmarks", 0), ("seed", -1)],
)
def test_out_of_range_option_is_rejected(parameter, value):
    with pytest.raises(InvalidParameterError, match=f"`{parameter}` must be .*, got {value}"):
        MethodConfig(**{parameter: value})


def test_unsupervised_method_rejects_supervised():
    with pytest.raises(UsageError) as error:
        MethodConfig("pca", supervised=True)
    assert error.value.parameters == [Parameter("supervised")]
