"""Taking the log to one receiver: in order, and at least once."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from hebbtrack.hub import Hub
from hebbtrack.outlets.health import DeliveryError, Health
from hebbtrack.store import log
from hebbtrack.store.database import Database
from hebbtrack.store.log import Entry, Selection
from hebbtrack.store.outlets import Cursor
from hebbtrack_workers.hosting.pacing import Backoff
from hebbtrack_workers.results import EventType

GAP = "outlet.gap"
NO_FRAMES = Selection(types=frozenset(EventType))


@dataclass(frozen=True, slots=True)
class Batch:
    log_id: str
    entries: list[Entry]
    is_stale: Callable[[], bool]
    """Whether someone was erased since it was read. Ask just before each write to the network, and stop if so."""

    def json(self, entry: Entry) -> str:
        """As on the stream, with the `log_id` that a stream gives in its greeting."""
        return f'{{"log_id":"{self.log_id}",{entry.json[1:]}'


class StaleBatchError(Exception):
    """The batch must be read again."""


Send = Callable[[Batch], Awaitable[None]]
"""Returns once the receiver has acknowledged it all. Raises `DeliveryError` or `StaleBatchError`."""


class Receiver(Protocol):
    batch_events: int

    async def serve(self, follow: Callable[[Send], Awaitable[None]]) -> None:
        """Connect, and await `follow`. Raises `DeliveryError`."""


class Follower:
    """The log is its queue, so it holds one batch however long the receiver is away."""

    def __init__(self, cursor: Cursor, receiver: Receiver, selection: Selection, hub: Hub, database: Database) -> None:
        self.cursor = cursor
        """All that is wanted up to here has been acknowledged."""
        self.health = Health(cursor.outlet)
        self._receiver = receiver
        self._selection = selection
        self._hub = hub
        self._database = database
        self._backoff = Backoff()
        self._limit = receiver.batch_events

    @property
    def lag(self) -> int:
        """In events, wanted or not. The database, which it reads, can be a commit ahead of the hub."""
        return max(self._hub.last_seq - self.cursor.seq, 0)

    async def run(self) -> None:
        """Until the hub closes, and the receiver either has it all or fails."""
        while not self._hub.closed:
            try:
                await self._receiver.serve(self._follow)
            except Exception as error:
                self.health.failed(error)
                asked_s = error.wait_s if isinstance(error, DeliveryError) else 0
                if not self._hub.closed:
                    await asyncio.sleep(max(self._backoff.pause_s(time.monotonic()), asked_s))

    async def _follow(self, send: Send) -> None:
        with self._hub.subscribe(NO_FRAMES, None) as subscription:
            while True:
                subscription.news.clear()
                with suppress(StaleBatchError):
                    await self._advance(send)
                if not self.lag:
                    if self._hub.closed:
                        return
                    await subscription.news.wait()

    async def _advance(self, send: Send) -> None:
        hub, erasures = self._hub, self._hub.erasures
        entries, through_seq = await asyncio.to_thread(self._read)
        if entries:
            self._limit = len(entries)  # so that another try is the same message, though the log has grown
            await send(Batch(hub.log_id, entries, lambda: hub.erasures != erasures))
        lost = through_seq - self.cursor.seq if entries and entries[0].type == GAP else 0
        self.health.worked(0 if lost else len(entries), lost)
        self.cursor = self.cursor._replace(seq=through_seq)
        self._backoff, self._limit = Backoff(), self._receiver.batch_events

    def _read(self) -> tuple[list[Entry], int]:
        """What to send next, and how far the log has then been gone through."""
        seq = self.cursor.seq
        with self._database.transaction() as connection:
            if seq < (trimmed := log.first_seq(connection) - 1):
                notice = {"seq": trimmed, "type": GAP, "dropped": trimmed - seq}
                return [Entry(trimmed, GAP, "", json.dumps(notice, separators=(",", ":")))], trimmed
            entries = log.entries_after(connection, seq, self._selection, self._limit)
            return entries, entries[-1].seq if len(entries) == self._limit else log.last_seq(connection)
