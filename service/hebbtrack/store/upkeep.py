"""The store's chores: keeping the journal small, and trimming what has expired."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from hebbtrack.schemas.times import to_ms
from hebbtrack.store import retention, runs
from hebbtrack.store.counting import figures
from hebbtrack.store.database import Database, StoreError
from hebbtrack.store.prepared import DATABASE_ERRORS
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer

ROUND_S = 1.0
# SQLite starts the journal afresh at 4 MB, but only at a moment when nobody is reading, which may never come.
MAX_JOURNAL_BYTES = 2**24
# Between two looks for what has expired. A very short retention is looked at more often.
TRIM_EVERY_S, LOOKS_IN_RETENTION = 60.0, 10


class Upkeep:
    def __init__(self, database: Database, writer: Writer, retention_days: float | None) -> None:
        self._database = database
        self._writer = writer
        self._chores = [asyncio.create_task(self._tend_journal())]
        if retention_days is not None:
            self._chores.append(asyncio.create_task(self._trim(retention_days * retention.DAY_S)))

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
            with suppress(asyncio.CancelledError):
                await chore

    async def _tend_journal(self) -> None:
        while True:
            if self._writer.erasure_lingers or self._database.journal_bytes() > MAX_JOURNAL_BYTES:
                await self._writer.empty_journal()
            await asyncio.sleep(ROUND_S)

    async def _trim(self, keep_s: float) -> None:
        clock = retention.SteadyClock()
        while True:
            # The writer reports a failing disk, and the next round tries again.
            with suppress(StoreError, *DATABASE_ERRORS):
                now_s = clock.now(time.time(), time.monotonic())
                if through_seq := await asyncio.to_thread(self._last_expired_seq, now_s, keep_s):
                    await self._trim_through(through_seq)
                await self._writer.write(partial(_trim_hours, before_ms=to_ms(max(now_s - keep_s, 0))))
            await asyncio.sleep(min(max(keep_s / LOOKS_IN_RETENTION, ROUND_S), TRIM_EVERY_S))

    def _last_expired_seq(self, now_s: float, keep_s: float) -> int:
        with self._database.transaction() as connection:
            return retention.last_expired_seq(connection, now_s, keep_s)

    async def _trim_through(self, seq: int) -> None:
        """Each batch shares its commit with whatever the cameras sent during the last."""
        while await self._writer.write(lambda transaction: retention.trim(transaction.connection, seq)):
            pass


def _trim_hours(transaction: Transaction, before_ms: int) -> None:
    figures.trim(transaction.connection, before_ms)
    runs.trim(transaction.connection, before_ms)
