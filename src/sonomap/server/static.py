"""The page's own files, with fixed media types."""

import os

from starlette.responses import FileResponse, Response
from starlette.staticfiles import PathLike, StaticFiles
from starlette.types import Scope

_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}


class PageFiles(StaticFiles):
    """Static files that bypass ``mimetypes``.

    On Windows it reads the registry, which may map ``.js`` to ``text/plain``. Browsers refuse to
    run a module of that type.
    """

    def file_response(
        self, full_path: PathLike, stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        suffix = os.path.splitext(full_path)[1]
        media_type = _MEDIA_TYPES.get(suffix, "application/octet-stream")
        return FileResponse(full_path, status_code, media_type=media_type, stat_result=stat_result)
