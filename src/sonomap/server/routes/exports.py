"""Downloads, copies, and showing a file in the file manager."""

import json
import os
from functools import partial
from http import HTTPStatus

from fastapi.responses import FileResponse

from sonomap.errors import InvalidParameterError
from sonomap.server.dependencies import (
    ITEM_PATH,
    VIEW_PATH,
    CurrentSession,
    Explorer,
    Media,
    check_rows,
    create_router,
)
from sonomap.server.errors import ApiError
from sonomap.server.file_manager import reveal_file
from sonomap.server.responses import BINARY_MEDIA_TYPE, describe_file
from sonomap.server.schemas.exports import CopyRequest, CopyResult, ExportRequest
lazy from sonomap.project import MAP_FORMATS, PLAYLIST_FORMATS, ExistingFileError

router = create_router()

_COLUMNS_HEADER = "X-Page-Columns"
_EXPORT_RESPONSES = describe_file(BINARY_MEDIA_TYPE)
_EXPORT_RESPONSES[200]["headers"] = {
    _COLUMNS_HEADER: {
        "description": "For .html, a JSON list of the columns that the page includes.",
        "schema": {"type": "string"},
    }
}


@router.post(VIEW_PATH + "/export", response_class=FileResponse, responses=_EXPORT_RESPONSES)
def export_file(session: CurrentSession, explorer: Explorer, body: ExportRequest) -> FileResponse:
    check_rows(explorer, body.rows)
    suffixes = dict.fromkeys([*MAP_FORMATS, *PLAYLIST_FORMATS])
    if body.suffix not in suffixes:
        raise InvalidParameterError("suffix", body.suffix, f"one of {', '.join(suffixes)}")
    write = partial(
        explorer.export_temporary_file, rows=body.rows, ordered=body.ordered, audio=body.audio
    )
    path = session.temporary_files.write_file(body.suffix, write)
    headers = {}
    if body.suffix == ".html":
        headers[_COLUMNS_HEADER] = json.dumps(explorer.list_page_columns())
    return FileResponse(path, headers=headers, media_type=BINARY_MEDIA_TYPE)


@router.post(VIEW_PATH + "/copy")
def copy_items(explorer: Explorer, body: CopyRequest) -> CopyResult:
    check_rows(explorer, body.rows)
    try:
        directory = explorer.copy_items(body.rows, body.directory, numbered=body.ordered)
    except ExistingFileError as error:  # its own remedy is `force`, which the page lacks
        raise ApiError("file_exists", f"{error.cause}: choose another folder.") from None
    return CopyResult(directory=str(directory))


@router.get(
    ITEM_PATH + "/file",
    response_class=FileResponse,
    responses=describe_file(BINARY_MEDIA_TYPE, "audio/wav"),
)
def get_file(session: CurrentSession, media: Media) -> FileResponse:
    """Send the item's own file, or a slice as WAV."""
    media.check_is_audio()
    if media.is_whole_file:
        return FileResponse(media.path, media_type=BINARY_MEDIA_TYPE)
    path = session.temporary_files.write_file(".wav", media.write_clip)
    return FileResponse(path, media_type="audio/wav")


@router.post(ITEM_PATH + "/reveal", status_code=HTTPStatus.NO_CONTENT)
def reveal_item(media: Media) -> None:
    os.stat(media.path)  # tells a missing file from a missing file manager
    try:
        reveal_file(media.path)
    except FileNotFoundError:
        raise ApiError("unavailable", "No file manager was found: copy the path instead.") from None
