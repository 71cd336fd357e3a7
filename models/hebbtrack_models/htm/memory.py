"""The Temporal Memory: which cells of a column fire tells what came before.

A segment matters only when its column is active or is to be punished, so only then are its synapses counted.
"""

from typing import NamedTuple

import numpy as np

from hebbtrack_models.arrays import Flags, Integers
from hebbtrack_models.htm.sdr import EPSILON, Sdr, exact_kernel
from hebbtrack_models.htm.segments import Segments, adapt, grow, listen, no_segments, start


class MemorySettings(NamedTuple):
    """The defaults are htm.core's."""

    columns: int
    cells_per_column: int
    segments_per_cell: int
    synapses_per_segment: int
    activation_threshold: int = 13
    matching_threshold: int = 10
    new_synapses: int = 20
    initial_permanence: float = 0.21
    connected_permanence: float = 0.5
    increment: float = 0.1
    decrement: float = 0.1
    punishment: float = 0.0


class _Past(NamedTuple):
    active: Flags
    winners: Sdr


class _Heard(NamedTuple):
    """What the segments of some columns hear from the last step."""

    cells: Sdr
    potential: Integers
    """Cells x slots: the synapses from cells that were active."""
    firing: Flags
    """Cells x slots: whether enough of those are connected."""


@exact_kernel
def _burst_lessons(
    segments: Segments, settings: MemorySettings, past: _Past, heard: _Heard, bursting: Integers, lessons: Flags
) -> Integers:
    """Pick a winner in each bursting column. Mark the segment that matched in `lessons`, or else return its row."""
    cells, potential, sizes, made = heard.cells, heard.potential, segments.sizes, segments.made
    won = np.zeros(len(sizes), np.bool_)
    for cell in past.winners:
        won[cell] = True
    unmatched, count = np.empty(len(bursting), np.int64), 0
    for column in bursting:
        best, best_row, best_slot = settings.matching_threshold - 1, -1, -1
        least, least_row = sizes.shape[1] + 1, -1
        for row in range(column * settings.cells_per_column, (column + 1) * settings.cells_per_column):
            cell, load = cells[row], 0
            for slot in range(sizes.shape[1]):
                load += sizes[cell, slot] > 0
                older = row == best_row and made[cell, slot] < made[cell, best_slot]
                if potential[row, slot] > best or (potential[row, slot] == best and older):
                    best, best_row, best_slot = potential[row, slot], row, slot
            if won[cell]:
                load = -1  # a cell that has just won goes before the least used
            if load < least:
                least, least_row = load, row
        if best_row >= 0:
            lessons[best_row, best_slot] = True
        else:
            unmatched[count] = least_row
            count += 1
    return unmatched[:count]


@exact_kernel
def _learn(
    segments: Segments,
    settings: MemorySettings,
    past: _Past,
    heard: _Heard,
    lessons: Flags,
    unmatched: Sdr,
    step: int,
    rng: np.random.Generator,
) -> None:
    """Reinforce the segments of `lessons`, start one on each `unmatched` cell, and grow them all."""
    fewest = settings.matching_threshold
    for cell in unmatched:
        slot = start(segments, cell, step)
        grow(segments, cell, slot, past.winners, settings.new_synapses, settings.initial_permanence, rng)
    for row, cell in enumerate(heard.cells):
        for slot in range(lessons.shape[1]):
            if lessons[row, slot]:
                adapt(segments, cell, slot, past.active, settings.increment, -settings.decrement, fewest)
                wanted = settings.new_synapses - heard.potential[row, slot]
                grow(segments, cell, slot, past.winners, wanted, settings.initial_permanence, rng)
                segments.used[cell, slot] = step


class TemporalMemory:
    def __init__(self, settings: MemorySettings, seed: int) -> None:
        self._settings = settings
        self._cells = np.arange(settings.columns * settings.cells_per_column).reshape(settings.columns, -1)
        self._rng = np.random.default_rng(seed)
        self._steps = 0
        self.segments = no_segments(self._cells.size, settings.segments_per_cell, settings.synapses_per_segment)
        self.anomaly = np.float32(0)
        """The share of the last step's columns that were not predicted."""
        self.reset()

    @property
    def winners(self) -> Sdr:
        """The active cells that the next step's segments may grow synapses from."""
        return self._past.winners

    def reset(self) -> None:
        """Start a new sequence."""
        self._past = _Past(np.zeros(self._cells.size, np.bool_), np.empty(0, np.int64))

    def compute(self, columns: Sdr, learn: bool) -> Sdr:
        """The active cells: the predicted ones of each column, or all of a column that has none."""
        settings, past, heard = self._settings, self._past, self._listen(columns)
        firing = _any_in_row(heard.firing).reshape(-1, settings.cells_per_column)
        bursting, lessons = ~_any_in_row(firing), heard.firing.copy()
        unmatched = _burst_lessons(self.segments, settings, past, heard, np.flatnonzero(bursting), lessons)
        if learn and len(past.winners):
            self._steps += 1
            _learn(self.segments, settings, past, heard, lessons, heard.cells[unmatched], self._steps, self._rng)
            if settings.punishment > 0:
                self._punish(np.setdiff1d(np.arange(settings.columns), columns))
        active, winning = heard.cells[(firing | bursting[:, None]).ravel()], _any_in_row(lessons)
        winning[unmatched] = True
        self._past = _Past(np.zeros_like(past.active), heard.cells[winning])
        self._past.active[active] = True
        self.anomaly = np.float32(np.count_nonzero(bursting) / max(len(columns), 1))
        return active

    def predicted(self) -> Sdr:
        """The cells that expect to be active at the next step."""
        return np.flatnonzero(_any_in_row(self._listen(np.arange(self._settings.columns)).firing))

    def _listen(self, columns: Sdr) -> _Heard:
        cells, settings = self._cells[columns].ravel(), self._settings
        if len(self._past.winners):
            threshold = np.float32(settings.connected_permanence) - EPSILON
            potential, connected = listen(self.segments, cells, self._past.active, threshold)
        else:
            potential = connected = np.zeros((len(cells), settings.segments_per_cell), np.int64)
        return _Heard(cells, potential, connected >= settings.activation_threshold)

    def _punish(self, quiet: Sdr) -> None:
        """Weaken the segments that expected a column which did not come."""
        heard, fewest = self._listen(quiet), self._settings.matching_threshold
        for row, slot in np.argwhere(heard.potential >= fewest):
            adapt(self.segments, heard.cells[row], slot, self._past.active, -self._settings.punishment, 0.0, fewest)


@exact_kernel
def _any_in_row(flags: Flags) -> Flags:
    """`flags.any(axis=1)`, which numpy is slow at for short rows."""
    result = np.zeros(len(flags), np.bool_)
    for row in range(len(flags)):
        for column in range(flags.shape[1]):
            result[row] |= flags[row, column]
    return result
