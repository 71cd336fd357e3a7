"""What some paths add to one figure, and writing that down."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from hebbtrack.store import tables
from hebbtrack.store.counting import tallies, warmth
from hebbtrack.store.counting.figures import FOREVER_MS, HEAT, Figure
from hebbtrack.store.counting.tallies import Marks
from hebbtrack.store.counting.visits import Bookmark, Bookmarks
from hebbtrack.store.counting.walks import Walks
from hebbtrack.store.counting.warmth import NO_FOOTPRINTS, Footprints
from hebbtrack.store.packing import TIME_MS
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
    inside: int = 0
    """How many of the others are in the zone."""


def measure(figure: Figure, walks: Walks, owed: Collection[int], bookmarks: Bookmarks, *, to_the_end: bool) -> Findings:
    """Go on from the bookmarks with the tracks that are `owed`. `to_the_end` says that `walks` lack no point."""
    numbers = [visit.number for visit in walks.visits]
    counts = np.array([number in owed for number in numbers], np.bool_)
    ending = counts & np.array([to_the_end and not visit.running for visit in walks.visits], np.bool_)
    begun = [bookmarks[n].get(figure.number, Bookmark()) if n in bookmarks else Bookmark() for n in numbers]
    going_on = np.flatnonzero(counts & ~ending).tolist()
    marks, footprints = tallies.joined(), NO_FOOTPRINTS
    if figure.shape == HEAT:
        footprints = warmth.footprints(walks, np.where(counts, [bookmark.through_ms for bookmark in begun], FOREVER_MS))
        states, inside = dict.fromkeys(going_on, b""), 0
    else:
        from hebbtrack.store.counting import rule  # only now, so that a service with nothing drawn loads no numba

        marks, memory = rule.follow(figure.drawn(), walks, [bookmark.state for bookmark in begun], ending)
        marks = marks if counts.all() else marks[np.isin(marks["track"], list(owed))]
        states, inside = (
            {path: memory[path].tobytes() for path in going_on},
            rule.inside(figure.drawn(), memory[going_on]),
        )
    left = {
        numbers[path]: Bookmark(
            max(begun[path].through_ms, int(walks.rows[walks.starts[path + 1] - 1, TIME_MS])), state
        )
        for path, state in states.items()
        if walks.counts[path]
    }
    return Findings(figure, marks, footprints, [numbers[path] for path in np.flatnonzero(ending)], left, inside)


def together(figure: Figure, parts: Sequence[Findings]) -> Findings:
    marks = tallies.joined(*(part.marks for part in parts))
    footprints = Footprints(*map(np.concatenate, zip(NO_FOOTPRINTS, *(part.footprints for part in parts), strict=True)))
    finished = [track for part in parts for track in part.finished]
    bookmarks = {track: bookmark for part in parts for track, bookmark in part.bookmarks.items()}
    return Findings(figure, marks, footprints, finished, bookmarks, sum(part.inside for part in parts))


def record(connection: sa.Connection, findings: Findings) -> None:
    figure = findings.figure
    for hour_ms, grid in findings.footprints.by_hour():
        tallies.add_heat(connection, figure, hour_ms, grid)
    tallies.add_marks(connection, figure, findings.marks)
    _DROP_BOOKMARKS(connection, numbers=json.dumps(findings.finished), figure=figure.number)
    rows = ({"track": track, "figure": figure.number, **mark._asdict()} for track, mark in findings.bookmarks.items())
    _SET_BOOKMARK.each(connection, rows)
