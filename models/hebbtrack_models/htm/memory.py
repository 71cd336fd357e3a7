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
    step: int
    active: Flags
    winners: Sdr


@exact_kernel
def _listen(segments: Segments, settings: MemorySettings, first: int, end: int, on: Flags) -> tuple[Integers, Flags]:
    """Each segment's synapses from the cells that are on, and whether it is active."""
    potential, connected = listen(segments, first, end, on, np.float32(settings.connected_permanence) - EPSILON)
    return potential, connected >= settings.activation_threshold


@exact_kernel
def _burst_winner(
    segments: Segments, settings: MemorySettings, past: _Past, first: int, potential: Integers
) -> tuple[int, int]:
    """The cell that will stand for a surprise, and its best matching segment's slot, or -1."""
    best, end = potential.max(), first + len(potential)
    if best >= settings.matching_threshold:
        row = int(np.argmax(potential)) // potential.shape[1]
        return first + row, int(np.argmin(np.where(potential[row] == best, segments.made[first + row], past.step)))
    for cell in past.winners:
        if first <= cell < end:
            return cell, -1
    return first + int(np.argmin((segments.sizes[first:end] > 0).sum(axis=1))), -1


@exact_kernel
def _activate(
    segments: Segments, settings: MemorySettings, past: _Past, columns: Sdr
) -> tuple[Flags, Sdr, Integers, int]:
    """The active cells, the winners, the segments that earned a lesson, and the number of columns that burst.

    A lesson is a row of cell, slot (-1 for a new segment) and the number of synapses that it has from active cells.
    """
    active, winning = np.zeros_like(past.active), np.zeros_like(past.active)
    lessons = np.empty((len(columns) * settings.cells_per_column * settings.segments_per_cell, 3), np.int64)
    count = bursts = 0
    for first in columns * settings.cells_per_column:
        end = first + settings.cells_per_column
        potential, firing = _listen(segments, settings, first, end, past.active)
        if firing.any():
            for row, slot in np.argwhere(firing):
                active[first + row] = winning[first + row] = True
                lessons[count] = first + row, slot, potential[row, slot]
                count += 1
        else:
            cell, slot = _burst_winner(segments, settings, past, first, potential)
            active[first:end] = winning[cell] = True
            lessons[count] = cell, slot, potential[cell - first, slot] if slot >= 0 else 0
            count += 1
            bursts += 1
    return active, np.flatnonzero(winning), lessons[:count], bursts


@exact_kernel
def _learn(
    segments: Segments, settings: MemorySettings, past: _Past, lessons: Integers, rng: np.random.Generator
) -> None:
    for cell, slot, heard in lessons:
        if slot < 0:
            slot = start(segments, cell, past.step)
        adapt(segments, cell, slot, past.active, settings.increment, -settings.decrement, settings.matching_threshold)
        grow(segments, cell, slot, past.winners, settings.new_synapses - heard, settings.initial_permanence, rng)
        segments.used[cell, slot] = past.step


@exact_kernel
def _punish(segments: Segments, settings: MemorySettings, past: _Past, columns: Sdr) -> None:
    """Weaken the segments that expected a column which did not come."""
    potential, _ = _listen(segments, settings, 0, len(past.active), past.active)
    for cell, slot in np.argwhere(potential >= settings.matching_threshold):
        if cell // settings.cells_per_column not in columns:
            adapt(segments, cell, slot, past.active, -settings.punishment, 0.0, settings.matching_threshold)


class TemporalMemory:
    def __init__(self, settings: MemorySettings, seed: int) -> None:
        self._settings = settings
        self._cells = settings.columns * settings.cells_per_column
        self._rng = np.random.default_rng(seed)
        self._steps = 0
        self.segments = no_segments(self._cells, settings.segments_per_cell, settings.synapses_per_segment)
        self.anomaly = np.float32(0)
        """The share of the last step's columns that were not predicted."""
        self.reset()

    def reset(self) -> None:
        """Start a new sequence."""
        self._active = np.zeros(self._cells, np.bool_)
        self.winners: Sdr = np.empty(0, np.int64)

    def compute(self, columns: Sdr, learn: bool) -> Sdr:
        """The active cells: the predicted ones of each column, or all of a column that has none."""
        self._steps += 1
        past = _Past(self._steps, self._active, self.winners)
        self._active, self.winners, lessons, bursts = _activate(self.segments, self._settings, past, columns)
        self.anomaly = np.float32(bursts / max(len(columns), 1))
        if learn and len(past.winners):
            _learn(self.segments, self._settings, past, lessons, self._rng)
            if self._settings.punishment > 0:
                _punish(self.segments, self._settings, past, columns)
        return np.flatnonzero(self._active)

    def predicted(self) -> Sdr:
        """The cells that expect to be active at the next step."""
        _, firing = _listen(self.segments, self._settings, 0, self._cells, self._active)
        return np.flatnonzero(firing.any(axis=1))
