"""What a route receives from the URL and the body.

These functions are asynchronous because FastAPI would run each ordinary one in a thread.
"""

from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Request
from pydantic import NonNegativeInt

from sonomap.project import ItemMedia, MapExplorer
from sonomap.server.body_limits import SizeLimitedRoute
from sonomap.server.errors import ApiError
from sonomap.server.responses import BINARY_MEDIA_TYPE, BINARY_SCHEMA
from sonomap.server.schemas.errors import ErrorResponse
from sonomap.server.session import Session

VIEW_PATH = "/api/views/{view}"
ITEM_PATH = VIEW_PATH + "/items/{row}"
UPLOAD_OPENAPI = {
    "requestBody": {
        "required": True,
        "content": {BINARY_MEDIA_TYPE: {"schema": dict(BINARY_SCHEMA)}},
    }
}
# With "model", FastAPI would list the error under the route's own media type.
_ERROR_SCHEMA = {"$ref": f"#/components/schemas/{ErrorResponse.__name__}"}
_ERROR_RESPONSE = {
    "description": "An error.",
    "content": {"application/json": {"schema": _ERROR_SCHEMA}},
}


def create_router() -> APIRouter:
    return APIRouter(
        route_class=SizeLimitedRoute,
        responses={"default": _ERROR_RESPONSE},
        generate_unique_id_function=lambda route: route.name,
    )


async def _get_session(request: Request) -> Session:
    return request.app.state.session


CurrentSession = Annotated[Session, Depends(_get_session)]


async def _get_explorer(session: CurrentSession, view: int) -> MapExplorer:
    explorer = session.views.find(view)
    if explorer is None:
        raise ApiError("view_expired", "The map has changed: try again.")
    return explorer


Explorer = Annotated[MapExplorer, Depends(_get_explorer)]


async def _get_media(explorer: Explorer, row: NonNegativeInt) -> ItemMedia:
    if row >= explorer.item_count:
        raise ApiError("not_found", f"There is no item in row {row}.")
    return explorer.get_media(row)


Media = Annotated[ItemMedia, Depends(_get_media)]


def check_rows(explorer: MapExplorer, *row_lists: Sequence[int]) -> None:
    for rows in row_lists:
        if rows and max(rows) >= explorer.item_count:
            raise ApiError("invalid_request", f"There is no item in row {max(rows)}.")


class UploadPath(str):
    """The path of a temporary file, which a message formats as the name of the user's file."""

    _display_name: str

    def __new__(cls, path: Path, display_name: str) -> Self:
        instance = super().__new__(cls, path)
        instance._display_name = display_name
        return instance

    def __format__(self, format_spec: str) -> str:
        return format(self._display_name, format_spec)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)  # a worker process needs only the path


async def _receive_upload(
    request: Request, session: CurrentSession, name: str = "upload"
) -> AsyncIterator[str]:
    path = session.temporary_files.create_path()
    try:
        with path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        yield UploadPath(path, name)
    finally:
        path.unlink(missing_ok=True)


Upload = Annotated[str, Depends(_receive_upload, scope="function")]
