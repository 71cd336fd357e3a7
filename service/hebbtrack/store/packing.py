"""Points as rows of whole numbers, packed into chunks: a few bytes a point, where a table would take fifty."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hebbtrack.schemas.base import FRACTION_DIGITS
from hebbtrack_workers.results import PATH_POINT

BOX_SCALE = 10**FRACTION_DIGITS
TIME_MS, FRAME, BOX, OCCLUDED, WORLD_MM, COLUMNS = 0, 1, slice(2, 6), 6, slice(7, 9), 9
# Stands for NaN. It is further than the horizon.
NOWHERE_MM = 2**40
WORD = np.dtype("<i8")
# A chunk begins with the bytes that one of its steps takes, and then its first row.
FIRST_ROW = slice(1, 1 + COLUMNS * WORD.itemsize)

Rows = NDArray[np.int64]


def to_rows(points: NDArray[np.void]) -> Rows:
    rows = np.empty((len(points), COLUMNS))
    rows[:, TIME_MS] = points["time"] * 1000
    rows[:, FRAME] = points["frame"]
    rows[:, BOX] = points["box"] * BOX_SCALE
    rows[:, OCCLUDED] = points["occluded"]
    world_mm = points["world"].astype(np.float64) * 1000
    rows[:, WORLD_MM] = np.where(np.abs(world_mm) < NOWHERE_MM, world_mm, NOWHERE_MM)
    return np.asarray(np.rint(rows), np.int64)


def to_points(rows: Rows) -> NDArray[np.void]:
    points = np.empty(len(rows), PATH_POINT)
    points["time"] = rows[:, TIME_MS] / 1000
    points["frame"] = rows[:, FRAME]
    points["box"] = rows[:, BOX] / BOX_SCALE
    points["occluded"] = rows[:, OCCLUDED]
    points["world"] = to_metres(rows[:, WORLD_MM])
    return points


def to_metres(world_mm: Rows) -> NDArray[np.float64]:
    return np.where(world_mm == NOWHERE_MM, np.nan, world_mm / 1000)


def pack(rows: Rows) -> bytes:
    """Steps between points are small. With their sign in the lowest bit, their high bytes are zero: the planes of bytes
    that are all zero are left out, and the others compress well.
    """
    steps = np.zeros((COLUMNS, len(rows)), WORD)
    np.subtract(rows[1:].T, rows[:-1].T, out=steps[:, 1:])
    unsigned = ((steps << 1) ^ (steps >> 63)).astype(WORD, copy=False)
    depth = max(-(-int(unsigned.max()).bit_length() // 8), 1)
    planes = unsigned.view(np.uint8).reshape(-1, WORD.itemsize).T[:depth]
    # The default memory level clears tables that are far larger than a chunk, which takes longer than compressing it.
    compressor = zlib.compressobj(level=4, wbits=13, memLevel=5)
    return compressor.compress(bytes([depth]) + rows[0].astype(WORD).tobytes() + planes.tobytes()) + compressor.flush()


def unpack(chunks: Sequence[bytes]) -> tuple[Rows, Rows]:
    """The rows of all the chunks, and how many each has. Many at once take far less than each alone."""
    raws = [zlib.decompress(chunk) for chunk in chunks]
    planes = [np.frombuffer(raw, np.uint8, offset=FIRST_ROW.stop).reshape(raw[0], COLUMNS, -1) for raw in raws]
    counts = np.array([plane.shape[2] for plane in planes], np.int64)
    starts = np.cumsum(counts) - counts
    stacked = np.zeros((max(map(len, planes), default=1), COLUMNS, counts.sum()), np.uint8)
    for start, plane in zip(starts.tolist(), planes, strict=True):
        stacked[: len(plane), :, start : start + plane.shape[2]] = plane
    unsigned = stacked[-1].astype(np.int32 if len(stacked) < 4 else np.int64)
    for plane in stacked[-2::-1]:
        unsigned <<= 8
        unsigned |= plane
    columns = ((unsigned >> 1) ^ -(unsigned & 1)).astype(np.int64)
    if raws:  # the step into each chunk is made from the last row of the one before
        firsts = np.frombuffer(b"".join([raw[FIRST_ROW] for raw in raws]), WORD).reshape(-1, COLUMNS).T
        lasts = firsts + np.add.reduceat(columns, starts, axis=1)
        columns[:, starts] = firsts
        columns[:, starts[1:]] -= lasts[:, :-1]
    return np.cumsum(columns, axis=1, out=columns).T, counts
