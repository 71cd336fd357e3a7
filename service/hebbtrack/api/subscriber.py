"""Sending the log and the frames to one client, at that client's own pace."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Literal

from hebbtrack.hub import Hub, Subscription
from hebbtrack.schemas.stream import Position
from hebbtrack.store import log
from hebbtrack.store.database import Database

HEARTBEAT_S = 5.0
# Events read from the database at a time: what a replaying client holds in memory, and the event loop, for one turn.
REPLAY_BATCH = 500
# For one batch, so any link above some 10 kB/s passes.
SEND_DEADLINE_S = 30.0


class Subscriber:
    """Its only state is a cursor into the log, so replay and live are one loop, with no seam to lose an event in."""

    def __init__(
        self,
        send: Callable[[str], Awaitable[None]],
        subscription: Subscription,
        hub: Hub,
        database: Database,
        *,
        heartbeat_s: float = HEARTBEAT_S,
        deadline_s: float = SEND_DEADLINE_S,
    ) -> None:
        self._send = send
        self._subscription = subscription
        self._hub = hub
        self._database = database
        self._heartbeat_s = heartbeat_s
        self._deadline_s = deadline_s

    async def greet(self) -> int:
        """Returns the `last_seq` that the client was told."""
        last_seq = self._hub.last_seq
        await self._send_position("hello", last_seq)
        return last_seq

    async def follow(self, seq: int) -> None:
        """Send all that comes after `seq`, until the hub closes. Raises `TimeoutError` if the client stops reading."""
        hub, news = self._hub, self._subscription.news
        heartbeat_at = time.monotonic() + self._heartbeat_s
        while not (hub.closed and seq == hub.last_seq):
            news.clear()
            if seq < hub.last_seq:
                events, seq = await self._events_after(seq)
                await self._send_all(events)
                if events:
                    heartbeat_at = time.monotonic() + self._heartbeat_s
            elif time.monotonic() >= heartbeat_at:
                await self._send_position("heartbeat", seq)
                heartbeat_at = time.monotonic() + self._heartbeat_s
            elif frames := hub.take_frames(self._subscription):
                await self._send_all(frames)
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(heartbeat_at - time.monotonic()):
                        await news.wait()

    async def _events_after(self, seq: int) -> tuple[list[str], int]:
        """Some of the wanted events that follow `seq`, and how far the log has then been gone through."""
        last_seq, selection = self._hub.last_seq, self._subscription.selection
        if (recent := self._hub.recent_after(seq)) is not None:
            return [entry.json for entry in recent if selection.admits(entry.type, entry.camera)], last_seq
        stored = await asyncio.to_thread(self._read, seq)
        # The database can be a commit ahead of the hub. The cursor must not be.
        events = [entry.json for entry in stored if entry.seq <= last_seq]
        return events, stored[-1].seq if len(events) == REPLAY_BATCH else last_seq

    def _read(self, seq: int) -> list[log.Entry]:
        with self._database.transaction() as connection:
            return log.entries_after(connection, seq, self._subscription.selection, REPLAY_BATCH)

    async def _send_position(self, kind: Literal["hello", "heartbeat"], seq: int) -> None:
        await self._send_all([Position(type=kind, log_id=self._hub.log_id, last_seq=seq).model_dump_json()])

    async def _send_all(self, messages: Sequence[str]) -> None:
        async with asyncio.timeout(self._deadline_s):
            for message in messages:
                await self._send(message)
