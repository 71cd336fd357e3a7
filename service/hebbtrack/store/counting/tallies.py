"""A figure's stored hours. Those of a line or zone hold its marks, in the order of time; those of heat, a grid."""

import json
import zlib
from collections.abc import Iterable, Iterator
from enum import IntEnum

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from hebbtrack.store import removal
from hebbtrack.store.counting.figures import FOREVER_MS, HOUR_MS, Figure
from hebbtrack.store.labels import Wanted
from hebbtrack.store.prepared import Prepared
from hebbtrack.store.tables import tallies

# A cell is about as wide as a person's stance.
GRID = 128
CELL = np.dtype("<i4")  # milliseconds: an hour of 590 people on one spot
NOBODY = 0
"""The track of a mark that an erased person left."""
# On each side. They span the few pages over which SQLite shuffles a small one.
NEARBY_TALLIES = 32

MARK = np.dtype(
    [("time_ms", "<i8"), ("track", "<i8"), ("dwell_ms", "<i8"), ("speed", "<f4"), ("kind", "<i2"), ("label", "<u2")]
)
"""Something that a track did on a line or zone. `speed` is NaN where it is unknown. `label` is the track's latest."""

Marks = NDArray[np.void]
Grid = NDArray[np.int64]
"""The milliseconds for which feet were in each cell, row after row."""

_READ = Prepared(
    sa.select(*tallies.c["place", "data"])
    .where(tallies.c.place.between(sa.bindparam("first"), sa.bindparam("last")))
    .order_by(tallies.c.place)
)
_WRITE = Prepared(sa.insert(tallies).prefix_with("OR REPLACE"))
_DELETE = Prepared(sa.delete(tallies).where(tallies.c.place == sa.bindparam("place")))


class Kind(IntEnum):
    IN = 0
    OUT = 1
    ENTERED = 2
    LOITERING = 3
    EXITED = 4


def joined(*marks: Marks) -> Marks:
    return np.frombuffer(b"".join([some.tobytes() for some in marks]), MARK)


def arrivals(marks: Marks) -> NDArray[np.int8]:
    """1 for an entry, -1 for an exit, and 0 for any other mark."""
    steps: NDArray[np.int8] = np.subtract(marks["kind"] == Kind.ENTERED, marks["kind"] == Kind.EXITED, dtype=np.int8)
    return steps


def marks_around(connection: sa.Connection, figure: Figure, after_ms: int, before_ms: int) -> Marks:
    """Of every hour that the span touches."""
    return np.frombuffer(b"".join([data for _, data in _hours(connection, figure, after_ms, before_ms)]), MARK)


def net_beyond(connection: sa.Connection, figure: Figure, before_ms: int, labels: Wanted) -> int:
    """Entries less exits, in the hours that follow those of `marks_around`."""
    later = tallies.c.place.between(figure.place(before_ms - 1) + 1, figure.place(FOREVER_MS))
    nets = sa.func.json_each(tallies.c.nets).table_valued("key", "value", joins_implicitly=True)
    kept = sa.true() if labels is None else nets.c.key.in_(map(str, labels))
    return connection.scalar(sa.select(sa.func.sum(nets.c.value)).select_from(tallies, nets).where(later, kept)) or 0


def first_hour_ms(connection: sa.Connection, figure: Figure) -> int | None:
    first = next(_hours(connection, figure, 0, FOREVER_MS), None)
    return first and (first[0] - figure.place(0)) * HOUR_MS


def add_marks(connection: sa.Connection, figure: Figure, marks: Marks) -> None:
    hours = marks["time_ms"] // HOUR_MS
    for hour in np.unique(hours).tolist():
        stored = marks_around(connection, figure, hour * HOUR_MS, (hour + 1) * HOUR_MS)
        _write_marks(connection, figure.place(hour * HOUR_MS), joined(stored, marks[hours == hour]))


def disown(connection: sa.Connection, figure: Figure, track: int, span_ms: tuple[int, int], *, keep: bool) -> set[int]:
    """Take the marks of `track` away, or with `keep`, make them nobody's. Returns the places that were rewritten."""
    places = set()
    for place, marks, own in _hours_of(connection, figure, track, span_ms):
        marks["track"][own] = NOBODY
        _write_marks(connection, place, marks if keep else marks[~own])
        places.add(place)
    return places


def relabel(connection: sa.Connection, figure: Figure, track: int, span_ms: tuple[int, int], label: int) -> None:
    for place, marks, own in _hours_of(connection, figure, track, span_ms):
        marks["label"][own] = label
        _write_marks(connection, place, marks)


def scrub(connection: sa.Connection, places: Iterable[int]) -> None:
    """Leave no copy of what those tallies held before. One rewriting serves several that lie close together."""
    served = -1
    for place in sorted(places):
        if place > served:
            removal.rewrite_around(connection, tallies.c.place, place + NEARBY_TALLIES // 2, 2 * NEARBY_TALLIES)
            served = place + NEARBY_TALLIES


def heat_of_hours(connection: sa.Connection, figure: Figure, after_ms: int, before_ms: int) -> Grid:
    grid = np.zeros(GRID * GRID, np.int64)
    for _, data in _hours(connection, figure, after_ms, before_ms):
        grid += np.frombuffer(zlib.decompress(data), CELL)
    return grid


def add_heat(connection: sa.Connection, figure: Figure, hour_ms: int, grid: Grid) -> None:
    """`grid` is negative to take heat away. That of an hour which has expired is gone already."""
    total = (heat_of_hours(connection, figure, hour_ms, hour_ms + HOUR_MS) + grid).clip(0, np.iinfo(CELL).max)
    data = zlib.compress(total.astype(CELL).tobytes(), 1) if total.any() else b""
    _write(connection, figure.place(hour_ms), {}, data)


def _hours(connection: sa.Connection, figure: Figure, after_ms: int, before_ms: int) -> Iterator[tuple[int, bytes]]:
    return _READ(connection, first=figure.place(after_ms), last=figure.place(before_ms - 1))


def _hours_of(
    connection: sa.Connection, figure: Figure, track: int, span_ms: tuple[int, int]
) -> Iterator[tuple[int, Marks, NDArray[np.bool_]]]:
    """The place of each hour in which `track` has marks, a copy of all its marks, and which of them are the track's."""
    for place, data in list(_hours(connection, figure, *span_ms)):
        marks = np.frombuffer(data, MARK).copy()
        if (own := marks["track"] == track).any():
            yield place, marks, own


def _write_marks(connection: sa.Connection, place: int, marks: Marks) -> None:
    in_order = marks[np.argsort(marks["time_ms"], kind="stable")]
    nets = np.bincount(marks["label"], arrivals(marks))
    _write(connection, place, {label: int(nets[label]) for label in np.flatnonzero(nets).tolist()}, in_order.tobytes())


def _write(connection: sa.Connection, place: int, nets: dict[int, int], data: bytes) -> None:
    if data:
        _WRITE(connection, place=place, nets=json.dumps(nets), data=data)
    else:
        _DELETE(connection, place=place)
