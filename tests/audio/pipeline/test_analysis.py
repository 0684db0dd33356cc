import pytest

from sonomap.audio.pipeline.analysis import AnalysisConfig
from sonomap.errors import InvalidParameterError, Parameter, UsageError


@pytest.mark.parametrize(
    ("slice_mode", "hop", "expected_name"),
    [
        (None, None, "timbre"),
        ("onsets", None, "timbre-onsets"),
        (3, 3.0, "timbre-3s"),
        (3.0, 0.5, "timbre-3s-0.5s"),
    ],
)
def test_name_describes_the_slicing(slice_mode, hop, expected_name):
    assert AnalysisConfig("timbre", slice_mode, hop).name == expected_name


@pytest.mark.parametrize(
    ("slice_mode", "hop", "expected_parameter"),
    [("soon", None, "slice"), (0.01, None, "slice"), (1, 601, "hop")],
)
def test_invalid_slicing_names_the_parameter(slice_mode, hop, expected_parameter):
    with pytest.raises(InvalidParameterError) as raised:
        AnalysisConfig("timbre", slice_mode, hop)
    assert raised.value.parameter == expected_parameter


@pytest.mark.parametrize("slice_mode", [None, "onsets"])
def test_hop_requires_a_slice_length(slice_mode):
    with pytest.raises(UsageError) as raised:
        AnalysisConfig("timbre", slice_mode, hop=1)
    assert raised.value.parameters == [Parameter("hop"), Parameter("slice")]
