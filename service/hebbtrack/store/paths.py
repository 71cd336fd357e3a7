"""Paths. A running track's newest pieces are only appended, as they came. Now and then they are folded into chunks."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from hebbtrack.schemas.times import to_ms
from hebbtrack.store.packing import TIME_MS, Rows, pack, to_points, to_rows, unpack
from hebbtrack.store.prepared import Prepared, given, listed
from hebbtrack.store.tables import path_chunks, path_pieces
from hebbtrack_workers.results import PATH_POINT, PathPiece

# A chunk should fit one page; fewer points would compress worse.
CHUNK_POINTS = 256
# Places for one track's chunks: five years at 25 frames a second.
MAX_CHUNKS = 2**24
# Half a minute's worth. Folding costs as much as appending some tens of pieces.
MAX_PIECES = 32
# A long path is read this much at a time.
STRETCH_POINTS = 16_384

# The chunk of :track that holds :time_ms, and those after it.
_OF_TRACK = path_chunks.c.track == sa.bindparam("track")
_HOLDER = sa.select(sa.func.max(path_chunks.c.start_ms)).where(
    _OF_TRACK, path_chunks.c.start_ms <= sa.bindparam("time_ms")
)
_TAIL = _OF_TRACK & (path_chunks.c.start_ms >= sa.func.coalesce(_HOLDER.correlate(None).scalar_subquery(), 0))
_READ_TAIL = Prepared(
    sa.select(path_chunks.c.points).where(_TAIL).order_by(path_chunks.c.start_ms).limit(sa.bindparam("limit"))
)
_TAKE_TAIL = Prepared(sa.delete(path_chunks).where(_TAIL).returning(*path_chunks.c["place", "points"]))
_READ_PATHS = Prepared(
    sa.select(*path_chunks.c["track", "points"])
    .where(path_chunks.c.track.in_(listed("tracks")))
    .order_by(*path_chunks.c["track", "start_ms"])
)
_ADD_CHUNK = Prepared(sa.insert(path_chunks))
_PIECE = path_pieces.c["place", "cut_ms", "points"]
_READ_PIECES = Prepared(sa.select(*_PIECE).where(path_pieces.c.track == sa.bindparam("track")))
_TAKE_PIECES = Prepared(sa.delete(path_pieces).where(path_pieces.c.track == sa.bindparam("track")).returning(*_PIECE))
_ADD_PIECE = Prepared(sa.insert(path_pieces).values(given("track", "cut_ms", "end_ms", "points")))


class _Tail(NamedTuple):
    """What some pieces come to: `rows` replace every point from `cut_ms` on."""

    cut_ms: int
    rows: Rows


class Stretch(NamedTuple):
    rows: Rows
    is_last: bool
    """No stored point follows it."""


def first_place(track: int) -> int:
    return track * MAX_CHUNKS


def append(connection: sa.Connection, pieces: Iterable[tuple[int, PathPiece]]) -> None:
    """Each with the number of its track."""
    rows = (
        {
            "track": track,
            "cut_ms": to_ms(piece.start),
            "end_ms": to_ms(piece.points["time"].item(-1)) if len(piece.points) else 0,
            "points": piece.points.tobytes(),
        }
        for track, piece in pieces
    )
    _ADD_PIECE.each(connection, rows)


def fold(connection: sa.Connection, track: int) -> int | None:
    """Pack the track's pieces. Returns the time of the last point that was written, in milliseconds, if any was."""
    tail = _sum(_TAKE_PIECES(connection, track=track).fetchall())
    if tail is None:
        return None
    old = sorted(_TAKE_TAIL(connection, track=track, time_ms=tail.cut_ms - 1))
    rows = _joined([chunk for _, chunk in old], tail)
    place = old[0][0] if old else first_place(track)
    chunks = (rows[at : at + CHUNK_POINTS] for at in range(0, len(rows), CHUNK_POINTS))
    values = (
        {"place": place + n, "track": track, "start_ms": int(chunk[0, TIME_MS]), "points": pack(chunk)}
        for n, chunk in enumerate(chunks)
    )
    _ADD_CHUNK.each(connection, values)
    return int(rows[-1, TIME_MS]) if len(rows) else None


def stretch_after(connection: sa.Connection, track: int, after_ms: int, enough: int) -> Stretch:
    """At least `enough` points, if there are so many, and not many more. Oldest first."""
    limit = math.ceil(enough / CHUNK_POINTS) + 1  # all chunks but the last are full, and the first may be used up
    chunks = [chunk for (chunk,) in _READ_TAIL(connection, track=track, time_ms=after_ms, limit=limit + 1)]
    rows, is_last = unpack(chunks[:limit])[0], len(chunks) <= limit
    tail = _sum(_READ_PIECES(connection, track=track).fetchall())
    if tail is not None and (is_last or tail.cut_ms <= rows[-1, TIME_MS]):
        rows, is_last = _replaced(rows, tail), True
    return Stretch(rows[rows[:, TIME_MS].searchsorted(after_ms, "right") :], is_last)


def stretches(connection: sa.Connection, track: int, after_ms: int) -> Iterator[Rows]:
    """All that follows `after_ms`. Only the last may be empty."""
    while True:
        rows, is_last = stretch_after(connection, track, after_ms, STRETCH_POINTS)
        yield rows
        if is_last:
            return
        after_ms = int(rows[-1, TIME_MS])


def packed_paths(connection: sa.Connection, tracks: Sequence[int]) -> tuple[Rows, Rows]:
    """The whole paths of tracks that have ended, given in rising order, and the number of points in each."""
    found = _READ_PATHS(connection, tracks=json.dumps(tracks)).fetchall()
    rows, counts = unpack([chunk for _, chunk in found])
    owners = np.searchsorted(tracks, [track for track, _ in found])
    return rows, np.bincount(owners, counts, len(tracks)).astype(np.int64)


def last_ms(connection: sa.Connection, track: int) -> int | None:
    """The time of the path's last point, if it has any. It folds the path, so only the writer may ask."""
    fold(connection, track)
    rows, _ = unpack([chunk for (chunk,) in _READ_TAIL(connection, track=track, time_ms=2**62, limit=1)])
    return int(rows[-1, TIME_MS]) if len(rows) else None


def points_after(connection: sa.Connection, track: int, after_ms: int, limit: int) -> NDArray[np.void]:
    """Of dtype `PATH_POINT`, oldest first."""
    return to_points(stretch_after(connection, track, after_ms, limit).rows[:limit])


def _sum(pieces: list[tuple[int, int, bytes]]) -> _Tail | None:
    """A point stays unless a later piece reaches back to it."""
    if not pieces:
        return None
    _, cuts_ms, points = zip(*sorted(pieces), strict=True)
    stored = np.frombuffer(b"".join(points), PATH_POINT)
    later_cuts_ms = np.minimum.accumulate([np.inf, *cuts_ms[:0:-1]])[::-1]
    limits_ms = later_cuts_ms.repeat([len(piece) // PATH_POINT.itemsize for piece in points])
    return _Tail(min(cuts_ms), to_rows(stored.compress(np.rint(stored["time"] * 1000) < limits_ms)))


def _joined(chunks: Sequence[bytes], tail: _Tail) -> Rows:
    return _replaced(unpack(chunks)[0] if chunks else tail.rows[:0], tail)


def _replaced(rows: Rows, tail: _Tail) -> Rows:
    """Time is a point's key, but two frames can arrive in one millisecond, and a clock can be set back."""
    rows = np.concatenate([rows[: rows[:, TIME_MS].searchsorted(tail.cut_ms)], tail.rows])
    rising = np.ones(len(rows), np.bool_)
    rising[1:] = rows[1:, TIME_MS] > np.maximum.accumulate(rows[:-1, TIME_MS])
    return rows if rising.all() else rows[rising]
