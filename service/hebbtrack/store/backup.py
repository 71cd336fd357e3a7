"""A copy of the database as it was at one moment, made while the service goes on writing."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from hebbtrack.store.files import OWNER_ONLY_FILE
from hebbtrack.store.inspection import check_pages, connect_to_read, inspect
from hebbtrack_workers.errors import HebbtrackError

# Steps of SQLite's machine between two chances for Python to heed a signal: a few milliseconds.
STEPS_BETWEEN_SIGNALS = 10_000


class BackupError(HebbtrackError):
    pass


def back_up(database: Path, target: Path, *, overwrite: bool) -> int:
    """Returns the `seq` that the copy's log ends at. `target` appears only once it is whole and on disk."""
    _check_target(target, overwrite)
    inspect(database)
    try:
        # In a folder that is the owner's alone, as SQLite makes files of its own beside the copy.
        with tempfile.TemporaryDirectory(".partial", f"{target.name}.", target.parent) as folder:
            copy = Path(folder, "copy")
            copy.touch(OWNER_ONLY_FILE)
            last_seq = _copy(database, copy)
            _sync(copy)
            _check_target(target, overwrite)
            copy.replace(target)
        _sync(target.parent)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise BackupError(f"cannot back {database} up to {target}: {cause}") from None
    return last_seq


def _check_target(target: Path, overwrite: bool) -> None:
    if os.path.isdir(target):  # noqa: PTH112 (never raises)
        raise BackupError(f"{target} is a folder; give the name of a file")
    if os.path.lexists(target) and not overwrite:
        raise BackupError(f"{target} is there already; choose another name, or replace it with --force")


def _copy(database: Path, copy: Path) -> int:
    with closing(connect_to_read(database)) as source:
        source.set_progress_handler(lambda: None, STEPS_BETWEEN_SIGNALS)
        # It copies rows, not pages, so no free space goes along, and it need not start again after each commit.
        source.execute("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(copy.absolute())])  # a name need not be UTF-8
    with closing(sqlite3.connect(copy, isolation_level=None)) as connection:
        check_pages(connection, database)
        [(last_seq,)] = connection.execute("UPDATE log SET id = '' RETURNING last_seq").fetchall()
    return int(last_seq)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
