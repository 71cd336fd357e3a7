"""Which tracks are not in a figure's tallies yet: those in `uncounted`, and those in the figure's backlog."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.store.counting.figures import FOREVER_MS, Figure
from hebbtrack.store.labels import Wanted
from hebbtrack.store.prepared import Prepared, listed
from hebbtrack.store.tables import bookmarks, is_open, tracks, uncounted

# A revision may carry a path beyond its track's times, but not this far.
SLACK_MS = 60_000
NOT_BEGUN = -1


class Visit(NamedTuple):
    number: int
    camera: str
    started_ms: int
    duration_ms: int
    running: bool
    version: int | None
    """None unless it is in `uncounted`."""
    label: int

    @property
    def span_ms(self) -> tuple[int, int]:
        """It holds every point of the path."""
        ended_ms = FOREVER_MS if self.running else self.started_ms + self.duration_ms + SLACK_MS
        return self.started_ms - SLACK_MS, ended_ms

    def is_owed_to(self, figure: Figure) -> bool:
        return self.version is not None or self.started_ms < figure.backlog_ms


class Bookmark(NamedTuple):
    through_ms: int = NOT_BEGUN
    state: bytes = b""


AT_THE_START = Bookmark()
Bookmarks = dict[int, dict[int, Bookmark]]
"""By the numbers of the track and then of the figure."""

_FIELDS = (*tracks.c["number", "camera", "started_ms", "duration_ms"], is_open, uncounted.c.version, tracks.c.label)
_VISITS = sa.select(*_FIELDS).select_from(tracks.outerjoin(uncounted, uncounted.c.track == tracks.c.number))
_OF_CAMERA = tracks.c.camera == sa.bindparam("camera")
_NUMBERED = Prepared(_VISITS.where(tracks.c.number.in_(listed("numbers"))))
# The sum keeps SQLite from going through all the camera's tracks by their index.
_QUEUED = Prepared(
    _VISITS.where(
        tracks.c.number.in_(sa.select(uncounted.c.track).correlate(None).union(sa.select(bookmarks.c.track))),
        tracks.c.camera + "" == sa.bindparam("camera"),
    )
)
_QUEUES = sa.select(tracks.c.camera).where(tracks.c.number.in_(sa.select(uncounted.c.track)))
_LONGEST = Prepared(sa.select(sa.func.max(tracks.c.duration_ms)).where(_OF_CAMERA))
_STARTED = Prepared(
    _VISITS.where(
        _OF_CAMERA,
        tracks.c.started_ms.between(sa.bindparam("first_ms"), sa.bindparam("last_ms")),
        tracks.c.started_ms + tracks.c.duration_ms >= sa.bindparam("until_ms"),
        sa.bindparam("labels").is_(None) | (tracks.c.label + 0).in_(listed("labels")),
    )
    .order_by(tracks.c.started_ms.desc())
    .limit(sa.bindparam("limit"))
)
_BOOKMARKS = Prepared(sa.select(bookmarks).where(bookmarks.c.track.in_(listed("numbers"))))


def numbered(connection: sa.Connection, numbers: Iterable[int]) -> list[Visit]:
    return list(map(Visit._make, _NUMBERED(connection, numbers=json.dumps(list(numbers)))))


def under_way(connection: sa.Connection, camera: str) -> list[Visit]:
    """Those that are in `uncounted` or have a bookmark. They are few, unless the surveyor is behind."""
    return list(map(Visit._make, _QUEUED(connection, camera=camera)))


def cameras_under_way(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(_QUEUES))


def longest_ms(connection: sa.Connection, camera: str) -> int:
    return int(_LONGEST.value(connection, camera=camera) or 0)


def started(connection: sa.Connection, camera: str, first_ms: int, last_ms: int, limit: int = -1) -> list[Visit]:
    """Newest first."""
    rows = _STARTED(connection, camera=camera, first_ms=first_ms, last_ms=last_ms, until_ms=0, limit=limit, labels=None)
    return list(map(Visit._make, rows))


def overlapping(
    connection: sa.Connection,
    camera: str,
    span_ms: tuple[int, int],
    started_before_ms: int,
    limit: int = -1,
    labels: Wanted = None,
) -> list[Visit]:
    """Those whose paths may lie in the span. An open track, whose duration lags, may be missed."""
    until_ms, last_ms = span_ms[0] - SLACK_MS, min(span_ms[1] + SLACK_MS, started_before_ms - 1)
    first_ms = until_ms - longest_ms(connection, camera)
    rest = {"until_ms": until_ms, "limit": limit, "labels": None if labels is None else json.dumps(labels)}
    rows = _STARTED(connection, camera=camera, first_ms=first_ms, last_ms=last_ms, **rest)
    return list(map(Visit._make, rows))


def bookmarks_of(connection: sa.Connection, visits: Collection[Visit]) -> Bookmarks:
    found: Bookmarks = defaultdict(dict)
    for track, figure, *bookmark in _BOOKMARKS(connection, numbers=json.dumps([visit.number for visit in visits])):
        found[track][figure] = Bookmark(*bookmark)
    return dict(found)
