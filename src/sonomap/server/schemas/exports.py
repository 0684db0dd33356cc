"""Downloads and copies."""

from sonomap.server.schemas.base import DisplayText, RequestModel, ResponseModel, Rows, RowsRequest


class ExportRequest(RequestModel):
    """Without `rows`, the whole map. `ordered` rows are a playlist."""

    suffix: str
    rows: Rows = []
    ordered: bool = False
    audio: bool = True


class CopyRequest(RowsRequest):
    directory: str
    ordered: bool = False


class CopyResult(ResponseModel):
    directory: DisplayText
