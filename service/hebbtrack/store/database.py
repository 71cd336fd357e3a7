"""Opening the database, and bringing its schema up to date."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.exc import DBAPIError

from hebbtrack_workers.errors import HebbtrackError

MIGRATIONS = "hebbtrack.store:migrations"
PRAGMAS = (
    "journal_mode = WAL",  # readers and the writer never wait for each other
    "synchronous = FULL",  # a commit survives a power cut, so no client has seen an event that is later gone
    "journal_size_limit = 67108864",  # give back the space of a journal that grew during a long read
    "secure_delete = FAST",  # a replaced password does not linger in its page
)


class StoreError(HebbtrackError):
    """The database cannot be opened or written."""


class Database:
    def __init__(self, path: Path) -> None:
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            hide_parameters=True,  # keeps passwords out of exceptions
            max_overflow=-1,  # the thread pools bound the connections; the writer must never queue behind readers
        )
        sa.event.listen(self._engine, "connect", _configure)
        # Python's driver begins no transaction for a read, which would let a page disagree with its `as_of_seq`.
        sa.event.listen(self._engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        try:
            self._migrate(path)
        except BaseException:
            self.close()
            raise

    def transaction(self) -> AbstractContextManager[sa.Connection]:
        """One consistent view. Only the `Writer` changes anything in it."""
        return self._engine.begin()

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self, path: Path) -> None:
        config = Config()
        config.set_main_option("script_location", MIGRATIONS)
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        try:
            with self.transaction() as connection:
                revision = MigrationContext.configure(connection).get_current_revision()
                if revision is not None and revision not in known:
                    raise StoreError(f"{path} was written by a newer version of hebbtrack; upgrade to open it")
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except DBAPIError as error:
            raise StoreError(f"cannot open {path}: {error.orig}") from None


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
