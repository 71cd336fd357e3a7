"""The one place where requests are let in: before routing, and before a body is read."""

from contextlib import nullcontext
from functools import partial
from http import HTTPStatus

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hebbtrack.api import console
from hebbtrack.api.access import Access, Right
from hebbtrack.api.problems import problem
from hebbtrack.network.connections import BusyError, Connections
from hebbtrack.schemas.published import SCHEMA_PATH

# These show no data. Every other path is guarded, so a new route cannot be left open by mistake.
PUBLIC_PATHS = frozenset({"/healthz", "/readyz", "/openapi.json", SCHEMA_PATH, *console.PATHS})
# It asks for the token itself, since a browser's WebSocket can send no header.
STREAM_PATH = "/v1/stream"
READING_METHODS = frozenset({"GET", "HEAD"})


class Gate:
    def __init__(self, app: ASGIApp, access: Access, connections: Connections) -> None:
        self._app = app
        self._access = access
        self._connections = connections

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, is_http = HTTPConnection(scope), scope["type"] == "http"
        if is_http and scope["path"] in PUBLIC_PATHS and scope["method"] in READING_METHODS:
            await self._app(scope, receive, partial(_send_and_hang_up, send))
        elif not is_http and scope["path"] == STREAM_PATH and "authorization" not in request.headers:
            await self._app(scope, receive, send)
        elif refusal := self._refusal(request):
            await refusal(scope, receive, send)
        else:
            try:  # the stream counts its subscribers itself
                with self._connections.serving(request.state.connection, "requests") if is_http else nullcontext():
                    await self._app(scope, receive, send)
            except BusyError as busy:
                await problem(HTTPStatus.SERVICE_UNAVAILABLE, str(busy), {"Retry-After": "1"})(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        query, only_reads = request.query_params, request.scope.get("method", "GET") in READING_METHODS
        if "signature" in query and only_reads:
            if self._access.accepts_signature(request.scope["path"], query.get("expires", ""), query["signature"]):
                return None
            if "authorization" not in request.headers:
                return _unauthorized("this signed URL has expired or was altered")
        if "authorization" not in request.headers:
            return _unauthorized("send the header 'Authorization: Bearer TOKEN'; `hebbtrack token` prints the token")
        match self._access.right_of_header(request.headers["authorization"]):
            case None:
                return _unauthorized("the token is wrong")
            case Right.READ if not only_reads:
                return problem(HTTPStatus.FORBIDDEN, "this token is read-only")
        return None


async def _send_and_hang_up(send: Send, message: Message) -> None:
    """A connection with no token has a deadline. If a prober kept using it, that would fall in mid-request one day."""
    if message["type"] == "http.response.start":
        message = {**message, "headers": [*message["headers"], (b"connection", b"close")]}
    await send(message)


def _unauthorized(detail: str) -> Response:
    return problem(HTTPStatus.UNAUTHORIZED, detail, headers={"WWW-Authenticate": "Bearer"})
