"""Uvicorn's WebSocket, with a way to send many messages at once."""

import struct
from collections.abc import Sequence

from starlette.websockets import WebSocketDisconnect
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

WHOLE_TEXT = 0x81  # RFC 6455, section 5.2


class BatchingWebSocket(WebSocketsSansIOProtocol):
    """A route finds it in `socket.state.outlet`. Through ASGI, each message would take a system call of its own."""

    async def run_asgi(self) -> None:
        self.scope["state"]["outlet"] = self
        await super().run_asgi()

    def write(self, messages: Sequence[str]) -> None:
        """Never waits. The caller waits for `writable` before it writes more."""
        if self.close_sent or self.transport.is_closing():
            raise WebSocketDisconnect
        self.transport.write(b"".join(map(text_frame, messages)))

    def handle_ping(self) -> None:
        """Pongs would pile up without end for a client that pings and does not read."""
        if self.writable.is_set():
            super().handle_ping()
        else:
            self.conn.data_to_send()


def text_frame(message: str) -> bytes:
    payload = message.encode()
    if (size := len(payload)) < 126:
        return struct.pack("!BB", WHOLE_TEXT, size) + payload
    if size < 2**16:
        return struct.pack("!BBH", WHOLE_TEXT, 126, size) + payload
    return struct.pack("!BBQ", WHOLE_TEXT, 127, size) + payload
