"""Serving HTTP until a signal says stop."""

import asyncio
import errno
import logging
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import NamedTuple

import uvicorn

from hebbtrack.api.access import Access
from hebbtrack.api.app import make_app
from hebbtrack.cameras.configured import configured_cameras
from hebbtrack.config import Settings
from hebbtrack.folder import DataFolder, ensure_secret
from hebbtrack.service import Service, running
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.hosting.launch import LOG_FORMAT

logger = logging.getLogger(__name__)

# A client sends nothing but its token.
MAX_CLIENT_MESSAGE_BYTES = 4096
# At shutdown, for subscribers to read the last events; and then again for requests under way.
FAREWELL_S = 1
# A closed connection lingers while it has unsent data. The kernel drops it after this long without progress.
DEAD_PEER_MS = 60_000


class Listening(NamedTuple):
    url: str
    token: str


def serve(settings: Settings, sources: Sequence[str], announce: Callable[[Listening], None]) -> None:
    cameras = configured_cameras(settings, sources)
    folder = DataFolder(settings.data_dir)
    _set_up_logging(settings.log_level)
    with folder.claimed(), _listen(settings.host, settings.port) as listener:
        token = settings.token.get_secret_value() if settings.token else ensure_secret(folder.token)
        access = Access(token, ensure_secret(folder.signing_key))

        async def run() -> None:
            async with running(folder, cameras, settings) as service:
                server = _Server(service, access, settings.cors_origins)
                for number in (signal.SIGINT, signal.SIGTERM):
                    asyncio.get_running_loop().add_signal_handler(number, server.handle_exit, number, None)
                announce(Listening(_url(listener), token))
                await server.serve([listener])

        asyncio.run(run())


class _Server(uvicorn.Server):
    def __init__(self, service: Service, access: Access, cors_origins: Sequence[str]) -> None:
        config = uvicorn.Config(
            make_app(service, access, cors_origins),
            lifespan="off",
            log_config=None,
            access_log=False,  # signed URLs would be in it
            server_header=False,
            ws_max_size=MAX_CLIENT_MESSAGE_BYTES,
            ws_per_message_deflate=False,  # it would compress each frame once for every subscriber
            timeout_graceful_shutdown=2 * FAREWELL_S,
        )
        super().__init__(config)
        self._service = service

    def capture_signals(self) -> nullcontext[None]:  # type: ignore[override]
        """Uvicorn's own raises the signal again when it is done, which would kill us before the store is closed."""
        return nullcontext()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Uvicorn starts by hanging up on every subscriber, so the cameras are stopped before that."""
        logger.info("stopping")
        await self._service.wind_down()
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=FAREWELL_S)
        asyncio.get_running_loop().call_later(FAREWELL_S, self._drop_connections)
        await super().shutdown(sockets)

    def _drop_connections(self) -> None:
        """A client that has stalled is no fault of the service, but uvicorn would wait for it and then log an error."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # the latter for a name that cannot be encoded
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise SettingError(f"port {port} on {host} is in use; choose another with --port") from None
        if isinstance(error, PermissionError):
            raise SettingError(f"this user may not listen on port {port}; choose another with --port") from None
        raise SettingError(f"cannot listen on {host}: --host must be an address of this machine") from None
    # Connections inherit these. Asyncio turns off Nagle's 40 ms delay only on sockets that it has made itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, DEAD_PEER_MS)
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _set_up_logging(level: str) -> None:
    """The level is for our own messages. At debug level, libraries log headers and messages, and so the token."""
    logging.basicConfig(format=LOG_FORMAT, level=logging.WARNING)
    logging.getLogger("hebbtrack").setLevel(level.upper())
