"""The Temporal Memory's dendrite segments, in arrays of a fixed size. A segment is named by its cell and its slot."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbtrack_models.arrays import Flags, Integers, Singles
from hebbtrack_models.htm.sdr import EPSILON, exact_kernel


class Segments(NamedTuple):
    sizes: NDArray[np.int32]
    """Cells x slots: the number of synapses. A slot with none is free."""
    made: Integers
    used: Integers
    """Cells x slots: the steps at which each was made, and last reinforced."""
    sources: NDArray[np.int32]
    """Cells x slots x synapses: the cell that each listens to."""
    permanences: Singles


def no_segments(cells: int, slots: int, synapses: int) -> Segments:
    return Segments(
        np.zeros((cells, slots), np.int32),
        np.zeros((cells, slots), np.int64),
        np.zeros((cells, slots), np.int64),
        np.zeros((cells, slots, synapses), np.int32),
        np.zeros((cells, slots, synapses), np.float32),
    )


@exact_kernel
def listen(segments: Segments, cells: Integers, active: Flags, threshold: np.float32) -> tuple[Integers, Integers]:
    """For `cells` x slots: each segment's synapses from active cells, and the connected ones among those."""
    sizes, sources, permanences = segments.sizes, segments.sources, segments.permanences
    potential = np.zeros((len(cells), sizes.shape[1]), np.int64)
    connected = np.zeros((len(cells), sizes.shape[1]), np.int64)
    for row, cell in enumerate(cells):
        for slot in range(sizes.shape[1]):
            heard = strong = 0
            for synapse in range(sizes[cell, slot]):
                on = active[sources[cell, slot, synapse]]
                heard += on
                strong += on & (permanences[cell, slot, synapse] >= threshold)
            potential[row, slot], connected[row, slot] = heard, strong
    return potential, connected


@exact_kernel
def start(segments: Segments, cell: int, step: int) -> int:
    """The slot of a new, empty segment. A full cell gives up the one that has gone longest unused."""
    slot = 0
    for other in range(segments.sizes.shape[1]):
        if segments.sizes[cell, other] == 0:
            slot = other
            break
        if segments.used[cell, other] < segments.used[cell, slot]:
            slot = other
    segments.sizes[cell, slot] = 0
    segments.made[cell, slot] = segments.used[cell, slot] = step
    return slot


@exact_kernel
def adapt(segments: Segments, cell: int, slot: int, active: Flags, if_on: float, if_off: float, fewest: int) -> None:
    """Change each permanence by whether its cell is active. Spent synapses go, and the segment if too few are left."""
    sources, permanences = segments.sources[cell, slot], segments.permanences[cell, slot]
    kept = 0
    for synapse in range(segments.sizes[cell, slot]):
        permanence = permanences[synapse] + np.float32(if_on if active[sources[synapse]] else if_off)
        if permanence >= EPSILON:
            sources[kept], permanences[kept] = sources[synapse], min(permanence, np.float32(1))
            kept += 1
    segments.sizes[cell, slot] = kept if kept >= fewest else 0


@exact_kernel
def grow(
    segments: Segments, cell: int, slot: int, winners: Integers, wanted: int, initial: float, rng: np.random.Generator
) -> None:
    """Add synapses from `winners`, taken at random, while there is room. One that is there already is renewed."""
    sources, permanences = segments.sources[cell, slot], segments.permanences[cell, slot]
    size = segments.sizes[cell, slot]
    full = min(size + wanted, len(sources))
    waiting = winners.copy()
    for left in range(len(waiting), 0, -1):
        if size >= full:
            break
        pick = int(rng.random() * left)
        source, waiting[pick] = waiting[pick], waiting[left - 1]
        synapse = 0
        while synapse < size and sources[synapse] != source:
            synapse += 1
        if synapse == size:
            sources[synapse], permanences[synapse] = source, 0
            size += 1
        permanences[synapse] = max(permanences[synapse], np.float32(initial))
    segments.sizes[cell, slot] = size
