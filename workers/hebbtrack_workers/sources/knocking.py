"""Finding out quickly when a silent camera is back.

A call that FFmpeg places just before the camera returns waits out its whole deadline, and cannot be cut short. A knock
is a request with no login and no stream, so it costs the camera nothing, and several can be open at once.
"""

import selectors
import socket
import threading
import time
from collections import deque
from urllib.parse import urlsplit

from hebbtrack_workers.sources.address import Address, Kind

KNOCK_EVERY_S = 1.0
# A slow camera has this many knocks' time to answer one.
OPEN_KNOCKS = 8
# Now and then the camera is dialled all the same, in case it ignores knocks, or is reached only through a proxy.
KNOCK_FOR_S = 300.0

_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
# A TLS server answers these by hanging up, which does as well.
_KNOCKS = {Kind.RTSP: b"OPTIONS * RTSP/1.0\r\nCSeq: 1\r\n\r\n", Kind.HTTP: b"HEAD / HTTP/1.0\r\n\r\n"}


def wait_for_answer(address: Address, closed: threading.Event) -> None:
    """Until anything but silence comes from the camera's port, a refusal too, or until `closed` is set."""
    url = urlsplit(address.location)
    place = url.hostname, url.port or _PORTS[url.scheme]
    deadline = time.monotonic() + KNOCK_FOR_S
    knocks: deque[socket.socket] = deque()
    with selectors.DefaultSelector() as selector:
        try:
            while not closed.is_set() and time.monotonic() < deadline:
                try:
                    knocks.append(socket.create_connection(place, KNOCK_EVERY_S))
                except TimeoutError:
                    continue
                knocks[-1].sendall(_KNOCKS[address.kind])
                selector.register(knocks[-1], selectors.EVENT_READ)
                if selector.select(KNOCK_EVERY_S):
                    return
                if len(knocks) >= OPEN_KNOCKS:
                    selector.unregister(knocks[0])
                    knocks.popleft().close()
        except (OSError, UnicodeError):
            return  # dialling will name the cause
        finally:
            for knock in knocks:
                knock.close()
