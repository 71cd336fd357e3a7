"""Loopback ports for the servers that tests start."""

import socket
import time

STARTUP_S = 30.0


def free_port() -> int:
    """Nothing listens on it, so it also serves as an unreachable camera."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for_port(port: int) -> None:
    deadline = time.monotonic() + STARTUP_S
    while True:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
            return
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
