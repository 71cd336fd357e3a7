"""The client for asyncio."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Any, Self

import httpx
from websockets.asyncio.client import connect

from hebbtrack.client.calls import Call, Request, Result, content
from hebbtrack.client.following import SILENCE_S, Follower, Following, Message
from hebbtrack.client.paging import Listing, Pager
from hebbtrack.client.patience import FAULTS, explained
from hebbtrack.client.reading import Record
from hebbtrack.client.routes import Routes
from hebbtrack.client.watchdog import Watchdog


class AsyncStream(Following[Message]):
    """`Stream`, for `async for`. A read that is cancelled loses no message."""

    def __init__(self, follower: Follower[Message]) -> None:
        super().__init__(follower)
        self._closed = asyncio.Event()
        self._line: Watchdog | None = None

    async def __aenter__(self) -> Self:
        while not (self._follower.greeted or self._closed.is_set()):
            await self._step()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Message:
        while not self._closed.is_set():
            if (message := await self._step()) is not None:
                return message
        self._hang_up()  # `close` may have come in the middle of connecting
        raise StopAsyncIteration

    def __del__(self) -> None:
        """A loop over it may end with `break`."""
        self._hang_up()

    async def close(self) -> None:
        self._closed.set()
        if line := self._line:
            await line.socket.close()
            self._hang_up()

    async def _step(self) -> Message | None:
        try:
            if self._line is None:
                self._line = Watchdog(await connect(**self._follower.socket_options()), SILENCE_S)
            return self._follower.hear(await self._line.receive())
        except Exception as fault:
            self._hang_up()
            if not isinstance(fault, FAULTS):
                raise
            if not self._closed.is_set():
                pause_s = self._follower.pause_after(fault)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closed.wait(), pause_s)
            return None

    def _hang_up(self) -> None:
        line, self._line = self._line, None
        if line:
            line.hang_up()


class AsyncItems(Listing[Record]):
    """`Items`, for `async for`."""

    def __init__(self, pager: Pager[Record], client: "AsyncClient") -> None:
        super().__init__(pager)
        self._client = client

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Record:
        while not self._pager.unread:
            if (call := self._pager.next_call()) is None:
                raise StopAsyncIteration
            await self._client._call(call)
        return self._pager.take()


class AsyncClient(Routes[httpx.AsyncClient, AsyncStream[Any]]):
    """`Client`, for asyncio: calls are awaited, and lists, streams and exports are read with `async for`."""

    _http_type = httpx.AsyncClient

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Its streams end too."""
        for stream in list(self._streams):
            await stream.close()
        await self._http.aclose()

    async def _call(self, call: Call[Result]) -> Result:
        patience = self._patience(call.request)
        while True:
            try:
                return call.result(await self._http.send(call.request.built(self._http)))
            except FAULTS as fault:
                await asyncio.sleep(patience.pause_after(fault))

    def _list(self, pager: Pager[Record]) -> AsyncItems[Record]:
        return AsyncItems(pager, self)

    async def _download(self, request: Request) -> AsyncIterator[bytes]:
        try:
            async with aclosing(await self._http.send(request.built(self._http), stream=True)) as response:
                if not response.is_success:
                    await response.aread()
                    content(response)
                async for chunk in response.aiter_bytes():
                    yield chunk
        except FAULTS as fault:
            raise explained(fault, self._endpoint.url) from None

    def _follow(self, follower: Follower[Message]) -> AsyncStream[Message]:
        self._streams.add(stream := AsyncStream(follower))
        return stream
