"""Converting exceptions to JSON errors with a code, a message and parameters."""

import math
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from sonomap import errors
from sonomap.errors import NO_VALUE, InvalidParameterError, Parameter, SonomapError
from sonomap.server.options import PageWording
from sonomap.server.schemas.errors import ErrorCode, ErrorParameter, ErrorResponse
from sonomap.server.session import JobRunningError

_CODES: frozendict[type[Exception], ErrorCode] = frozendict(
    {
        JobRunningError: "job_running",
        errors.InvalidParameterError: "invalid_parameter",
        errors.UnreadableAudioError: "unreadable_audio",
        errors.InputError: "invalid_input",
        errors.NotFoundError: "not_found",
        errors.LimitError: "limit_exceeded",
        errors.UnavailableError: "unavailable",
        errors.CancelledError: "cancelled",
        SonomapError: "usage",
    }
)
_STATUSES: frozendict[ErrorCode, HTTPStatus] = frozendict(
    {
        "forbidden": HTTPStatus.FORBIDDEN,
        "not_found": HTTPStatus.NOT_FOUND,
        "file_missing": HTTPStatus.NOT_FOUND,
        "job_running": HTTPStatus.CONFLICT,
        "view_expired": HTTPStatus.GONE,
        "body_too_large": HTTPStatus.CONTENT_TOO_LARGE,
        "out_of_memory": HTTPStatus.INTERNAL_SERVER_ERROR,
        "internal": HTTPStatus.INTERNAL_SERVER_ERROR,
    }
)


class ApiError(HTTPException):
    """An error of the HTTP layer itself. FastAPI lets only this base class out of a body read."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(_get_status(code), message)
        self.code = code


def add_error_handlers(app: FastAPI) -> None:
    # After the handler of Exception has responded, Starlette raises again, and uvicorn logs it.
    expected_types = HTTPException, RequestValidationError, SonomapError, OSError, ClientDisconnect
    for error_type in (*expected_types, Exception):
        app.add_exception_handler(error_type, _handle_error)


async def _handle_error(_request: Request, error: Exception) -> JSONResponse:
    return create_error_response(error)


def create_error_response(error: Exception) -> JSONResponse:
    body = describe_error(error)
    if isinstance(error, HTTPException):
        return JSONResponse(body.model_dump(), error.status_code, error.headers)
    return JSONResponse(body.model_dump(), _get_status(body.code))


def describe_error(error: Exception) -> ErrorResponse:
    """Classify ``error`` by its type, and word it for the page."""
    match error:
        case ApiError():
            return _create_body(error.code, error.detail)
        case HTTPException(status_code=HTTPStatus.NOT_FOUND):
            return _create_body("not_found", "There is nothing at this URL.")
        case HTTPException():
            return _create_body("invalid_request", f"{error.detail}.")
        case RequestValidationError():
            return _describe_validation_error(error)
        case ClientDisconnect():
            return _create_body("invalid_request", "The request was interrupted.")
        case SonomapError():
            return _describe_user_error(error)
        case FileNotFoundError():
            return _create_body("file_missing", "The file is missing, or its drive is unplugged.")
        case OSError():
            location = f": {error.filename}" if error.filename else ""
            return _create_body("os_error", f"{error.strerror or error}{location}.")
        case MemoryError():
            return _create_body("out_of_memory", "There is not enough memory.")
    return _create_body(
        "internal", f"An unexpected {type(error).__name__} occurred. The terminal has the details."
    )


def _describe_user_error(error: SonomapError) -> ErrorResponse:
    code = next(_CODES[base] for base in type(error).__mro__ if base in _CODES)
    parameters = error.parameters
    if isinstance(error, InvalidParameterError):
        parameters = [Parameter(error.parameter, error.value), *parameters[1:]]
    return _create_body(code, error.message.format(PageWording()), *parameters)


def _describe_validation_error(error: RequestValidationError) -> ErrorResponse:
    problem = error.errors()[0]
    # A location is the part of the request, then the field or an offset into invalid JSON.
    match problem["loc"]:
        case (_, str(name), *_):
            label = PageWording().format_parameter(Parameter(name))
            value = NO_VALUE if problem["type"] == "missing" else problem["input"]
            message = f"{label} is invalid. {problem['msg']}."
            return _create_body("invalid_request", message, Parameter(name, value))
    return _create_body("invalid_request", "The request's body must be a JSON object.")


def _create_body(code: ErrorCode, message: str, *parameters: Parameter) -> ErrorResponse:
    descriptions = [
        ErrorParameter(name=parameter.name, value=_to_json_scalar(parameter.value))
        for parameter in parameters
    ]
    return ErrorResponse(code=code, message=message, parameters=descriptions)


def _to_json_scalar(value: object) -> bool | int | float | str | None:
    if value is NO_VALUE or value is None:
        return None
    if isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)


def _get_status(code: ErrorCode) -> HTTPStatus:
    return _STATUSES.get(code, HTTPStatus.BAD_REQUEST)
