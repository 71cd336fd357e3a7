"""Records as a host would deliver them, for filling a store with known contents."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from hebbtrack.store import log
from hebbtrack.store.database import Database
from hebbtrack.store.files import database_files
from hebbtrack.store.transaction import Transaction
from hebbtrack_workers.hosting.messages import Delivery, Record
from hebbtrack_workers.results import PATH_POINT, Box, EndReason, Event, EventType, PathPiece, Summary, TrackState

NOON = 1_777_636_800.0
"""2026-05-01T12:00:00Z"""
BOX = Box(0.25, 0.5, 0.05, 0.2)

Result = TypeVar("Result")


def started(track: str, time: float = NOON, camera: str = "hall") -> Event:
    return Event(EventType.TRACK_STARTED, time, camera, track, f"who-{track}", BOX, time, TrackState.MOVING)


def ended(start: Event, duration_s: float) -> Event:
    time = start.time + duration_s
    summary = Summary(start.time, time, duration_s)
    ids = (start.camera, start.track, start.identity)
    return Event(EventType.TRACK_ENDED, time, *ids, state=TrackState.ENDED, reason=EndReason.LEFT, summary=summary)


def matched(start: Event, identity: str, previous: str | None = None) -> Event:
    ids = (start.camera, start.track, identity)
    return Event(EventType.IDENTITY_MATCHED, start.time + 1, *ids, previous=previous or start.identity, score=0.9)


def merged(absorbed: str, into: str) -> Event:
    return Event(EventType.TRACK_MERGED, NOON, "hall", absorbed, state=TrackState.ENDED, into=into)


def walk(track: str, frames: range, start: float = NOON, world: tuple[float, float] = (np.nan, np.nan)) -> PathPiece:
    """At ten frames a second."""
    points = np.array([(start + frame / 10, frame, BOX, False, world) for frame in frames], PATH_POINT)
    return PathPiece(track, start + frames.start / 10, points)


def commit(database: Database, change: Callable[[Transaction], Result]) -> Result:
    with database.transaction() as connection:
        transaction = Transaction(connection)
        result = change(transaction)
        transaction.finish()
    return result


def store(database: Database, records: Iterable[Record], epoch: int = 1, first_n: int = 1) -> None:
    commit(database, lambda transaction: transaction.deliver(Delivery(epoch, first_n, tuple(records))))


def logged(database: Database) -> list[dict[str, Any]]:
    with database.transaction() as connection:
        entries = log.entries_after(connection, 0, log.Selection(), log.last_seq(connection))
    return [json.loads(entry.json) for entry in entries]


def bytes_on_disk(database: Path) -> bytes:
    """With those of its journal."""
    return b"".join(path.read_bytes() for path in database_files(database) if path.exists())
