"""Records as a host would deliver them, for filling a store with known contents."""

from collections.abc import Iterable

import numpy as np

from hebbtrack.store.database import Database
from hebbtrack.store.transaction import Transaction
from hebbtrack_workers.hosting.messages import Delivery, Record
from hebbtrack_workers.results import PATH_POINT, Box, EndReason, Event, EventType, PathPiece, Summary, TrackState

NOON = 1_777_636_800.0
"""2026-05-01T12:00:00Z"""
BOX = Box(0.25, 0.5, 0.05, 0.2)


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


def walk(track: str, frames: range, start: float = NOON, world: tuple[float, float] = (np.nan, np.nan)) -> PathPiece:
    """At ten frames a second."""
    points = np.array([(start + frame / 10, frame, BOX, False, world) for frame in frames], PATH_POINT)
    return PathPiece(track, start + frames.start / 10, points)


def store(database: Database, records: Iterable[Record], epoch: int = 1, first_n: int = 1) -> None:
    with database.transaction() as connection:
        transaction = Transaction(connection)
        transaction.deliver(Delivery(epoch, first_n, tuple(records)))
        transaction.finish()
