"""What some paths add to one figure, and writing that down."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from hebbtrack.store import tables
from hebbtrack.store.counting import tallies, warmth
from hebbtrack.store.counting.figures import FOREVER_MS, HEAT, Figure
from hebbtrack.store.counting.tallies import Kind, Marks
from hebbtrack.store.counting.visits import AT_THE_START, Bookmark, Bookmarks
from hebbtrack.store.counting.walks import Walks
from hebbtrack.store.counting.warmth import NO_FOOTPRINTS, Footprints
from hebbtrack.store.prepared import Prepared, listed

_SET_BOOKMARK = Prepared(sa.insert(tables.bookmarks).prefix_with("OR REPLACE"))
_DROP_BOOKMARKS = Prepared(
    sa.delete(tables.bookmarks).where(
        tables.bookmarks.c.track.in_(listed("numbers")), tables.bookmarks.c.figure == sa.bindparam("figure")
    )
)


class Findings(NamedTuple):
    figure: Figure
    marks: Marks
    footprints: Footprints
    """Heat has only these, and a line or zone only marks."""
    finished: list[int]
    """The tracks that were followed to their ends."""
    bookmarks: dict[int, Bookmark]
    """Of the others."""
    stays: dict[int, Kind]
    """For those of the others that are in the zone, the last mark of their stay."""


def measure(figure: Figure, walks: Walks, owed: Collection[int], bookmarks: Bookmarks, *, to_the_end: bool) -> Findings:
    """Go on from the bookmarks with the tracks that are `owed`. `to_the_end` says that `walks` lack no point."""
    numbers = [visit.number for visit in walks.visits]
    taken = np.array([number in owed for number in numbers], np.bool_)
    ending = taken & np.array([to_the_end and not visit.running for visit in walks.visits], np.bool_)
    begun = [bookmarks[n].get(figure.number, AT_THE_START) if n in bookmarks else AT_THE_START for n in numbers]
    going_on = np.flatnonzero(taken & ~ending).tolist()
    finished = [numbers[path] for path in np.flatnonzero(ending).tolist()]
    reached_ms = {path: max(begun[path].through_ms, walks.last_ms(path)) for path in going_on}
    if figure.shape == HEAT:
        footprints = warmth.footprints(walks, np.where(taken, [bookmark.through_ms for bookmark in begun], FOREVER_MS))
        left = {numbers[path]: Bookmark(through_ms) for path, through_ms in reached_ms.items()}
        return Findings(figure, tallies.joined(), footprints, finished, left, {})

    from hebbtrack.store.counting import rule  # only now, so that a service with nothing drawn loads no numba

    drawn = figure.drawn()
    marks, states = rule.follow(drawn, walks, [bookmark.state for bookmark in begun], ending)
    marks = marks if taken.all() else marks[np.isin(marks["track"], list(owed))]
    left = {numbers[path]: Bookmark(through_ms, states[path].tobytes()) for path, through_ms in reached_ms.items()}
    stays = {numbers[path]: stay for path in going_on if (stay := rule.stay_of(drawn, states[path])) is not None}
    return Findings(figure, marks, NO_FOOTPRINTS, finished, left, stays)


def together(figure: Figure, parts: Sequence[Findings]) -> Findings:
    marks = tallies.joined(*(part.marks for part in parts))
    footprints = Footprints(*map(np.concatenate, zip(NO_FOOTPRINTS, *(part.footprints for part in parts), strict=True)))
    finished = [track for part in parts for track in part.finished]
    bookmarks = {track: bookmark for part in parts for track, bookmark in part.bookmarks.items()}
    stays = {track: stay for part in parts for track, stay in part.stays.items()}
    return Findings(figure, marks, footprints, finished, bookmarks, stays)


def record(connection: sa.Connection, findings: Findings) -> None:
    figure = findings.figure
    for hour_ms, grid in findings.footprints.by_hour():
        tallies.add_heat(connection, figure, hour_ms, grid)
    tallies.add_marks(connection, figure, findings.marks)
    _DROP_BOOKMARKS(connection, numbers=json.dumps(findings.finished), figure=figure.number)
    rows = ({"track": track, "figure": figure.number, **mark._asdict()} for track, mark in findings.bookmarks.items())
    _SET_BOOKMARK.each(connection, rows)
