"""Accepting connections, and making sure that those which do nothing cannot keep the rest out.

Uvicorn would accept without end, and wait for ever for a request that never comes or never finishes.
"""

import asyncio
import logging
import socket
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from hebbtrack.network.limits import Limits
from hebbtrack.network.tls import Certificate
from hebbtrack_workers.errors import HebbtrackError

logger = logging.getLogger(__name__)

MAX_WAIT_S = 30.0
# When there is no room, a waiting connection still has this long to show its token.
LEAST_WAIT_S = 1.0
ROUND_S = 0.1

Role = Literal["subscribers", "requests"]


class BusyError(HebbtrackError):
    """The service has as many clients of this kind as it takes."""


class Connection(socket.socket):
    """Asyncio closes it, whether it got as far as TLS, HTTP or WebSocket; so this is where all of them are counted."""

    def __init__(self, accepted: socket.socket, on_close: Callable[["Connection"], object]) -> None:
        super().__init__(fileno=accepted.detach())
        self._on_close = on_close

    def close(self) -> None:
        self._on_close(self)
        super().close()


class Connections:
    def __init__(self, limits: Limits) -> None:
        self.served: Counter[Role] = Counter()
        self.refused = 0
        """Clients with a token for whom there was no room."""
        self.dropped = 0
        """Connections that were cut for waiting too long."""
        self._limits = limits
        self._now_s = 0.0  # counted in rounds, so that a busy event loop is not held against a client
        self._waiting_since_s: dict[Connection, float] = {}  # oldest first

    @property
    def waiting(self) -> int:
        return len(self._waiting_since_s)

    @contextmanager
    def serving(self, connection: Connection, role: Role) -> Iterator[None]:
        """For a client that has shown a token. Meanwhile its connection has no deadline, and gives way to no other."""
        if self.served[role] >= (limit := getattr(self._limits, role)):
            self.refused += 1
            raise BusyError(f"this service takes at most {limit} {role} at once")
        self.served[role] += 1
        self._forget(connection)
        try:
            yield
        finally:
            self.served[role] -= 1
            if connection.fileno() >= 0:
                self._wait(connection)

    async def accept(
        self,
        listener: socket.socket,
        make_protocol: Callable[[Connection], asyncio.Protocol],
        certificate: Certificate | None,
    ) -> None:
        """Until it is cancelled."""
        loop = asyncio.get_running_loop()

        async def attach(connection: Connection) -> None:
            tls = certificate.context() if certificate else None
            # A failed TLS handshake closes its connection. However it failed, the accepting must go on.
            with suppress(Exception):
                await loop.connect_accepted_socket(lambda: make_protocol(connection), connection, ssl=tls)

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_time())
            while True:
                await self._make_room()
                try:
                    accepted, _ = await loop.sock_accept(listener)
                except OSError as error:
                    logger.warning("cannot accept a connection: %s", error.strerror)
                    await asyncio.sleep(LEAST_WAIT_S)
                else:
                    self._wait(connection := Connection(accepted, self._forget))
                    tasks.create_task(attach(connection))

    async def _make_room(self) -> None:
        """Newcomers queue in the kernel meanwhile, which takes no file of ours."""
        while self.waiting >= self._limits.waiting:
            # A connection that is cut keeps its file until the event loop has turned.
            await asyncio.sleep(0 if self._drop_oldest(LEAST_WAIT_S) else ROUND_S)

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(ROUND_S)
            self._now_s += ROUND_S
            while self._drop_oldest(MAX_WAIT_S):
                pass

    def _drop_oldest(self, if_older_than_s: float) -> bool:
        oldest = next(iter(self._waiting_since_s), None)
        if oldest is None or self._now_s - self._waiting_since_s[oldest] < if_older_than_s:
            return False
        self._forget(oldest)
        self.dropped += 1
        with suppress(OSError):  # the client has gone already
            oldest.shutdown(socket.SHUT_RDWR)
        return True

    def _wait(self, connection: Connection) -> None:
        self._forget(connection)
        self._waiting_since_s[connection] = self._now_s

    def _forget(self, connection: Connection) -> None:
        self._waiting_since_s.pop(connection, None)
