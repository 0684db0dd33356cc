"""The schema from which the page's types are generated."""

import json
import re

import pytest

from sonomap.build_options import OPTIONS
from tests.support import run_python


@pytest.fixture(scope="module")
def schema():
    return json.loads(run_python("-m", "sonomap.server.openapi").stdout)


def test_every_reference_is_defined(schema):
    names = set(re.findall(r'"#/components/schemas/(\w+)"', json.dumps(schema)))
    assert names == set(schema["components"]["schemas"])


def test_every_response_body_has_schema(schema):
    contents = [
        content
        for operations in schema["paths"].values()
        for operation in operations.values()
        for response in operation["responses"].values()
        for content in response.get("content", {}).values()
    ]
    assert contents
    assert all(content["schema"] for content in contents)


def test_build_request_has_all_options_except_execution(schema):
    fields = set(schema["components"]["schemas"]["BuildRequest"]["properties"])
    assert fields == {"source", *OPTIONS} - {"jobs", "scheduler", "device"}


def test_array_has_dtype(schema):
    positions = schema["components"]["schemas"]["ViewData"]["properties"]["xy"]
    assert positions["properties"]["$array"]["enum"] == ["float32"]
