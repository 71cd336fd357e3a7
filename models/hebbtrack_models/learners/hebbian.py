"""The default classifier: Zeng and Chen's three layers, as a bank of layer 2 neurons for each target.

Every bank has one layer 3 neuron, its label's, which fires as strongly as the bank's winner. Linked weights are shared,
so a bank's top-down weights point at that label alone. When a label is imposed, equation 4 lifts its bank by alpha over
all others, and the winner is sought there. When none is, the banks are rivals.
"""

from collections.abc import Sequence

import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Singles, kernel
from hebbtrack_models.learners import colour_layer, inplace
from hebbtrack_models.learners.colour_layer import FEATURES, STRIPES
from hebbtrack_models.learners.interface import NO_OPINION

BANK_NEURONS = 32  # for the sides of a person, against several grounds and in several lights
ALPHA = 0.3  # the paper's weight of top-down supervision
FAMILIAR = 0.93  # a patch that excites no neuron this much is a new view, and worth a neuron of its own


@kernel
def respond(bank: Singles, codes: Singles) -> Singles:
    """Equation 4's bottom-up cosine (codes x neurons), with each stripe weighted by its energy in the code.

    So a stripe that is hidden now says nothing against a neuron that has seen it.
    """
    f = np.float32
    neurons, fields = bank.reshape(len(bank), STRIPES, FEATURES), codes.reshape(len(codes), STRIPES, FEATURES)
    lengths, heed = _energies(neurons), _energies(fields)
    result = np.empty((len(codes), len(bank)), f)
    heeded = np.empty(STRIPES * FEATURES, f)
    for n in range(len(codes)):
        for stripe in range(STRIPES):
            for feature in range(FEATURES):
                heeded[stripe * FEATURES + feature] = heed[n, stripe] * fields[n, stripe, feature]
        for neuron in range(len(bank)):
            product = length = energy = f(0)
            for i in range(len(heeded)):
                product += bank[neuron, i] * heeded[i]
            for stripe in range(STRIPES):
                length += heed[n, stripe] * lengths[neuron, stripe]
                energy += heed[n, stripe] * heed[n, stripe]
            result[n, neuron] = min(product / np.sqrt(length * energy + f(1e-20)), f(1))
    return result


@kernel
def _energies(rows: Singles) -> Singles:
    result = np.empty(rows.shape[:2], np.float32)
    for row in range(len(rows)):
        for stripe in range(STRIPES):
            total = np.float32(0)
            for feature in range(FEATURES):
                total += rows[row, stripe, feature] * rows[row, stripe, feature]
            result[row, stripe] = total
    return result


@kernel
def vacate(bank: Singles, ages: Singles, worth: float) -> int:
    """Free a neuron by joining the two whose difference matters least, if that is less than `worth`; else -1.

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
    return freed


@kernel
def teach(banks: Singles, ages: Singles, codes: Singles, rows: Integers) -> None:
    """Algorithm 2 in each code's own bank, where a new view goes to a free neuron and not to the winner."""
    for n, row in enumerate(rows):
        if not codes[n].any():
            continue  # all of it is masked out, and a neuron of zeros could never be joined to another
        bank, used = banks[row], int(np.count_nonzero(ages[row]))
        winner, cosine = 0, 0.0
        for neuron, response in enumerate(respond(bank[:used], codes[n : n + 1])[0]):
            if response > cosine:
                winner, cosine = neuron, response
        if cosine < FAMILIAR:
            free = used if used < len(bank) else vacate(bank, ages[row], 1 - cosine)
            if free >= 0:
                winner, cosine = free, 1.0
        fired = np.full(1, (1 - ALPHA) * cosine + ALPHA, np.float32)
        inplace.update(bank[winner : winner + 1], ages[row, winner : winner + 1], codes[n], fired, np.ones_like(fired))


@kernel
def recognise(banks: Singles, ages: Singles, codes: Singles, rows: Integers) -> Singles:
    """Layer 3. The rivals do not scale each other, so every bank can say "not mine". Row -1 is an unknown label."""
    result = np.full((len(codes), len(rows)), NO_OPINION, np.float32)
    for column, row in enumerate(rows):
        if row >= 0:
            responses = respond(banks[row, : np.count_nonzero(ages[row])], codes)
            for n in range(len(codes)):
                result[n, column] = responses[n].max() if responses.size else 0
    return result


class Hebbian:
    def __init__(self, table: colour_layer.ColourTable) -> None:
        self._table = table
        self._rows: dict[int, int] = {}
        self._free: list[int] = []
        self._banks = np.zeros((0, BANK_NEURONS, STRIPES * FEATURES), np.float32)
        self._ages = np.zeros((0, BANK_NEURONS), np.float32)

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return colour_layer.encode(patches, masks, *self._table)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        rows = np.array([self._row(label) for label in labels], np.int64)
        teach(self._banks, self._ages, codes, rows)

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        rows = np.array([self._rows.get(label, -1) for label in labels], np.int64)
        return recognise(self._banks, self._ages, codes, rows)

    def forget(self, label: int) -> None:
        if label in self._rows:
            row = self._rows.pop(label)
            self._banks[row], self._ages[row] = 0, 0
            self._free.append(row)

    def _row(self, label: int) -> int:
        if label not in self._rows:
            if not self._free:
                self._grow()
            self._rows[label] = self._free.pop()
        return self._rows[label]

    def _grow(self) -> None:
        count = len(self._banks)
        added = max(count // 4, 8)
        self._banks = np.pad(self._banks, ((0, added), (0, 0), (0, 0)))
        self._ages = np.pad(self._ages, ((0, added), (0, 0)))
        self._free += range(count, count + added)
