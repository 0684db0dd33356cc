"""Validation of the keywords of ``read_table``."""

import pytest

from sonomap import read_table
from sonomap.errors import InvalidParameterError


@pytest.mark.parametrize(("parameter", "value"), [("scale", "minmax"), ("decimal", ";")])
def test_invalid_option_error_carries_parameter_and_value(parameter, value):
    with pytest.raises(InvalidParameterError) as error:
        read_table([[1.0, 2.0]], **{parameter: value})
    assert error.value.parameter == parameter
    assert error.value.value == value
