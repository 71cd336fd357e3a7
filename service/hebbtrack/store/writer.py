"""The store's one writer."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from sqlalchemy.exc import DBAPIError

from hebbtrack.store.database import Database, StoreError
from hebbtrack.store.transaction import Logged, Transaction

logger = logging.getLogger(__name__)

Change = Callable[[Transaction], None]


class _Waiting(NamedTuple):
    change: Change
    done: asyncio.Future[None]


class Writer:
    """Commits, on a thread of its own, all the changes that gathered during the last commit, with one sync of the disk.

    Each caller waits for its change, so there are never more waiting changes than callers.
    """

    def __init__(self, database: Database, publish: Callable[[list[Logged]], None]) -> None:
        self.failure: str | None = None
        """Why the last commit failed, if it did."""
        self.commits = 0
        self.commit_s = 0.0
        """The time that those commits took, in all."""
        self._database = database
        self._publish = publish
        self._waiting: list[_Waiting] = []
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="writer")
        self._committing: asyncio.Task[None] | None = None

    async def write(self, change: Change) -> None:
        """Returns once `change` is on disk and its events are published. Raises `StoreError` if it was not made."""
        done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(change, done))
        if self._committing is None or self._committing.done():
            self._committing = asyncio.create_task(self._commit_waiting())
        await done

    async def close(self) -> None:
        if self._committing is not None:
            await self._committing
        self._thread.shutdown()

    async def _commit_waiting(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting, []
            try:
                logged = await asyncio.wrap_future(self._thread.submit(self._commit, group))
            except Exception as error:
                self._failed(error)
            else:
                self._succeeded(logged)
            for done in (done for _, done in group if not done.cancelled()):
                if self.failure is None:
                    done.set_result(None)
                else:
                    done.set_exception(StoreError(self.failure))

    def _commit(self, group: list[_Waiting]) -> list[Logged]:
        began_s = time.monotonic()
        with self._database.transaction() as connection:
            transaction = Transaction(connection)
            for change, _ in group:
                change(transaction)
            transaction.finish()
        self.commits += 1
        self.commit_s += time.monotonic() - began_s
        return transaction.logged

    def _succeeded(self, logged: list[Logged]) -> None:
        if self.failure is not None:
            logger.info("the store takes writes again")
        self.failure = None
        self._publish(logged)

    def _failed(self, error: Exception) -> None:
        failure = f"the store takes no writes: {error.orig if isinstance(error, DBAPIError) else 'internal error'}"
        if failure != self.failure:
            logger.error(failure, exc_info=None if isinstance(error, DBAPIError) else error)
        self.failure = failure
