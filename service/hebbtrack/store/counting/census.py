"""Answers: what the tallies hold, and in the same snapshot, what the tracks that are not in them yet would add."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from hebbtrack.schemas.times import format_time
from hebbtrack.store.counting import figures, news, survey, tallies, visits, walks, warmth
from hebbtrack.store.counting.figures import FOREVER_MS, HEAT, HOUR_MS, Figure
from hebbtrack.store.counting.findings import Findings
from hebbtrack.store.counting.tallies import GRID, Grid, Marks
from hebbtrack.store.counting.visits import NOT_BEGUN, SLACK_MS, Visit
from hebbtrack.store.counting.walks import LONG_MS, Leg
from hebbtrack.store.counting.warmth import MAX_STEP_MS
from hebbtrack.store.filters import Numbers
from hebbtrack.store.labels import Wanted
from hebbtrack.store.tables import tracks
from hebbtrack_workers.counting.layout import Layout, Line, Zone
from hebbtrack_workers.errors import HebbtrackError, SettingError

# How much of one camera's paths an answer will go through itself. It takes some tenths of a second.
MAX_OWED_VISITS, MAX_OWED_MS = 4000, 40_000_000
# The tallies of heat know no labels, so that of a label is read from the paths. So many take a second or two.
MAX_HEAT_VISITS, MAX_HEAT_MS = 30_000, 360_000_000

Span = tuple[int, int]
"""In milliseconds, from the first up to but not including the second."""


class UnfinishedError(HebbtrackError):
    """The answer would be incomplete until the surveyor has come further."""


class Record(NamedTuple):
    """All that happened on one line or zone in a span."""

    marks: Marks
    inside: int
    """How many were in the zone as the span began."""


def records(
    connection: sa.Connection, camera: str, drawn: Sequence[Line | Zone], span: Span, labels: Wanted = None
) -> Iterator[Record]:
    """One for each line or zone."""
    told = news.told_on(connection, camera)
    found = figures.find(connection, camera, list(map(figures.shape_of, drawn)))
    for shape, owed in zip(drawn, _owed(connection, found, span), strict=True):
        inside = sum(labels is None or told[track].label in labels for track in owed.stays)
        yield _record(connection, owed, inside, _kept(news.ahead_of(owed, shape, told), labels), span, labels)


def tracks_through(
    connection: sa.Connection, layouts: Mapping[str, Layout], lines: Collection[str], zones: Collection[str], span: Span
) -> Numbers:
    """Those that crossed one of `lines`, if any is named, and likewise entered one of `zones`."""
    found = []
    for kind, names in ((Line, lines), (Zone, zones)):
        if names:
            named = (
                (camera, drawn) for camera, layout in layouts.items() for drawn in layout.shapes if drawn.name in names
            )
            tracks_of = [
                _tracks_on(connection, camera, drawn, span) for camera, drawn in named if isinstance(drawn, kind)
            ]
            found.append(np.concatenate([np.empty(0, np.int64), *tracks_of]))
    return Numbers(found[0][np.isin(found[0], found[-1])] if len(found) > 1 else found[0])


def heat(connection: sa.Connection, camera: str, span: Span, labels: Wanted = None) -> Grid:
    """Whole hours come from the tallies, and the parts of an hour at either end from the paths."""
    hours = -(-span[0] // HOUR_MS) * HOUR_MS, span[1] // HOUR_MS * HOUR_MS
    if hours[0] >= hours[1] or labels is not None:
        return _heat_of_paths(connection, camera, span, labels)
    (owed,) = _owed(connection, figures.find(connection, camera, [HEAT]), hours)
    grid = tallies.heat_of_hours(connection, owed.figure, *hours)
    grid += owed.footprints.grid(*hours)
    for part in ((span[0], hours[0]), (hours[1], span[1])):
        if part[0] < part[1]:
            grid += _heat_of_paths(connection, camera, part)
    return grid


def earliest_ms(connection: sa.Connection, camera: str) -> int | None:
    """The start of the first hour in which anything is known to have happened."""
    first_ms = connection.scalar(sa.select(sa.func.min(tracks.c.started_ms)).where(tracks.c.camera == camera))
    times_ms = [first_ms, *(tallies.first_hour_ms(connection, one) for one in figures.of_camera(connection, camera))]
    return min((time_ms // HOUR_MS * HOUR_MS for time_ms in times_ms if time_ms is not None), default=None)


def _owed(connection: sa.Connection, drawn: Sequence[Figure], span: Span) -> list[Findings]:
    """What each figure's tallies lack in the span. A track that is partly in them is always taken, so stays add up."""
    camera, backlog_ms = drawn[0].camera, max(figure.backlog_ms for figure in drawn)
    owed = set(visits.overlapping(connection, camera, span, backlog_ms, MAX_OWED_VISITS + 1))
    under_way = visits.under_way(connection, camera)
    bookmarks = visits.bookmarks_of(connection, under_way)
    owed.update(visit for visit in under_way if visit.number in bookmarks or _overlaps(visit, span))
    waiting = [visit for visit in owed if any(visit.is_owed_to(figure) for figure in drawn)]
    if (
        len(waiting) > MAX_OWED_VISITS
        or sum(walks.leg_for(one, drawn, bookmarks).length_ms for one in waiting) > MAX_OWED_MS
    ):
        reached = f", and has come back to {format_time(backlog_ms / 1000)}" if 0 < backlog_ms < FOREVER_MS else ""
        raise UnfinishedError(
            f"the service is still going through the stored paths of camera {camera}{reached}; "
            "try again in a moment, or ask about a shorter span"
        )
    return survey.to_the_ends(connection, drawn, sorted(waiting), bookmarks, Visit.is_owed_to)


def _record(
    connection: sa.Connection, owed: Findings, staying: int, ahead: Marks, span: Span, labels: Wanted
) -> Record:
    """Who was inside is worked out backwards from who is now, so it does not depend on hours that have expired."""
    marks = _kept(tallies.joined(tallies.marks_around(connection, owed.figure, *span), owed.marks, ahead), labels)
    inside_now = staying + int(tallies.arrivals(ahead).sum())
    since = marks["time_ms"] >= span[0]
    net = int(tallies.arrivals(marks)[since].sum()) + tallies.net_beyond(connection, owed.figure, span[1], labels)
    return Record(marks.compress(since & (marks["time_ms"] < span[1])), inside_now - net)


def _kept(marks: Marks, labels: Wanted) -> Marks:
    return marks if labels is None else marks.compress(np.isin(marks["label"], labels))


def _tracks_on(connection: sa.Connection, camera: str, drawn: Line | Zone, span: Span) -> NDArray[np.int64]:
    """The numbers of the tracks that crossed the line or entered the zone. Among them are all that overlap `span`."""
    (owed,) = _owed(connection, figures.find(connection, camera, [figures.shape_of(drawn)]), span)
    reach_ms = visits.longest_ms(connection, camera) + SLACK_MS
    stored = tallies.marks_around(connection, owed.figure, span[0] - reach_ms, min(span[1] + reach_ms, FOREVER_MS))
    numbers: NDArray[np.int64] = np.concatenate([stored["track"], owed.marks["track"]])
    return numbers.compress(numbers != tallies.NOBODY)


def _heat_of_paths(connection: sa.Connection, camera: str, span: Span, labels: Wanted = None) -> Grid:
    grid = np.zeros(GRID * GRID, np.int64)
    found = {visit for visit in visits.under_way(connection, camera) if _overlaps(visit, span)}
    found = {visit for visit in found if labels is None or visit.label in labels}
    found.update(
        visits.overlapping(connection, camera, span, FOREVER_MS, MAX_HEAT_VISITS + 1 if labels else -1, labels)
    )
    legs = [Leg(visit, span[0] - MAX_STEP_MS - 1 if visit.duration_ms > LONG_MS else NOT_BEGUN) for visit in found]
    length_ms = sum(min(leg.length_ms, span[1] - span[0]) for leg in legs)
    if labels and (len(legs) > MAX_HEAT_VISITS or length_ms > MAX_HEAT_MS):
        raise SettingError(
            f"a heat map by label takes at most {MAX_HEAT_VISITS:,} tracks or {MAX_HEAT_MS // HOUR_MS} hours of paths: "
            "give after and before closer together, or leave out label"
        )
    for batch in walks.batches(legs):
        read = walks.read(connection, batch, span[1])
        grid += warmth.footprints(read, np.full(len(batch), NOT_BEGUN)).grid(*span)
    return grid


def _overlaps(visit: Visit, span: Span) -> bool:
    return visit.span_ms[0] < span[1] and visit.span_ms[1] >= span[0]
