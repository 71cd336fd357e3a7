"""Every error, as RFC 9457 problem details."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic_core import ErrorDetails
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from hebbtrack.api.extent import AheadError, TrimmedError
from hebbtrack.cameras.entry import ConflictError
from hebbtrack.cameras.registry import UnknownCameraError
from hebbtrack.schemas.base import Output
from hebbtrack.schemas.faults import explain
from hebbtrack.store.counting.census import UnfinishedError
from hebbtrack.store.database import StoreError
from hebbtrack_workers.errors import SettingError

MEDIA_TYPE = "application/problem+json"
STATUS_OF: Mapping[type, HTTPStatus] = {
    UnknownCameraError: HTTPStatus.NOT_FOUND,
    ConflictError: HTTPStatus.CONFLICT,
    AheadError: HTTPStatus.CONFLICT,
    TrimmedError: HTTPStatus.GONE,
    SettingError: HTTPStatus.UNPROCESSABLE_ENTITY,
    StoreError: HTTPStatus.SERVICE_UNAVAILABLE,
}
MAX_FAULTS_SHOWN = 10


class Problem(Output):
    """RFC 9457 problem details."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def answer_errors_with_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return problem(HTTPStatus.UNPROCESSABLE_ENTITY, describe(error.errors()))

    async def explained(_: Request, error: Exception) -> Response:
        return problem(next(STATUS_OF[kind] for kind in type(error).__mro__ if kind in STATUS_OF), str(error))

    for kind in STATUS_OF:
        app.add_exception_handler(kind, explained)

    @app.exception_handler(UnfinishedError)
    async def unfinished(_: Request, error: UnfinishedError) -> Response:
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, str(error), {"Retry-After": "1"})

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> Response:
        return problem(HTTPStatus.INTERNAL_SERVER_ERROR, "something went wrong; the service's log has the cause")


def describe(errors: Sequence[ErrorDetails]) -> str:
    """FastAPI's own answer would repeat the input, password and all."""
    if errors[0]["loc"] == ("body",) or errors[0]["type"] == "json_invalid":
        return "the body must be a JSON object, sent with 'Content-Type: application/json'"
    return "; ".join(" ".join(explain(error)) for error in errors[:MAX_FAULTS_SHOWN])
