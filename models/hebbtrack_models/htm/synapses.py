"""The Spatial Pooler's synapses, laid out so that a step touches little memory.

Permanences are kept only for the members of a pool. Whether each is connected is kept again as one bit, by input, so
that finding the overlaps reads only the rows of the inputs that are on.
"""

from typing import NamedTuple

import numpy as np

from hebbtrack_models.arrays import Integers, Singles
from hebbtrack_models.htm.sdr import ONE, WORD_BITS, Sdr, Words, count_ones, exact_kernel, pack

_BYTES = 8  # in a word, and bits in a byte
_LOWEST_OF_EACH_BYTE = np.uint64(0x0101010101010101)
_MOST_IN_A_BYTE = 255


class Synapses(NamedTuple):
    pools: Words
    """Columns x input bits: the inputs that each column can connect to."""
    permanences: Singles
    """Columns x members of a pool, in the order of their inputs."""
    connected: Words
    """Inputs x column bits."""
    threshold: np.float32
    """The least permanence that connects."""


@exact_kernel
def overlaps(synapses: Synapses, active: Sdr) -> Integers:
    """For each column, its connected synapses whose input is on. One addition counts for eight columns, a byte each."""
    words = synapses.connected.shape[1]
    totals = np.zeros(words * WORD_BITS, np.int64)
    lanes = np.zeros((_BYTES, words), np.uint64)
    counts = lanes.view(np.uint8)
    for start in range(0, len(active), _MOST_IN_A_BYTE):
        for index in active[start : start + _MOST_IN_A_BYTE]:
            for word in range(words):
                bits = synapses.connected[index, word]
                for bit in range(_BYTES):
                    lanes[bit, word] += (bits >> np.uint64(bit)) & _LOWEST_OF_EACH_BYTE
        for byte in range(words * _BYTES):
            for bit in range(_BYTES):
                totals[byte * _BYTES + bit] += counts[bit, byte]
        lanes[:] = 0
    return totals[: len(synapses.pools)]


@exact_kernel
def adapt(synapses: Synapses, columns: Sdr, active: Sdr, increment: np.float32, decrement: np.float32) -> None:
    """In each of `columns`, strengthen the synapses whose input is on and weaken the others."""
    on = pack(active, len(synapses.connected))
    changes = np.empty(synapses.permanences.shape[1], np.float32)
    for column in columns:
        changes[:] = -decrement
        first = 0
        for word, members in enumerate(synapses.pools[column]):
            hits = members & on[word]
            while hits:
                changes[first + count_ones(members & ~hits & (hits - ONE))] = increment
                hits &= hits - ONE
            first += count_ones(members)
        change(synapses, column, changes)


@exact_kernel
def change(synapses: Synapses, column: int, changes: Singles) -> None:
    """Add to each permanence of a column, within 0 to 1."""
    permanences, threshold = synapses.permanences[column], synapses.threshold
    groups = np.zeros(len(changes) // _BYTES + 1, np.uint64)
    crossed = groups.view(np.uint8)
    for member in range(len(changes)):
        before = permanences[member]
        after = min(max(before + changes[member], np.float32(0)), np.float32(1))
        permanences[member] = after
        crossed[member] = (before >= threshold) != (after >= threshold)
    _flip(synapses, column, groups)


@exact_kernel
def _flip(synapses: Synapses, column: int, groups: Words) -> None:
    """Connect or disconnect the members that `groups` marks, a byte each. Few are marked, so it skips eight at once."""
    pool, crossed = synapses.pools[column], groups.view(np.uint8)
    word, rest, passed = 0, pool[0], 0
    for group in range(len(groups)):
        if not groups[group]:
            continue
        for member in range(group * _BYTES, (group + 1) * _BYTES):
            if not crossed[member]:
                continue
            while passed + count_ones(rest) <= member:
                passed += count_ones(rest)
                word += 1
                rest = pool[word]
            while passed < member:
                rest &= rest - ONE
                passed += 1
            index = word * WORD_BITS + count_ones(~rest & (rest - ONE))
            synapses.connected[index, column // WORD_BITS] ^= ONE << np.uint64(column % WORD_BITS)
