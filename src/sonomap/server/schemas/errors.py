"""The body of every failed request, and of a failed job."""

from typing import Literal

from sonomap.server.schemas.base import DisplayText, ResponseModel

type ErrorCode = Literal[
    "invalid_request",
    "invalid_parameter",
    "invalid_input",
    "unreadable_audio",
    "usage",
    "not_found",
    "limit_exceeded",
    "unavailable",
    "cancelled",
    "file_exists",
    "file_missing",
    "os_error",
    "out_of_memory",
    "forbidden",
    "view_expired",
    "job_running",
    "body_too_large",
    "internal",
]


class ErrorParameter(ResponseModel):
    name: DisplayText
    """The name of a build option or of a request's field."""
    value: bool | int | float | DisplayText | None


class ErrorResponse(ResponseModel):
    code: ErrorCode
    message: DisplayText
    """Worded for the page, to be shown as it is."""
    parameters: list[ErrorParameter]
