"""Access control and security headers.

Any web page can make a browser send requests to a loopback port, and other users of the machine
can connect to it. So every URL starts with a secret token; the Host must be this server's, which
defeats DNS rebinding; and a request from another origin is rejected even with the token.
"""

import hmac

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

lazy from sonomap.server.errors import ApiError, create_error_response

_SECURITY_HEADERS = frozendict(
    {
        "Content-Security-Policy": (
            "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
            "base-uri 'none'; form-action 'none'"
        ),
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }
)


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        self._allowed_hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
            await send(message)

        if self._is_authorized(scope):
            await self._app(scope, receive, send_with_headers)
        else:
            error = ApiError("forbidden", "Open the full URL that sonomap printed.")
            await create_error_response(error)(scope, receive, send_with_headers)

    def _is_authorized(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host")
        own_origin = f"http://{host}"
        token = scope["path"].lstrip("/").partition("/")[0]
        return (
            host in self._allowed_hosts
            and headers.get("origin", own_origin) == own_origin
            and hmac.compare_digest(token.encode(errors="replace"), self._token)
        )
