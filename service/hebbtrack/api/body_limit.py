"""Bounds on a request body's size, and on how long it takes. Starlette's own answers in plain text, not a problem."""

import asyncio
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The largest body is a camera, whose masks, at their limits and with every digit, take 180 kB.
MAX_BODY_BYTES = 256 * 1024
BODY_DEADLINE_S = 10.0


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared = int(dict(scope["headers"]).get(b"content-length", 0))  # h11 has checked that it is a number
        deadline = asyncio.get_running_loop().time() + BODY_DEADLINE_S
        received, more_body = 0, scope["type"] == "http"

        async def receive_within_limits() -> Message:
            nonlocal received, more_body
            if not more_body:  # a long answer listens on, for the client's leaving
                return await receive()
            _check_size(declared)
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                detail = f"a body must arrive within {BODY_DEADLINE_S:g} s"
                raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, detail, {"Connection": "close"}) from None
            received, more_body = received + len(message.get("body", b"")), message.get("more_body", False)
            _check_size(received)
            return message

        await self._app(scope, receive_within_limits, send)


def _check_size(body_bytes: int) -> None:
    if body_bytes > MAX_BODY_BYTES:
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a body has at most {MAX_BODY_BYTES} bytes")
