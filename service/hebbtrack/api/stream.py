"""`/v1/stream`: admitting a WebSocket client, and seeing it off."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from enum import IntEnum
from typing import Annotated, NamedTuple

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import AfterValidator, Field, ValidationError

from hebbtrack.api.access import Access
from hebbtrack.api.events import ahead_of_the_log
from hebbtrack.api.parameters import Seq, Several, TheAccess, TheService
from hebbtrack.api.subscriber import Subscriber
from hebbtrack.hub import FRAME
from hebbtrack.schemas.base import Input
from hebbtrack.schemas.faults import explain
from hebbtrack.schemas.stream import Login
from hebbtrack.service import Service
from hebbtrack.store.log import Selection
from hebbtrack_workers.results import EventType

router = APIRouter()

LOGIN_DEADLINE_S = 5.0
CLOSE_DEADLINE_S = 10.0
# Within the usual limit of 1024 open files.
MAX_SUBSCRIBERS = 900
MAX_REASON_BYTES = 123  # RFC 6455


class CloseCode(IntEnum):
    STOPPING = 1001
    TRY_LATER = 1013
    BAD_QUERY = 4400
    UNAUTHORIZED = 4401
    TOO_SLOW = 4408
    AHEAD_OF_THE_LOG = 4409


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


@router.websocket("/v1/stream")
async def stream(socket: WebSocket, service: TheService, access: TheAccess) -> None:
    with suppress(WebSocketDisconnect, TimeoutError):
        await socket.accept()
        if farewell := await _converse(socket, service, access):
            reason = farewell.reason.encode()[:MAX_REASON_BYTES].decode(errors="ignore")
            await asyncio.wait_for(_unless_hung_up(socket.close(farewell.code, reason)), CLOSE_DEADLINE_S)


async def _converse(socket: WebSocket, service: Service, access: Access) -> Farewell | None:
    """Refusals are close codes, not HTTP statuses, which a browser would not let its page see."""
    if not (access.accepts_header(socket.headers.get("authorization", "")) or await _logs_in(socket, access)):
        return Farewell(CloseCode.UNAUTHORIZED, 'send the Authorization header, or first {"token": "..."}')
    try:
        query = _query(socket)
    except ValidationError as invalid:
        return Farewell(CloseCode.BAD_QUERY, " ".join(explain(invalid.errors()[0], StreamQuery.model_fields)))
    hub = service.hub
    if hub.subscribers >= MAX_SUBSCRIBERS:
        return Farewell(CloseCode.TRY_LATER, f"a service has at most {MAX_SUBSCRIBERS} subscribers")
    with hub.subscribe(Selection(frozenset(query.camera), frozenset(query.type)), query.max_fps) as subscription:
        subscriber = Subscriber(
            lambda text: _unless_hung_up(socket.send_text(text)), subscription, hub, service.database
        )
        last_seq = await subscriber.greet()
        if query.since is not None and query.since > last_seq:
            return Farewell(CloseCode.AHEAD_OF_THE_LOG, ahead_of_the_log(last_seq))
        return await _follow_until_gone(socket, subscriber, last_seq if query.since is None else query.since)


async def _logs_in(socket: WebSocket, access: Access) -> bool:
    try:
        message = await asyncio.wait_for(socket.receive(), LOGIN_DEADLINE_S)
        return access.accepts(Login.model_validate_json(message.get("text") or "").token.get_secret_value())
    except (TimeoutError, ValidationError):
        return False


def _query(socket: WebSocket) -> StreamQuery:
    given = socket.query_params
    return StreamQuery.model_validate(dict(given) | {key: given.getlist(key) for key in ("camera", "type")})


async def _follow_until_gone(socket: WebSocket, subscriber: Subscriber, since: int) -> Farewell | None:
    following = asyncio.create_task(subscriber.follow(since))
    leaving = asyncio.create_task(_until_gone(socket))
    try:
        await asyncio.wait([following, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not following.done():
            return None
        following.result()
    except TimeoutError:
        return Farewell(CloseCode.TOO_SLOW, "you read too slowly; reconnect with since")
    finally:
        following.cancel()
        leaving.cancel()
    return Farewell(CloseCode.STOPPING, "the service is stopping; reconnect with since")


async def _unless_hung_up(sending: Awaitable[None]) -> None:
    """When a client misses a ping, uvicorn closes the socket itself, and takes our next send for a mistake."""
    try:
        await sending
    except RuntimeError:
        raise WebSocketDisconnect from None


async def _until_gone(socket: WebSocket) -> None:
    """Messages mean nothing after the token, but they must be read for pongs and the goodbye to arrive."""
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
