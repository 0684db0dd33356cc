"""Background jobs: the requests that start them, and their progress."""

from typing import Any, Literal

from pydantic import create_model

from sonomap.server.options import PAGE_OPTIONS
from sonomap.server.schemas.base import DisplayText, Float32Array, RequestModel, ResponseModel
from sonomap.server.schemas.errors import ErrorResponse

_OPTION_FIELDS: dict[str, Any] = {
    name: (option.value_type, None) for name, option in PAGE_OPTIONS.items()
}
BuildRequest = create_model(
    "BuildRequest",
    __base__=RequestModel,
    __doc__="The build options, and a `source` to add. An omitted option keeps its last value.",
    source=(str | None, None),
    **_OPTION_FIELDS,
)


class LayersRequest(RequestModel):
    depth: int | None = None
    groups: str | None = None


class EvaluateRequest(RequestModel):
    supervised: bool = False
    parametric: bool = False
    groups: str | None = None
    features: list[str] = []


class JobStage(ResponseModel):
    name: DisplayText
    total: int | None
    unit: str
    done: int
    seconds: float


class JobMessage(ResponseModel):
    level: Literal["info", "warning", "error"]
    kind: Literal["log", "summary"]
    text: DisplayText


class JobState(ResponseModel):
    id: float
    running: bool
    stage: JobStage | None
    has_positions: bool
    """Whether a layout is in progress, whose positions can be fetched."""
    messages: list[JobMessage]
    cancelled: bool
    error: ErrorResponse | None
    result: str | None
    """The name of the map to show."""


class JobPositions(ResponseModel):
    xy: Float32Array | None
