"""Opening the database, and bringing its schema up to date."""

import secrets
import shutil
import sqlite3
from contextlib import AbstractContextManager, closing
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from sqlalchemy.exc import DBAPIError

from hebbtrack.store import tables
from hebbtrack.store.files import database_files, size_of
from hebbtrack.store.inspection import inspect, migrations
from hebbtrack.store.prepared import Prepared
from hebbtrack_workers.errors import HebbtrackError

PRAGMAS = (
    "journal_mode = WAL",  # readers and the writer never wait for each other
    "synchronous = FULL",  # a commit survives a power cut, so no client has seen an event that is later gone
    "secure_delete = ON",  # a replaced password or an erased picture is overwritten, not just unlisted
    "temp_store = MEMORY",  # nothing is written outside the data folder
)
# Longer than any read of the service's own. The writer stands still meanwhile.
READERS_WAIT_S = 0.5
# Room for a few commits. With less, small ones still pass while others fail.
LEAST_FREE_BYTES = 2**18


class StoreError(HebbtrackError):
    """The database cannot be opened or written."""


class Database:
    def __init__(self, path: Path) -> None:
        inspect(path)
        self._files = database_files(path)
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            hide_parameters=True,  # keeps passwords out of exceptions
            max_overflow=-1,  # the thread pools bound the connections; the writer must never queue behind readers
            pool_use_lifo=True,  # a connection drops its cache of pages when another has written
        )
        sa.event.listen(self._engine, "connect", _configure)
        # Python's driver begins no transaction for a read, which would let a page disagree with its `as_of_seq`.
        sa.event.listen(self._engine, "begin", Prepared(sa.text("BEGIN")))
        try:
            self._migrate(path)
        except BaseException:
            self.close()
            raise

    def transaction(self) -> AbstractContextManager[sa.Connection]:
        """One consistent view. Only the `Writer` changes anything in it."""
        return self._engine.begin()

    def has_room(self) -> bool:
        return shutil.disk_usage(self._files.main.parent).free >= LEAST_FREE_BYTES

    def journal_bytes(self) -> int:
        return size_of(self._files.journal)

    def empty_journal(self) -> bool:
        """Move the journal's pages into the main file, over their old contents. Returns whether that could be done."""
        try:
            with closing(sqlite3.connect(self._files.main, timeout=READERS_WAIT_S)) as connection:
                blocked, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        except sqlite3.DatabaseError:  # the disk is full or failing, which the writer reports
            return False
        return not blocked

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self, path: Path) -> None:
        config = migrations()
        try:
            with self.transaction() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
                connection.execute(sa.update(tables.log).where(tables.log.c.id == "").values(id=secrets.token_hex(8)))
        except DBAPIError as error:
            raise StoreError(f"cannot open {path}: {error.orig}") from None


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
