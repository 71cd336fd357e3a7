"""The listening socket."""

import errno
import socket
import sys

from hebbtrack_workers.errors import SettingError

# Enough for every subscriber to come back at once after a restart.
BACKLOG = 2048
# A closed connection lingers while it has unsent data. The kernel drops it after this long without progress.
DEAD_PEER_MS = 60_000
# The kernel would take 4 MB for a client that does not read: gigabytes over all of them, and minutes of stale frames.
KERNEL_UNSENT_BYTES = 2**16


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, TypeError) as error:  # the latter for a name that cannot be encoded
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise SettingError(f"port {port} on {host} is in use; choose another with --port") from None
        if isinstance(error, PermissionError):
            raise SettingError(f"this user may not listen on port {port}; choose another with --port") from None
        raise SettingError(f"cannot listen on {host}: --host must be an address of this machine") from None
    listener.setblocking(False)
    # Connections inherit these. Asyncio turns off Nagle's 40 ms delay only on sockets that it has made itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, DEAD_PEER_MS)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, KERNEL_UNSENT_BYTES)
    return listener


def url_of(listener: socket.socket, scheme: str) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"{scheme}://[{host}]:{port}/" if ":" in host else f"{scheme}://{host}:{port}/"
