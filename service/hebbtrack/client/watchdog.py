"""Noticing that an asyncio WebSocket has gone silent."""

import asyncio
import math
import time

from websockets.asyncio.client import ClientConnection


class Watchdog:
    """One timer serves many reads. A timeout for each would halve the speed of a replay, and would never run out for a
    program that cancels its reads sooner.
    """

    def __init__(self, socket: ClientConnection, silence_s: float) -> None:
        self.socket = socket
        self._silence_s = silence_s
        self._deadline_s = math.inf
        self._alarm: asyncio.TimerHandle | None = None
        self._reading = self._expired = False

    async def receive(self) -> bytes:
        """Raises `TimeoutError`, and what the socket raises."""
        self._deadline_s = min(self._deadline_s, time.monotonic() + self._silence_s)
        self._reading = True
        if self._alarm is None:
            self._set_alarm()
        try:
            text = await self.socket.recv(decode=False)
        except Exception as fault:
            raise TimeoutError if self._expired else fault from None
        finally:
            self._reading = False
        self._deadline_s = math.inf
        return text

    def hang_up(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        if not self.socket.loop.is_closed():
            self.socket.transport.abort()

    def _set_alarm(self) -> None:
        self._alarm = self.socket.loop.call_later(self._deadline_s - time.monotonic(), self._ring)

    def _ring(self) -> None:
        self._alarm = None
        if self._reading and time.monotonic() < self._deadline_s:
            self._set_alarm()
        elif self._reading:
            self._expired = True
            self.hang_up()
