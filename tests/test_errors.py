import pickle

from sonomap.errors import (
    InputError,
    InvalidParameterError,
    Message,
    Operation,
    Parameter,
    SonomapError,
)


def test_python_wording_names_keywords_and_methods():
    error = InputError(t"Give {Parameter('decimal', ',')} to {Operation('update')}.")
    assert str(error) == "Give `decimal=','` to `Project.update()`."


def test_template_applies_conversions_and_format_specifications():
    assert str(Message(t"{'a'!r} has {12345:,} rows")) == "'a' has 12,345 rows"


def test_nested_template_keeps_its_parameters():
    remedy = t"give {Parameter('header')}"
    assert InputError(t"Ambiguous: {remedy}.").parameters == [Parameter("header")]


def test_invalid_parameter_carries_its_name_and_value():
    error = InvalidParameterError("stray", 2, "from 0 to 1")
    assert error.parameter == "stray"
    assert error.value == 2
    assert str(error) == "`stray` must be from 0 to 1, got 2."


def test_error_survives_a_worker_process():
    error = pickle.loads(pickle.dumps(InvalidParameterError("stray", 2, "from 0 to 1")))
    assert isinstance(error, InvalidParameterError)
    assert error.parameters == [Parameter("stray")]
    assert str(error) == "`stray` must be from 0 to 1, got 2."


def test_errors_are_value_errors():
    assert issubclass(SonomapError, ValueError)
