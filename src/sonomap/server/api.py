"""The API: its routes and error handlers."""

from fastapi import FastAPI

from sonomap.server.errors import add_error_handlers
from sonomap.server.routes import audio, exports, jobs, labels, lists, maps, search, state


def create_api() -> FastAPI:
    """Return the routes and the error handlers, without a session."""
    api = FastAPI(
        title="sonomap",
        openapi_url=None,  # which also turns off the documentation routes
        # A host program's OpenTelemetry exporter would receive URLs, and so the token.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for module in (audio, state, maps, search, labels, lists, exports, jobs):
        api.include_router(module.router)
    add_error_handlers(api)
    return api
