"""Heat: for how long feet were on each spot."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hebbtrack.store.counting.figures import HOUR_MS
from hebbtrack.store.counting.tallies import GRID, Grid
from hebbtrack.store.counting.walks import Walks
from hebbtrack.store.packing import BOX, BOX_SCALE, TIME_MS, Rows

# After a longer pause between two points, nobody knows where the target was meanwhile.
MAX_STEP_MS = 10_000


class Footprints(NamedTuple):
    """Each point stands for the time since the one before it."""

    times_ms: Rows
    cells: Rows
    weights_ms: Rows

    def grid(self, after_ms: int, before_ms: int) -> Grid:
        within = (self.times_ms >= after_ms) & (self.times_ms < before_ms)
        return np.bincount(self.cells[within], self.weights_ms[within], GRID * GRID).astype(np.int64)

    def by_hour(self) -> Iterator[tuple[int, Grid]]:
        hours = self.times_ms // HOUR_MS
        for hour in np.unique(hours[np.diff(hours, prepend=-1) != 0]).tolist():
            yield hour * HOUR_MS, self.grid(hour * HOUR_MS, (hour + 1) * HOUR_MS)


NO_FOOTPRINTS = Footprints(*np.empty((3, 0), np.int64))


def footprints(walks: Walks, through_ms: Rows) -> Footprints:
    """Of the points of each path that follow its `through_ms`, which is the time of a point or long before any."""
    times_ms, (x, y, width, height) = walks.rows[:, TIME_MS], walks.rows[:, BOX].T
    before_ms = np.roll(times_ms, 1)
    before_ms[walks.starts[:-1][walks.counts > 0]] = 0
    steps_ms = times_ms - np.maximum(before_ms, through_ms.repeat(walks.counts))
    column = ((2 * x + width) * GRID // (2 * BOX_SCALE)).clip(0, GRID - 1)
    row = ((y + height) * GRID // BOX_SCALE).clip(0, GRID - 1)
    counted = (steps_ms > 0) & (steps_ms <= MAX_STEP_MS)
    return Footprints(times_ms[counted], (row * GRID + column)[counted], steps_ms[counted])
