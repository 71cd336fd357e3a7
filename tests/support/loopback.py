"""Cameras that MediaMTX cannot play: an HTTP one, and any that misbehaves."""

import socket
import socketserver
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import cycle

import cv2

from hebbtrack_workers.colour import to_bgr
from hebbtrack_workers.picture import Picture

Behaviour = Callable[[socket.socket], None]
"""What a server does with one connection."""


@contextmanager
def serving(behaviour: Behaviour) -> Iterator[str]:
    """Gives `127.0.0.1:PORT`. Every connection is cut when the block ends."""
    connections: list[socket.socket] = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            connections.append(self.request)
            with suppress(OSError):
                behaviour(self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
            _hang_up(connections)


def stay_silent(connection: socket.socket) -> None:
    while connection.recv(4096):
        pass


def answering(body: bytes, status: str = "200 OK", header: str = "Content-Type: text/html") -> Behaviour:
    def behave(connection: socket.socket) -> None:
        connection.recv(4096)
        connection.sendall(f"HTTP/1.1 {status}\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)

    return behave


def mjpeg_camera(
    pictures: list[Picture], fps: float, *, login: str | None = None, then: Behaviour | None = None
) -> Behaviour:
    """Sends the pictures over and over; or once, and `then` does something else. `login` is `user:password`."""
    jpegs = [cv2.imencode(".jpg", to_bgr(picture))[1].tobytes() for picture in pictures]

    def behave(connection: socket.socket) -> None:
        request = connection.recv(4096)
        if login is not None and b"Basic " + b64encode(login.encode()) + b"\r\n" not in request:
            connection.sendall(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="camera"\r\n\r\n')
            return
        connection.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
        began_s = time.monotonic()
        for index, jpeg in enumerate(jpegs if then else cycle(jpegs)):
            time.sleep(max(began_s + index / fps - time.monotonic(), 0))
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            connection.sendall(head.encode() + jpeg + b"\r\n")
        if then:
            then(connection)

    return behave


def relaying(port: int, flowing: threading.Event) -> Behaviour:
    """A link to another loopback port. While `flowing` is clear it loses all data, as a pulled cable does."""

    def pump(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                if flowing.is_set():
                    sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def behave(connection: socket.socket) -> None:
        with socket.create_connection(("127.0.0.1", port)) as upstream:
            back = threading.Thread(target=pump, args=(upstream, connection))
            back.start()
            pump(connection, upstream)
            back.join()

    return behave


class Cable:
    """A behaviour that is `relaying` to a port, and can be pulled or cut."""

    def __init__(self, port: int) -> None:
        self.flowing = threading.Event()
        self.flowing.set()
        self._relay = relaying(port, self.flowing)
        self._open: set[socket.socket] = set()

    def __call__(self, connection: socket.socket) -> None:
        self._open.add(connection)
        try:
            self._relay(connection)
        finally:
            self._open.remove(connection)

    def cut(self) -> None:
        """Hangs up on every connection that is open now."""
        _hang_up(self._open.copy())


def _hang_up(connections: Iterable[socket.socket]) -> None:
    for connection in connections:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
