"""Sending the log and the frames to one client, at that client's own pace."""

import asyncio
import time
from collections.abc import Sequence
from typing import Protocol

from hebbtrack.api.extent import Extent
from hebbtrack.hub import Hub, Subscription
from hebbtrack.schemas.stream import Heartbeat, Hello
from hebbtrack.store import log
from hebbtrack.store.database import Database
from hebbtrack_workers.errors import HebbtrackError

HEARTBEAT_S = 5.0
# Events sent at a time: some 60 kB, which is what a client that stops reading holds beyond the socket's buffer.
BATCH_EVENTS = 250
# For one batch, so any link above some 5 kB/s passes.
SEND_DEADLINE_S = 30.0


class TooSlowError(HebbtrackError):
    pass


class Outlet(Protocol):
    writable: asyncio.Event
    """Clear while the client has much left to read."""

    def write(self, messages: Sequence[str]) -> None: ...


class Subscriber:
    """Its only state is a cursor into the log, so replay and live are one loop, with no seam to lose an event in.

    It writes what it has fetched before it waits for the client, so it never holds an event that has since been erased.
    """

    def __init__(
        self,
        outlet: Outlet,
        subscription: Subscription,
        hub: Hub,
        database: Database,
        *,
        heartbeat_s: float = HEARTBEAT_S,
        deadline_s: float = SEND_DEADLINE_S,
    ) -> None:
        self._outlet = outlet
        self._subscription = subscription
        self._hub = hub
        self._database = database
        self._heartbeat_s = heartbeat_s
        self._deadline_s = deadline_s
        self._alarm: asyncio.TimerHandle | None = None

    async def follow(self, since: int | None) -> None:
        """Greet, then send all that comes after `since` until the hub closes.

        Raises `AheadError` or `TrimmedError` if the log does not have all of that, and `TooSlowError`.
        """
        # Not from the hub, which knows nothing of retention, and can be a commit behind what REST has told the client.
        extent = await asyncio.to_thread(self._read_extent)
        await self._send([Hello(log_id=self._hub.log_id, **extent._asdict()).model_dump_json()])
        seq = extent.last_seq if since is None else since
        extent.check(seq)
        hub = self._hub
        heartbeat_at = time.monotonic() + self._heartbeat_s
        while not (hub.closed and seq >= hub.last_seq):
            self._subscription.news.clear()
            if seq < hub.last_seq:
                events, seq = await self._events_after(seq)
                if events:
                    await self._send(events)
                    heartbeat_at = time.monotonic() + self._heartbeat_s
            elif time.monotonic() >= heartbeat_at:
                await self._send([Heartbeat(log_id=hub.log_id, last_seq=seq).model_dump_json()])
                heartbeat_at = time.monotonic() + self._heartbeat_s
            elif frames := hub.take_frames(self._subscription):
                await self._send(frames)
            else:
                await self._wait_for_news(heartbeat_at)

    async def _events_after(self, seq: int) -> tuple[list[str], int]:
        """Some of the wanted events that follow `seq`, and how far the log has then been gone through."""
        hub, selection = self._hub, self._subscription.selection
        if batch := hub.recent_after(seq, BATCH_EVENTS):
            return [entry.json for entry in batch if selection.admits(entry.type, entry.camera)], batch[-1].seq
        last_seq, erasures = hub.last_seq, hub.erasures
        stored = await asyncio.to_thread(self._read, seq)
        if hub.erasures != erasures:
            return [], seq
        # The database can be a commit ahead of the hub. The cursor must not be.
        events = [entry.json for entry in stored if entry.seq <= last_seq]
        return events, stored[-1].seq if len(events) == BATCH_EVENTS else last_seq

    def _read_extent(self) -> Extent:
        with self._database.transaction() as connection:
            return Extent.of(connection)

    def _read(self, seq: int) -> list[log.Entry]:
        with self._database.transaction() as connection:
            Extent.of(connection).check(seq)
            return log.entries_after(connection, seq, self._subscription.selection, BATCH_EVENTS)

    async def _send(self, messages: Sequence[str]) -> None:
        self._outlet.write(messages)
        if not self._outlet.writable.is_set():
            try:
                async with asyncio.timeout(self._deadline_s):  # `wait_for` may swallow a cancellation
                    await self._outlet.writable.wait()
            except TimeoutError:
                raise TooSlowError("you read too slowly; reconnect with since") from None

    async def _wait_for_news(self, until_s: float) -> None:
        """May return early. One timer serves many waits, as one for each would cost more than the sending does."""
        if self._alarm is None:
            self._alarm = asyncio.get_running_loop().call_later(until_s - time.monotonic(), self._ring)
        await self._subscription.news.wait()

    def _ring(self) -> None:
        self._alarm = None
        self._subscription.news.set()
