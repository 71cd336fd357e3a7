"""`/v1/stream`: admitting a WebSocket client, and seeing it off."""

import asyncio
from contextlib import suppress
from enum import IntEnum
from typing import Annotated, NamedTuple

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import AfterValidator, Field, ValidationError

from hebbtrack.api.access import Access
from hebbtrack.api.extent import AheadError, TrimmedError
from hebbtrack.api.gate import STREAM_PATH
from hebbtrack.api.parameters import Seq, Several, TheAccess, TheService
from hebbtrack.api.subscriber import Subscriber, TooSlowError
from hebbtrack.hub import FRAME
from hebbtrack.network.connections import BusyError, Connections
from hebbtrack.schemas.base import Input
from hebbtrack.schemas.faults import explain
from hebbtrack.schemas.stream import Login
from hebbtrack.service import Service
from hebbtrack.store.log import Selection
from hebbtrack_workers.results import EventType

router = APIRouter()

LOGIN_DEADLINE_S = 5.0
CLOSE_DEADLINE_S = 10.0
MAX_REASON_BYTES = 123  # RFC 6455


class CloseCode(IntEnum):
    STOPPING = 1001
    TRY_LATER = 1013
    BAD_QUERY = 4400
    UNAUTHORIZED = 4401
    TOO_SLOW = 4408
    AHEAD_OF_THE_LOG = 4409
    BEHIND_THE_LOG = 4410


CLOSE_CODE_OF = {
    BusyError: CloseCode.TRY_LATER,
    TooSlowError: CloseCode.TOO_SLOW,
    AheadError: CloseCode.AHEAD_OF_THE_LOG,
    TrimmedError: CloseCode.BEHIND_THE_LOG,
}


class Farewell(NamedTuple):
    code: CloseCode
    reason: str


def _known_type(name: str) -> str:
    if name not in (FRAME, *EventType):
        raise ValueError("must be frame or a type of event, such as track.started")
    return name


class StreamQuery(Input):
    since: Seq | None = None
    camera: Several[str] = Field(default=[])
    type: Several[Annotated[str, AfterValidator(_known_type)]] = Field(default=[])
    max_fps: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None


@router.websocket(STREAM_PATH)
async def stream(socket: WebSocket, service: TheService, access: TheAccess) -> None:
    with suppress(WebSocketDisconnect, TimeoutError):
        await socket.accept()
        if farewell := await _converse(socket, service, access):
            reason = farewell.reason.encode()[:MAX_REASON_BYTES].decode(errors="ignore")
            with suppress(RuntimeError):  # uvicorn has closed the socket itself if the client missed a ping
                await asyncio.wait_for(socket.close(farewell.code, reason), CLOSE_DEADLINE_S)


async def _converse(socket: WebSocket, service: Service, access: Access) -> Farewell | None:
    """Refusals are close codes, not HTTP statuses, which a browser would not let its page see."""
    if not (access.right_of_header(socket.headers.get("authorization", "")) or await _logs_in(socket, access)):
        return Farewell(CloseCode.UNAUTHORIZED, 'send the Authorization header, or first {"token": "..."}')
    try:
        query = _query(socket)
    except ValidationError as invalid:
        return Farewell(CloseCode.BAD_QUERY, " ".join(explain(invalid.errors()[0], StreamQuery.model_fields)))
    connections: Connections = socket.app.state.connections
    selection = Selection(frozenset(query.camera), frozenset(query.type))
    try:
        with (
            connections.serving(socket.state.connection, "subscribers"),
            service.hub.subscribe(selection, query.max_fps) as subscription,
        ):
            subscriber = Subscriber(socket.state.outlet, subscription, service.hub, service.database)
            return await _follow_until_gone(socket, subscriber, query.since)
    except (BusyError, TooSlowError, AheadError, TrimmedError) as error:
        return Farewell(CLOSE_CODE_OF[type(error)], str(error))


async def _logs_in(socket: WebSocket, access: Access) -> bool:
    try:
        message = await asyncio.wait_for(socket.receive(), LOGIN_DEADLINE_S)
        login = Login.model_validate_json(message.get("text") or "")
        return access.right_of(login.token.get_secret_value()) is not None
    except (TimeoutError, ValidationError):
        return False


def _query(socket: WebSocket) -> StreamQuery:
    given = socket.query_params
    return StreamQuery.model_validate(dict(given) | {key: given.getlist(key) for key in ("camera", "type")})


async def _follow_until_gone(socket: WebSocket, subscriber: Subscriber, since: int | None) -> Farewell | None:
    following = asyncio.create_task(subscriber.follow(since))
    leaving = asyncio.create_task(_until_gone(socket))
    try:
        await asyncio.wait([following, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not following.done():
            return None
        following.result()
    finally:
        following.cancel()
        leaving.cancel()
    return Farewell(CloseCode.STOPPING, "the service is stopping; reconnect with since")


async def _until_gone(socket: WebSocket) -> None:
    """Messages mean nothing after the token, but they must be read for pongs and the goodbye to arrive."""
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
