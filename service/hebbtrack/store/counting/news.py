"""What the log has told of running tracks, and their paths do not show yet.

Events come from live boxes, a second or so before the piece of path that holds them. Without this, a client that asks
for a count on hearing an event would get the one from before it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from hebbtrack.schemas.times import parse_time, to_ms
from hebbtrack.store import standing
from hebbtrack.store.counting.findings import Findings
from hebbtrack.store.counting.tallies import MARK, Kind, Marks
from hebbtrack.store.prepared import Prepared
from hebbtrack.store.standing import Logged
from hebbtrack.store.tables import is_open, tracks
from hebbtrack_workers.counting.layout import Line, Zone
from hebbtrack_workers.results import Direction, EventType

# An event is dated when the border was passed, which is a while before that is sure. Of older ones the path decides.
RECENT_MS = 5000
# The counter retracts an event unless the path has one of its kind this near in time.
SAME_MS = 1000
# Of one track: far more than it has in those seconds, and far fewer than one that stays for days has in all.
NEWEST_EVENTS = 64

_KINDS = {
    Direction.IN: Kind.IN,
    Direction.OUT: Kind.OUT,
    EventType.ZONE_ENTERED: Kind.ENTERED,
    EventType.ZONE_LOITERING: Kind.LOITERING,
    EventType.ZONE_EXITED: Kind.EXITED,
}
# Whoever is in a zone as it is drawn is told to enter it then, though their path has been in it for longer.
_FOLLOWS = {Kind.ENTERED: [Kind.EXITED], Kind.LOITERING: [Kind.ENTERED], Kind.EXITED: [Kind.ENTERED, Kind.LOITERING]}
# The sum keeps SQLite on the index of open tracks.
_RUNNING = Prepared(
    sa.select(*tracks.c["number", "id", "label"]).where(is_open, tracks.c.camera + "" == sa.bindparam("camera"))
)

_Mark = tuple[int, int, int, float, Kind, int]


class Running(NamedTuple):
    label: int
    events: Sequence[Logged]
    """Those that stand."""


Told = Mapping[int, Running]
"""By the number of the track."""


def told_on(connection: sa.Connection, camera: str) -> Told:
    running = _RUNNING(connection, camera=camera).fetchall()
    return {
        number: Running(label, standing.of_track(connection, track_id, newest=NEWEST_EVENTS))
        for number, track_id, label in running
    }


def ahead_of(findings: Findings, drawn: Line | Zone, told: Told) -> Marks:
    field, since_seq = "line" if isinstance(drawn, Line) else "zone", findings.figure.since_seq
    marks: list[_Mark] = []
    for track in told.keys() & findings.bookmarks.keys():
        label, all_events = told[track]
        # Before the figure's time, the name may have been another shape's.
        if events := [event for event in all_events if event.get(field) == drawn.name and event["seq"] > since_seq]:
            marks += _not_shown(findings, track, label, events)
    return np.array(marks, MARK)


def _not_shown(findings: Findings, track: int, label: int, events: Sequence[Logged]) -> Iterator[_Mark]:
    shown, stay = findings.marks[findings.marks["track"] == track], findings.stays.get(track, Kind.EXITED)
    after_ms = shown["time_ms"].max(initial=findings.bookmarks[track].through_ms - RECENT_MS)
    for event in events:
        time_ms, kind = to_ms(parse_time(event["time"])), _KINDS[event.get("direction") or event["type"]]
        is_shown = ((shown["kind"] == kind) & (abs(shown["time_ms"] - time_ms) <= SAME_MS)).any()
        if time_ms >= after_ms and not is_shown and stay in _FOLLOWS.get(kind, [stay]):
            stay = kind
            yield time_ms, track, to_ms(event.get("dwell_s", 0)), event.get("speed", math.nan), kind, label
