"""The store's one writer."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from sqlalchemy.exc import DBAPIError

from hebbtrack.store.database import Database, StoreError
from hebbtrack.store.transaction import Logged, Transaction

logger = logging.getLogger(__name__)

# Records of someone erased come for seconds, so far fewer would do. These take some ten megabytes.
MAX_ERASED_IDS = 100_000

Result = TypeVar("Result")


class _Waiting(NamedTuple):
    change: Callable[[Transaction], object]
    done: asyncio.Future[Any]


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
        self.erasure_lingers = True
        """The files may still hold bytes of someone erased. At first that is unknown: the last run may have crashed."""
        self._erased: dict[str, str] = {}  # in memory alone: no record outlives the service that it was sent to
        self._database = database
        self._publish = publish
        self._waiting: list[_Waiting] = []
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="writer")
        self._committing: asyncio.Task[None] | None = None

    async def write(self, change: Callable[[Transaction], Result]) -> Result:
        """Returns once `change` is on disk and its events are published. Raises `StoreError` if it was not made."""
        done: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(change, done))
        if self._committing is None or self._committing.done():
            self._committing = asyncio.create_task(self._commit_waiting())
        return await done

    async def empty_journal(self) -> None:
        """One try, between two commits. It ends `erasure_lingers`, unless a long read or a full disk is in the way."""

        def empty() -> None:
            if self._database.empty_journal():
                self.erasure_lingers = False

        await asyncio.wrap_future(self._thread.submit(empty))

    async def close(self) -> None:
        if self._committing is not None:
            await self._committing
        self._thread.shutdown()

    async def _commit_waiting(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting, []
            try:
                logged, results = await asyncio.wrap_future(self._thread.submit(self._commit, group))
            except Exception as error:
                self._failed(error)
            else:
                self._succeeded(logged)
            for n, (_, done) in enumerate(group):
                if done.cancelled():
                    continue
                if self.failure is None:
                    done.set_result(results[n])
                else:
                    done.set_exception(StoreError(self.failure))

    def _commit(self, group: list[_Waiting]) -> tuple[list[Logged], list[object]]:
        began_s = time.monotonic()
        with self._database.transaction() as connection:
            transaction = Transaction(connection, self._erased)
            results = [change(transaction) for change, _ in group]
            transaction.finish()
        self.commits += 1
        self.commit_s += time.monotonic() - began_s
        if transaction.erased:
            self.erasure_lingers = True
            newest = islice(self._erased.items(), max(len(self._erased) - MAX_ERASED_IDS, 0), None)
            self._erased = dict(newest) | transaction.erased
        return transaction.logged, results

    def _succeeded(self, logged: list[Logged]) -> None:
        if self.failure is not None:
            logger.info("the store takes writes again")
        self.failure = None
        self._publish(logged)

    def _failed(self, error: Exception) -> None:
        cause = error.orig if isinstance(error, DBAPIError) else error
        is_sqlites = isinstance(cause, sqlite3.Error)
        failure = f"the store takes no writes: {cause if is_sqlites else 'internal error'}"
        if failure != self.failure:
            logger.error(failure, exc_info=None if is_sqlites else error)
        self.failure = failure
