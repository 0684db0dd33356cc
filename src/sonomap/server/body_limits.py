"""Limits on the size of request bodies."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.types import Message

from sonomap.server.errors import ApiError

MAX_JSON_BYTES = 32_000_000
MAX_UPLOAD_BYTES = 200_000_000


class SizeLimitedRoute(APIRoute):
    """Limits a JSON body, which is buffered, more tightly than an upload, which is streamed.

    FastAPI's ``max_body_size`` responds in plain text, without an error code.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        max_bytes = MAX_JSON_BYTES if self.body_field else MAX_UPLOAD_BYTES

        async def handle_with_limit(request: Request) -> Response:
            _check_size(int(request.headers.get("content-length", 0)), max_bytes)
            received_bytes = 0

            async def receive_with_limit() -> Message:
                nonlocal received_bytes
                message = await request.receive()
                received_bytes += len(message.get("body", b""))
                _check_size(received_bytes, max_bytes)
                return message

            return await handle(Request(request.scope, receive_with_limit))

        return handle_with_limit


def _check_size(byte_count: int, max_bytes: int) -> None:
    if byte_count > max_bytes:
        raise ApiError("body_too_large", f"That is over the limit of {max_bytes // 10**6} MB.")
