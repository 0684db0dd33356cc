"""Responses that are not JSON."""

from typing import Any

from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel

from sonomap.project import pack_payload

BINARY_MEDIA_TYPE = "application/octet-stream"
BINARY_SCHEMA = frozendict(type="string", format="binary")


class PackedResponse(JSONResponse):
    """A model whose arrays follow its JSON as raw bytes.

    It subclasses ``JSONResponse`` so that FastAPI puts the model in the schema.
    """

    media_type = "application/vnd.sonomap.packed"

    def render(self, content: BaseModel) -> bytes:
        return pack_payload(content.model_dump())


class AudioResponse(FileResponse):
    chunk_size = 1 << 20


def describe_file(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """Return the ``responses`` argument of a route that sends a file."""
    content = {media_type: {"schema": dict(BINARY_SCHEMA)} for media_type in media_types}
    return {200: {"content": content}}
