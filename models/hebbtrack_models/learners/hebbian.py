"""The default classifier: Zeng and Chen's three layers, as a bank of layer 2 neurons for each target.

Every bank has one layer 3 neuron, its label's, which fires as strongly as the bank's winner. Linked weights are shared,
so a bank's top-down weights point at that label alone. When a label is imposed, equation 4 lifts its bank by alpha over
all others, and the winner is sought there. When none is, the banks are rivals.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbtrack_models.arrays import Bytes, Integers, Real, Singles, kernel, upto
from hebbtrack_models.learners import colour_layer, inplace
from hebbtrack_models.learners.colour_layer import FEATURES, STRIPES
from hebbtrack_models.learners.interface import NO_OPINION

BANK_NEURONS = 32  # for the sides of a person, against several grounds and in several lights
ALPHA = 0.3  # the paper's weight of top-down supervision
FAMILIAR = 0.93  # a patch that excites no neuron this much is a new view, and worth a neuron of its own
WEIGHT_UNITS = 2**16 - 1  # weights lie between 0 and 1, and two bytes each let a camera remember hundreds of people
INPUTS = STRIPES * FEATURES


class Banks(NamedTuple):
    weights: NDArray[np.uint16]
    """Banks x neurons x inputs."""
    energies: Singles
    """Banks x stripes x neurons: the sum of the squared weights."""
    ages: Singles
    """Banks x neurons. Those in use come first."""


def blank_banks(count: int) -> Banks:
    weights = np.empty((count, BANK_NEURONS, INPUTS), np.uint16)  # a neuron of age 0 takes its first input whole
    return Banks(weights, np.zeros((count, STRIPES, BANK_NEURONS), np.float32), np.zeros(weights.shape[:2], np.float32))


@kernel
def store(banks: Banks, row: int, neuron: int, weights: Singles) -> None:
    stored = banks.weights[row, neuron]
    for i in range(len(weights)):
        stored[i] = np.int32(min(weights[i], np.float32(1)) * np.float32(WEIGHT_UNITS) + np.float32(0.5))
    for stripe in range(STRIPES):
        banks.energies[row, stripe, neuron] = _energy(stored, stripe)


@kernel
def _load(weights: NDArray[np.uint16]) -> Singles:
    return weights.astype(np.float32) * np.float32(1 / WEIGHT_UNITS)


@kernel
def _energy(values: Real, stripe: int) -> Real:
    total = np.float32(0)
    for i in upto(stripe * FEATURES, (stripe + 1) * FEATURES):
        total += np.float32(values[i]) * np.float32(values[i])
    return total


@kernel
def _heed(codes: Singles) -> tuple[Singles, Singles]:
    """Each stripe's energy, and the codes with their stripes weighted by that."""
    heed, heeded = np.empty((len(codes), STRIPES), np.float32), np.empty_like(codes)
    for n in range(len(codes)):
        for stripe in range(STRIPES):
            heed[n, stripe] = weight = _energy(codes[n], stripe)
            for i in upto(stripe * FEATURES, (stripe + 1) * FEATURES):
                heeded[n, i] = weight * codes[n, i]
    return heed, heeded


@kernel
def _winner(banks: Banks, row: int, heed: Singles, heeded: Singles, n: int) -> tuple[int, Real]:
    """The neuron with the highest bottom-up cosine of equation 4, where each stripe counts by its energy in code `n`.

    So a stripe that is hidden now says nothing against a neuron that has seen it.
    """
    f = np.float32
    weights, energies, ages = banks
    energy, winner, best = f(0), 0, f(0)
    for stripe in range(STRIPES):
        energy += heed[n, stripe] * heed[n, stripe]
    for neuron in range(np.count_nonzero(ages[row])):
        product, length = f(0), f(0)
        for i in upto(0, heeded.shape[1]):
            product += f(weights[row, neuron, i]) * heeded[n, i]
        for stripe in range(STRIPES):
            length += heed[n, stripe] * energies[row, stripe, neuron]
        squared = f(product * product / (length * energy + f(1e-20)))
        if squared > best:
            winner, best = neuron, squared
    return winner, min(np.sqrt(best), f(1))


@kernel
def vacate(bank: Singles, ages: Singles, worth: float) -> tuple[int, int]:
    """Join the two neurons whose difference matters least, if that is less than `worth`: the kept, and the freed or -1.

    A difference matters the more, the more patches both have learned: sqrt(harmonic mean of ages) (1 - cosine).
    """
    kept = freed = -1
    for one in range(1, len(bank)):
        for other, cosine in enumerate(inplace.cosines(bank[:one], bank[one])):
            loss = (1 - cosine) * np.sqrt(2 / (1 / ages[one] + 1 / ages[other]))
            if loss < worth:
                worth, kept, freed = loss, other, one
    if freed >= 0:
        ages[kept] += ages[freed]
        bank[kept] += ages[freed] / ages[kept] * (bank[freed] - bank[kept])
        ages[freed] = 0
    return kept, freed


@kernel
def teach(banks: Banks, codes: Singles, rows: Integers) -> None:
    """Algorithm 2 in each code's own bank, where a new view goes to a free neuron and not to the winner."""
    heed, heeded = _heed(codes)
    for n, row in enumerate(rows):
        if not heed[n].any():
            continue  # all of it is masked out, and a neuron of zeros could never be joined to another
        winner, cosine = _winner(banks, row, heed, heeded, n)
        free = _free_neuron(banks, row, 1 - cosine) if cosine < FAMILIAR else -1
        if free >= 0:
            winner, cosine = free, np.float32(1)
        weights = _load(banks.weights[row, winner : winner + 1])
        fired = np.full(1, (1 - ALPHA) * cosine + ALPHA, np.float32)
        inplace.update(weights, banks.ages[row, winner : winner + 1], codes[n], fired, np.ones_like(fired))
        store(banks, row, winner, weights[0])


@kernel
def _free_neuron(banks: Banks, row: int, worth: float) -> int:
    used = int(np.count_nonzero(banks.ages[row]))
    if used < BANK_NEURONS:
        return used
    bank = _load(banks.weights[row])
    kept, freed = vacate(bank, banks.ages[row], worth)
    if freed >= 0:
        store(banks, row, kept, bank[kept])
    return freed


@kernel
def recognise(banks: Banks, codes: Singles, rows: Integers) -> Singles:
    """Layer 3. The rivals do not scale each other, so every bank can say "not mine". Row -1 is an unknown label."""
    heed, heeded = _heed(codes)
    result = np.full((len(codes), len(rows)), NO_OPINION, np.float32)
    for column, row in enumerate(rows):
        for n in range(len(codes) if row >= 0 else 0):
            result[n, column] = _winner(banks, row, heed, heeded, n)[1]
    return result


class Hebbian:
    def __init__(self, table: colour_layer.ColourTable) -> None:
        self._table = table
        self._rows: dict[int, int] = {}
        self._free: list[int] = []
        self._banks = blank_banks(0)

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return colour_layer.encode(patches, masks, self._table)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        rows = np.array([self._row(label) for label in labels], np.int64)
        teach(self._banks, codes, rows)

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        rows = np.array([self._rows.get(label, -1) for label in labels], np.int64)
        return recognise(self._banks, codes, rows)

    def forget(self, label: int) -> None:
        if label in self._rows:
            row = self._rows.pop(label)
            self._banks.ages[row] = self._banks.weights[row] = 0
            self._free.append(row)

    def _row(self, label: int) -> int:
        if label not in self._rows:
            if not self._free:
                self._grow()
            self._rows[label] = self._free.pop()
        return self._rows[label]

    def _grow(self) -> None:
        """Weights that have not been written to take no memory, so there is no need to be sparing."""
        old, count = self._banks, len(self._banks.ages)
        self._banks = blank_banks(max(4 * count, 16))
        self._banks.weights[:count], self._banks.energies[:count], self._banks.ages[:count] = old
        self._free += reversed(range(count, len(self._banks.ages)))
