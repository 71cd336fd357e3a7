"""Paths, packed into chunks: a few bytes a point, where a row a point would take fifty."""

import zlib
from collections.abc import Iterable

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from hebbtrack.schemas.base import FRACTION_DIGITS
from hebbtrack.schemas.times import to_ms
from hebbtrack.store.tables import path_chunks
from hebbtrack_workers.results import PATH_POINT, PathPiece

# The newest chunk is rewritten every second, so it should fit one page; fewer points would compress worse.
CHUNK_POINTS = 256
# Places for one track's chunks: five years at 25 frames a second.
MAX_CHUNKS = 2**24
BOX_SCALE = 10**FRACTION_DIGITS
# A point as a row of whole numbers.
TIME_MS, FRAME, BOX, OCCLUDED, WORLD_MM, COLUMNS = 0, 1, slice(2, 6), 6, slice(7, 9), 9
# Stands for NaN. It is further than the horizon.
NOWHERE_MM = 2**40
WORD = np.dtype("<i8")

Rows = NDArray[np.int64]

# The chunk of :track that holds :time_ms, and those after it. Built once, as building costs more than running.
_OF_TRACK = path_chunks.c.track == sa.bindparam("track")
_HOLDER = sa.select(sa.func.max(path_chunks.c.start_ms)).where(
    _OF_TRACK, path_chunks.c.start_ms <= sa.bindparam("time_ms")
)
_TAIL = _OF_TRACK & (path_chunks.c.start_ms >= sa.func.coalesce(_HOLDER.correlate(None).scalar_subquery(), 0))
_READ_TAIL = sa.select(path_chunks.c.points).where(_TAIL).order_by(path_chunks.c.start_ms)
_DELETE_TAIL = sa.delete(path_chunks).where(_TAIL).returning(path_chunks.c.place)


def first_place(track: int) -> int:
    return track * MAX_CHUNKS


def replace_tail(connection: sa.Connection, track: int, piece: PathPiece) -> int | None:
    """Apply `piece`, and return the time of the path's last point, in milliseconds, if it has any."""
    cut_ms = to_ms(piece.start)
    tail = {"track": track, "time_ms": cut_ms - 1}
    old = _unpack_all(connection.scalars(_READ_TAIL, tail))
    rows = np.concatenate([old[old[:, TIME_MS] < cut_ms], _to_rows(piece.points)])
    rows = rows[_rising(rows[:, TIME_MS])]
    place = min(connection.scalars(_DELETE_TAIL, tail), default=first_place(track))
    if not len(rows):
        return None
    chunks = np.split(rows, range(CHUNK_POINTS, len(rows), CHUNK_POINTS))
    values = [
        {"place": place + n, "track": track, "start_ms": int(chunk[0, TIME_MS]), "points": _pack(chunk)}
        for n, chunk in enumerate(chunks)
    ]
    connection.execute(sa.insert(path_chunks), values)
    return int(rows[-1, TIME_MS])


def points_after(connection: sa.Connection, track: int, after_ms: int, limit: int) -> NDArray[np.void]:
    """Of dtype `PATH_POINT`, oldest first."""
    enough = limit // CHUNK_POINTS + 2  # all chunks but the last are full, and the first may be used up
    rows = _unpack_all(connection.scalars(_READ_TAIL.limit(enough), {"track": track, "time_ms": after_ms}))
    return _to_points(rows[rows[:, TIME_MS] > after_ms][:limit])


def _rising(times_ms: Rows) -> NDArray[np.bool_]:
    """Time is a point's key, but two frames can arrive in one millisecond, and a clock can be set back."""
    return np.diff(np.maximum.accumulate(times_ms), prepend=-1) > 0


def _to_rows(points: NDArray[np.void]) -> Rows:
    world_mm = points["world"].astype(np.float64) * 1000
    world_mm = np.where(np.abs(world_mm) < NOWHERE_MM, world_mm, NOWHERE_MM)
    columns = (points["time"] * 1000, points["frame"], points["box"] * BOX_SCALE, points["occluded"], world_mm)
    return np.asarray(np.rint(np.column_stack(columns)), np.int64)


def _to_points(rows: Rows) -> NDArray[np.void]:
    points = np.empty(len(rows), PATH_POINT)
    points["time"] = rows[:, TIME_MS] / 1000
    points["frame"] = rows[:, FRAME]
    points["box"] = rows[:, BOX] / BOX_SCALE
    points["occluded"] = rows[:, OCCLUDED]
    points["world"] = np.where(rows[:, WORLD_MM] == NOWHERE_MM, np.nan, rows[:, WORLD_MM] / 1000)
    return points


def _pack(rows: Rows) -> bytes:
    """Steps between points are small. With their sign in the lowest bit, most bytes are zero, and are put in runs."""
    steps = np.diff(rows, axis=0, prepend=0)
    unsigned = ((steps << 1) ^ (steps >> 63)).astype(WORD, order="C")
    return zlib.compress(unsigned.view(np.uint8).T.tobytes())


def _unpack(chunk: bytes) -> Rows:
    planes = np.frombuffer(zlib.decompress(chunk), np.uint8).reshape(COLUMNS * WORD.itemsize, -1)
    unsigned = np.ascontiguousarray(planes.T).view(WORD)
    return np.cumsum((unsigned >> 1) ^ -(unsigned & 1), axis=0, dtype=np.int64)


def _unpack_all(chunks: Iterable[bytes]) -> Rows:
    return np.concatenate([np.empty((0, COLUMNS), np.int64), *map(_unpack, chunks)])
