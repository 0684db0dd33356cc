"""Labels and predictions."""

from sonomap.server.schemas.base import DisplayText, ResponseModel, RowsRequest
from sonomap.server.schemas.maps import Columns


class LabelColumns(ResponseModel):
    columns: Columns


class LabelRequest(RowsRequest):
    """An empty `label` clears the labels of `rows`."""

    label: str


class LabelImport(ResponseModel):
    labeled_count: int
    unmatched_names: list[DisplayText]


class UndoResult(ResponseModel):
    label_count: int


class Suspect(ResponseModel):
    row: int
    looks_like: DisplayText


class Propagation(ResponseModel):
    """`accuracy` is over `checked_count` held-out labels. `label_next` holds rows."""

    labeled_count: int
    predicted_count: int
    blank_count: int
    checked_count: int
    accuracy: float | None
    label_next: list[int]
    suspects: list[Suspect]
