"""Serving HTTP until a signal says stop."""

import asyncio
import logging
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from hebbtrack.api.access import Access
from hebbtrack.api.app import make_app
from hebbtrack.cameras.configured import configured_cameras
from hebbtrack.config import Settings
from hebbtrack.folder import DataFolder, ensure_secret
from hebbtrack.network.connections import Connection, Connections
from hebbtrack.network.limits import claim_open_files
from hebbtrack.network.listener import listen, url_of
from hebbtrack.network.tls import Certificate
from hebbtrack.network.websocket import BatchingWebSocket
from hebbtrack.outlets.follower import Follower
from hebbtrack.outlets.running import configured_outlets, following
from hebbtrack.service import Service, running
from hebbtrack.supervision.head_start import Launched
from hebbtrack.tokens import ensure_tokens

logger = logging.getLogger(__name__)

# A client sends nothing but its token.
MAX_CLIENT_MESSAGE_BYTES = 4096
# At shutdown, for subscribers to read the last events; and then again for requests under way.
FAREWELL_S = 1


class Listening(NamedTuple):
    url: str
    token: str


async def serve(
    settings: Settings, sources: Sequence[str], announce: Callable[[Listening], None], first_host: Launched | None
) -> None:
    cameras = configured_cameras(settings, sources)
    outlets = configured_outlets(settings)
    certificate = Certificate(settings.tls_certificate, settings.tls_key) if settings.tls_certificate else None
    connections = Connections(claim_open_files())
    folder = DataFolder(settings.data_dir)
    with folder.claimed(), listen(settings.host, settings.port) as listener:
        tokens = ensure_tokens(settings)
        access = Access(tokens, ensure_secret(folder.signing_key))
        async with running(folder, cameras, settings, first_host) as service, following(service, outlets) as followers:
            server = _Server(service, followers, access, connections, settings.cors_origins)
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, server.handle_exit, number, None)
            announce(Listening(url_of(listener, "https" if certificate else "http"), tokens.full))
            await server.serve_on(listener, certificate)


class _Server(uvicorn.Server):
    """It has no socket of its own: `Connections` accepts for it."""

    def __init__(
        self,
        service: Service,
        followers: Sequence[Follower],
        access: Access,
        connections: Connections,
        cors_origins: Sequence[str],
    ) -> None:
        app = make_app(service, access, connections, cors_origins)
        app.state.followers = followers
        config = uvicorn.Config(
            app,
            lifespan="off",
            log_config=None,
            access_log=False,  # signed URLs would be in it
            server_header=False,
            proxy_headers=False,  # nothing depends on a client's address or scheme
            ws=BatchingWebSocket,
            ws_max_size=MAX_CLIENT_MESSAGE_BYTES,
            ws_per_message_deflate=False,  # it would compress each frame once for every subscriber
            timeout_graceful_shutdown=2 * FAREWELL_S,
        )
        super().__init__(config)
        self._service = service
        self._connections = connections

    async def serve_on(self, listener: socket.socket, certificate: Certificate | None) -> None:
        self._accepting = asyncio.create_task(self._connections.accept(listener, self._protocol, certificate))
        self._accepting.add_done_callback(lambda _: self.handle_exit(signal.SIGTERM, None))  # better gone than deaf
        await self.serve([])

    def capture_signals(self) -> nullcontext[None]:  # type: ignore[override]
        """Uvicorn's own raises the signal again when it is done, which would kill us before the store is closed."""
        return nullcontext()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Uvicorn starts by hanging up on every subscriber, so the cameras are stopped before that."""
        logger.info("stopping")
        await self._service.wind_down()
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=FAREWELL_S)
        self._accepting.cancel()
        asyncio.get_running_loop().call_later(FAREWELL_S, self._drop_connections)
        await super().shutdown(sockets)
        with suppress(asyncio.CancelledError):
            await self._accepting

    def _protocol(self, connection: Connection) -> asyncio.Protocol:
        return H11Protocol(self.config, self.server_state, app_state={"connection": connection})

    def _drop_connections(self) -> None:
        """A client that has stalled is no fault of the service, but uvicorn would wait for it and then log an error."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()
