"""Many paths at once, ready to be measured."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from hebbtrack.store import paths
from hebbtrack.store.counting.figures import FOREVER_MS, Figure
from hebbtrack.store.counting.visits import AT_THE_START, NOT_BEGUN, Bookmarks, Visit
from hebbtrack.store.packing import TIME_MS, Rows, to_points

# A track that lasts longer is gone through a stretch at a time, with a bookmark.
LONG_MS = 300_000
# Some 25,000 points at 25 frames a second. Their arrays stay in the processor's cache.
BATCH_MS, BATCH_VISITS = 1_000_000, 250


class Leg(NamedTuple):
    """The part of a visit's path that is to be read: all after `after_ms`."""

    visit: Visit
    after_ms: int = NOT_BEGUN

    @property
    def length_ms(self) -> int:
        return max(self.visit.started_ms + self.visit.duration_ms - max(self.after_ms, self.visit.started_ms), 0)


class Walks:
    """The points of `visits[n]` are `rows[starts[n] : starts[n + 1]]`."""

    def __init__(self, visits: Sequence[Visit], rows: Rows, counts: Sequence[int] | Rows) -> None:
        self.visits = visits
        self.rows = rows
        self.counts = np.asarray(counts, np.int64)
        self.starts = np.concatenate([[0], np.cumsum(self.counts)])

    def last_ms(self, path: int) -> int:
        return int(self.rows[self.starts[path + 1] - 1, TIME_MS]) if self.counts[path] else NOT_BEGUN

    @cached_property
    def points(self) -> NDArray[np.void]:
        return to_points(self.rows)


def leg_for(visit: Visit, figures: Sequence[Figure], bookmarks: Bookmarks) -> Leg:
    """What the figure that is furthest behind still needs."""
    if visit.number not in bookmarks:
        return Leg(visit)
    return Leg(visit, min(bookmarks[visit.number].get(figure.number, AT_THE_START).through_ms for figure in figures))


def batches(legs: Sequence[Leg]) -> Iterator[list[Leg]]:
    batch: list[Leg] = []
    length_ms = 0
    for leg in legs:
        batch.append(leg)
        length_ms += leg.length_ms
        if length_ms >= BATCH_MS or len(batch) >= BATCH_VISITS:
            yield batch
            batch, length_ms = [], 0
    if batch:
        yield batch


def read(connection: sa.Connection, legs: Sequence[Leg], before_ms: int = FOREVER_MS) -> Walks:
    """Not in the order of `legs`. Points from `before_ms` on may be left out."""
    whole = sorted(leg.visit for leg in legs if not leg.visit.running and leg.after_ms == NOT_BEGUN)
    parts = [leg for leg in legs if leg.visit.running or leg.after_ms != NOT_BEGUN]
    rows, counts = paths.packed_paths(connection, [visit.number for visit in whole])
    if not parts:
        return Walks(whole, rows, counts)
    more = [np.concatenate(list(_stretches(connection, leg, before_ms))) for leg in parts]
    return Walks([*whole, *(leg.visit for leg in parts)], np.concatenate([rows, *more]), [*counts, *map(len, more)])


def _stretches(connection: sa.Connection, leg: Leg, before_ms: int) -> Iterator[Rows]:
    for rows in paths.stretches(connection, leg.visit.number, leg.after_ms):
        yield rows
        if len(rows) and rows[-1, TIME_MS] >= before_ms:
            return
