"""Making sure, without changing it, that a file is a sound database that this version can use."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic.config import Config
from alembic.script import ScriptDirectory

from hebbtrack.store.files import database_files, size_of
from hebbtrack_workers.errors import HebbtrackError

# Checking every page of a larger one would keep the cameras waiting for many seconds after each restart.
MAX_CHECKED_BYTES = 2**28
READ_AT_START = ("log", "cameras", "scenes")
# A file's header says here that it has a write-ahead log: see sqlite.org/fileformat.html.
JOURNAL_MARK_AT, JOURNAL_MARK = slice(18, 20), b"\2\2"
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class UnusableDatabaseError(HebbtrackError):
    pass


def migrations() -> Config:
    config = Config()
    config.set_main_option("script_location", "hebbtrack.store:migrations")
    return config


def connect_to_read(path: Path) -> sqlite3.Connection:
    """One that may write folds the journal in as it closes. One that may not leaves an empty journal behind."""
    mode = "ro" if database_files(path).journal.exists() else "rw"
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True, isolation_level=None)


def inspect(path: Path) -> None:
    """A file that is missing or empty passes: it is a new database."""
    _check_journal(path)
    if not size_of(path):
        return
    try:
        with closing(connect_to_read(path)) as connection:
            _check_version(connection, path)
            if size_of(path) <= MAX_CHECKED_BYTES:
                check_pages(connection, path)
            else:
                for table in READ_AT_START:
                    check_pages(connection, path, table)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in DAMAGE:
            raise _damaged(path, str(error)) from None
        raise UnusableDatabaseError(f"cannot open {path}: {error}") from None


def check_pages(connection: sqlite3.Connection, path: Path, table: str | None = None) -> None:
    (verdict,) = connection.execute(f"PRAGMA quick_check({table or 1})").fetchone()  # 1: stop at the first fault
    if verdict != "ok":
        raise _damaged(path, verdict.splitlines()[-1])


def _check_journal(path: Path) -> None:
    """SQLite would lay another database's journal over a backup that was copied beside it, and ruin it."""
    journal = database_files(path).journal
    if size_of(journal) and path.exists():
        with path.open("rb") as file:
            header = file.read(JOURNAL_MARK_AT.stop)
        if header[JOURNAL_MARK_AT] != JOURNAL_MARK:
            raise UnusableDatabaseError(
                f"{path} does not belong with {journal.name} beside it; if it is a backup, move {journal.name} away"
            )


def _check_version(connection: sqlite3.Connection, path: Path) -> None:
    names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if not names:
        return
    if "alembic_version" not in names:
        raise UnusableDatabaseError(f"{path} is not a database of hebbtrack")
    known = {(script.revision,) for script in ScriptDirectory.from_config(migrations()).walk_revisions()}
    if connection.execute("SELECT version_num FROM alembic_version").fetchone() not in known:
        raise UnusableDatabaseError(f"{path} was written by a newer version of hebbtrack; upgrade to open it")


def _damaged(path: Path, cause: str) -> UnusableDatabaseError:
    return UnusableDatabaseError(f"{path} is damaged ({cause}); restore a backup, or move it away to start afresh")
