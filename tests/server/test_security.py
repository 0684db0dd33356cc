"""Access control, security headers and limits on request bodies."""

import pytest

from sonomap.server import body_limits
from tests.support import get_labels

LABEL_REQUEST = {"rows": [0], "label": "x"}


@pytest.fixture(params=["page", "state", "preview", "labels"])
def path_and_body(request, audio_client):
    return {
        "page": ("", None),
        "state": ("api/state", None),
        "preview": (audio_client.view_path + "items/0/preview", None),
        "labels": (audio_client.view_path + "labels", LABEL_REQUEST),
    }[request.param]


@pytest.mark.parametrize("prefix", ["/", "/wrong/"])
def test_request_without_token_is_rejected(audio_project, audio_client, path_and_body, prefix):
    path, body = path_and_body
    response = audio_client.send(prefix + path, body)
    assert response.status == 403
    assert response.data["code"] == "forbidden"
    assert get_labels(audio_project) == {}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ],
)
def test_foreign_host_or_origin_is_rejected(audio_project, audio_client, path_and_body, headers):
    assert audio_client.send(*path_and_body, headers).status == 403
    assert get_labels(audio_project) == {}


def test_own_origin_is_accepted(table_client):
    headers = {"Origin": f"http://{table_client.url.netloc}"}
    response = table_client.send(table_client.view_path + "labels", LABEL_REQUEST, headers)
    assert response.status == 204


@pytest.mark.parametrize("path", ["", "api/state", "api/views/99/labels", "/wrong/"])
def test_response_has_security_headers(audio_client, path):
    headers = audio_client.send(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert headers["Referrer-Policy"] == "no-referrer"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("path", ["../__init__.py", "docs", "redoc", "openapi.json"])
def test_only_page_files_are_served(audio_client, path):
    assert audio_client.send(path).status == 404


@pytest.mark.parametrize(("route", "limit"), [("similar-to-file", "200 MB"), ("similar", "32 MB")])
def test_declared_body_over_limit_is_rejected(audio_client, route, limit):
    headers = {"Content-Length": str(10**9)}
    response = audio_client.send(audio_client.view_path + route, b"x", headers)
    assert response.status == 413
    assert response.data["code"] == "body_too_large"
    assert response.data["message"] == f"That is over the limit of {limit}."


@pytest.mark.parametrize("route", ["similar-to-file", "similar"])
def test_chunked_body_over_limit_is_rejected(table_project, serve, monkeypatch, route):
    monkeypatch.setattr(body_limits, "MAX_JSON_BYTES", 10)
    monkeypatch.setattr(body_limits, "MAX_UPLOAD_BYTES", 10)
    client = serve(table_project)
    chunked_body = b"b\r\n" + 11 * b" " + b"\r\n0\r\n\r\n"
    headers = {"Transfer-Encoding": "chunked"}
    assert client.send(client.view_path + route, chunked_body, headers).status == 413
