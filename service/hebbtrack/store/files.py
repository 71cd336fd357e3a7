"""The files that make up one SQLite database."""

from pathlib import Path
from typing import NamedTuple

OWNER_ONLY_FILE = 0o600


class DatabaseFiles(NamedTuple):
    main: Path
    journal: Path
    """The write-ahead log: the newest commits."""
    journal_index: Path


def database_files(main: Path) -> DatabaseFiles:
    return DatabaseFiles(main, Path(f"{main}-wal"), Path(f"{main}-shm"))


def size_of(path: Path) -> int:
    """In bytes; 0 if it is not there."""
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
