"""The application: the page's files and the API, behind the security middleware."""

import asyncio
from contextlib import suppress
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.routing import Mount, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from sonomap.server.api_loader import ApiLoader
from sonomap.server.security import SecurityMiddleware
from sonomap.server.static import PageFiles


def create_app(api_loader: ApiLoader, page_directory: Path, token: str, port: int) -> ASGIApp:
    """Serve the page's files at once, so that the browser loads them while the API is imported."""
    page_files = PageFiles(directory=page_directory, html=True)

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["path"].startswith(f"/{token}/api/"):
            with suppress(HTTPException):  # the API words the error
                await page_files(scope, receive, send)
                return
        api = api_loader.api or await asyncio.to_thread(api_loader.load_api)
        # The thread in which FastAPI runs a route inherits this context.
        with api_loader.session.activate_execution():
            await api(scope, receive, send)

    return SecurityMiddleware(Router([Mount(f"/{token}", handle_request)]), token, port)
