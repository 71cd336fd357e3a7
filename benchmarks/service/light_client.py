"""A subscriber that costs less than serving it does, so that hundreds fit in one process."""

import json
import socket
import time

from websockets.client import ClientProtocol
from websockets.protocol import State
from websockets.uri import parse_uri

from hebbtrack.network.websocket import WHOLE_TEXT
from hebbtrack.schemas import parse_time
from tests.support.service import PATIENCE_S, TOKEN

EVENT_START, HEARTBEAT_START = b'{"seq":', b'{"type":"heartbeat"'
# Only so many events are parsed for their time. A prime, so that it keeps step with no batch.
TIMED_ONE_IN = 53
TWO_BYTE_SIZE = 126  # RFC 6455, section 5.2. No message here needs more.


class LightClient:
    """The websockets library shakes hands and answers pings. Text is cut out of the stream here, which is quicker."""

    def __init__(self, url: str) -> None:
        self.last_seq = self.told_seq = self.messages = self.read_bytes = 0
        self.missed = 0
        """Events that were skipped, repeated or out of order."""
        self.delays_s: list[float] = []
        self._unread = b""
        uri = parse_uri(url)
        self._protocol = ClientProtocol(uri)
        self.socket = socket.create_connection((uri.host, uri.port), PATIENCE_S)
        request = self._protocol.connect()
        request.headers["Authorization"] = f"Bearer {TOKEN}"
        self._protocol.send_request(request)
        self._flush()

    def read(self) -> bool:
        """Returns whether the connection is still open."""
        data = self.socket.recv(2**18)
        self.read_bytes += len(data)
        self._unread += data
        if self._protocol.state is State.CONNECTING and b"\r\n\r\n" in self._unread:
            head, end, self._unread = self._unread.partition(b"\r\n\r\n")
            self._protocol.receive_data(head + end)
        if self._protocol.state is not State.CONNECTING:
            self._take_frames()
        return bool(data)

    def _take_frames(self) -> None:
        data, at = self._unread, 0
        while at + 4 <= len(data):
            size, start = data[at + 1], at + 2
            if size == TWO_BYTE_SIZE:
                size, start = data[at + 2] << 8 | data[at + 3], at + 4
            if (end := start + size) > len(data):
                break
            if data[at] == WHOLE_TEXT:
                self._hear(data[start:end])
            else:
                self._protocol.receive_data(data[at:end])
                self._flush()
            at = end
        self._unread = data[at:]

    def _hear(self, text: bytes) -> None:
        self.messages += 1
        if text.startswith(EVENT_START):
            seq = int(text[len(EVENT_START) : text.index(b",")])
            self.missed += abs(seq - self.last_seq - 1)
            self.last_seq = seq
            if seq % TIMED_ONE_IN == 0:
                self.delays_s.append(time.time() - parse_time(json.loads(text)["time"]))
        elif text.startswith(HEARTBEAT_START):
            self.told_seq = json.loads(text)["last_seq"]

    def _flush(self) -> None:
        self.socket.sendall(b"".join(self._protocol.data_to_send()))
