"""The client for programs with no event loop."""

import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Any, Self

import httpx
from websockets.sync.client import ClientConnection, connect

from hebbtrack.client.calls import Call, Request, Result, content
from hebbtrack.client.following import SILENCE_S, Follower, Following, Message
from hebbtrack.client.paging import Listing, Pager
from hebbtrack.client.patience import FAULTS, explained
from hebbtrack.client.reading import Record
from hebbtrack.client.routes import Routes


class Stream(Following[Message]):
    """Messages, for as long as it is open. It connects when it is entered or first read. Any thread may close it."""

    def __init__(self, follower: Follower[Message]) -> None:
        super().__init__(follower)
        self._closed = threading.Event()
        self._socket: ClientConnection | None = None
        self._connection = ExitStack()
        weakref.finalize(self, self._connection.close)  # a loop over it may end with `break`

    def __enter__(self) -> Self:
        while not (self._follower.greeted or self._closed.is_set()):
            self._step()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Message:
        while not self._closed.is_set():
            if (message := self._step()) is not None:
                return message
        self._hang_up()  # `close` may have come in the middle of connecting
        raise StopIteration

    def close(self) -> None:
        self._closed.set()
        if socket := self._socket:
            socket.close()

    def _step(self) -> Message | None:
        try:
            if self._socket is None:
                self._socket = self._connection.enter_context(connect(**self._follower.socket_options()))
            return self._follower.hear(self._socket.recv(SILENCE_S, decode=False))
        except Exception as fault:
            self._hang_up()
            if not isinstance(fault, FAULTS):
                raise
            if not self._closed.is_set():
                self._closed.wait(self._follower.pause_after(fault))
            return None

    def _hang_up(self) -> None:
        self._socket = None
        self._connection.close()


class Items(Listing[Record]):
    """The items of a list. A page is fetched when it is needed; after an error, reading on asks for it again."""

    def __init__(self, pager: Pager[Record], client: "Client") -> None:
        super().__init__(pager)
        self._client = client

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Record:
        while not self._pager.unread:
            if (call := self._pager.next_call()) is None:
                raise StopIteration
            self._client._call(call)
        return self._pager.take()


class Client(Routes[httpx.Client, Stream[Any]]):
    """A client of the service at `url`. Threads may share one.

    >>> with hebbtrack.Client("http://127.0.0.1:8000", token) as client:
    ...     for event in client.events():
    ...         print(event.type, event.track)
    """

    _http_type = httpx.Client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Its streams end too."""
        for stream in list(self._streams):
            stream.close()
        self._http.close()

    def _call(self, call: Call[Result]) -> Result:
        patience = self._patience(call.request)
        while True:
            try:
                return call.result(self._http.send(call.request.built(self._http)))
            except FAULTS as fault:
                time.sleep(patience.pause_after(fault))

    def _list(self, pager: Pager[Record]) -> Items[Record]:
        return Items(pager, self)

    def _download(self, request: Request) -> Iterator[bytes]:
        try:
            with closing(self._http.send(request.built(self._http), stream=True)) as response:
                if not response.is_success:
                    response.read()
                    content(response)
                yield from response.iter_bytes()
        except FAULTS as fault:
            raise explained(fault, self._endpoint.url) from None

    def _follow(self, follower: Follower[Message]) -> Stream[Message]:
        self._streams.add(stream := Stream(follower))
        return stream
