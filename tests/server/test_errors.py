"""The code, message and parameters of a failed request."""

import pytest

from devtools.polling import wait_until
from sonomap.errors import InputError, InvalidParameterError, Parameter
from sonomap.project import MapExplorer
from sonomap.server.errors import describe_error


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        {"rows": [-1], "label": "x"},
        {"rows": [96], "label": "x"},
        {"rows": [True], "label": "x"},
        {"rows": "0", "label": "x"},
        {"rows": [0], "label": 3},
        {"rows": [0], "label": "x", "unknown": 1},
        {"rows": [0]},
    ],
)
def test_invalid_body_is_rejected(audio_client, body):
    response = audio_client.send(audio_client.view_path + "labels", body)
    assert response.status == 400
    assert response.data["code"] == "invalid_request"


def test_validation_error_names_field_and_value(audio_client):
    error = audio_client.send("api/build", {"id_column": 3}).data
    assert error["message"].startswith("“Id column” is invalid.")
    assert error["parameters"] == [{"name": "id_column", "value": 3}]


def test_overlong_label_is_rejected(audio_client):
    body = {"rows": [0], "label": "x" * 999}
    assert audio_client.send(audio_client.view_path + "labels", body).status == 400


def test_unknown_row_is_not_found(audio_client):
    assert audio_client.send(audio_client.view_path + "items/96/audio").status == 404


def test_unknown_view_has_expired(audio_client):
    response = audio_client.send("api/views/99/labels")
    assert response.status == 410
    assert response.data["code"] == "view_expired"


def test_unexpected_exception_is_logged_as_internal_error(audio_client, monkeypatch, caplog):
    def fail(_explorer):
        raise ValueError("operands could not be broadcast")

    monkeypatch.setattr(MapExplorer, "score_map", fail)
    response = audio_client.send(audio_client.view_path + "scores")
    assert response.status == 500
    assert response.data["code"] == "internal"
    assert wait_until(lambda: "operands could not be broadcast" in caplog.text)


def test_message_uses_option_labels():
    error = describe_error(InputError(t"Give {Parameter('decimal', ',')}."))
    assert error.code == "invalid_input"
    assert error.message == "Give “Decimal mark” set to “,”."


@pytest.mark.parametrize(("value", "expected_value"), [(-1, -1), (float("nan"), "nan")])
def test_invalid_parameter_has_its_value(value, expected_value):
    error = describe_error(InvalidParameterError("perplexity", value, "positive")).model_dump()
    assert error["code"] == "invalid_parameter"
    assert error["parameters"] == [{"name": "perplexity", "value": expected_value}]


def test_undecodable_file_name_is_escaped():
    assert describe_error(InputError("caf\udce9.csv is empty.")).message == r"caf\xe9.csv is empty."
