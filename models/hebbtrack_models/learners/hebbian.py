"""The default classifier: Zeng and Chen's three layers, as a bank of layer 2 neurons for each target.

Every bank has one layer 3 neuron, its label's. Linked weights are shared, so a bank's top-down weights point at that
label alone. When a label is imposed, equation 4 lifts its bank by alpha over all others, and the winners are sought
there. When none is, the banks are rivals.
"""

from collections.abc import Sequence

import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Singles, kernel
from hebbtrack_models.learners import colour_layer, inplace
from hebbtrack_models.learners.interface import NO_OPINION

BANK_COLUMNS = 4
BANK_NEURONS = BANK_COLUMNS**2  # enough for the sides of a person under a few kinds of light
ALPHA = 0.3  # the paper's weight of top-down supervision
LEARNING_TOP_K = 1
NEIGHBOUR_SHARE = 0.1  # on so small a sheet, neighbours that learn at full rate all end up alike
DECIDING_TOP_K = 2  # so that one neuron that caught a stranger does not speak alone


@kernel
def teach(banks: Singles, ages: Singles, votes: Singles, vote_ages: Singles, codes: Singles, rows: Integers) -> None:
    """Algorithm 1, lines 8 to 21, for layers 2 and 3: learn each code with the label of its bank imposed."""
    imposed = np.ones(BANK_NEURONS, np.float32)
    for n, row in enumerate(rows):
        responses = inplace.learn(
            banks[row], ages[row], codes[n], imposed, ALPHA, LEARNING_TOP_K, BANK_COLUMNS, NEIGHBOUR_SHARE
        )
        inplace.update(votes[row], vote_ages[row], responses, imposed[:1], imposed[:1])


@kernel
def recognise(banks: Singles, votes: Singles, codes: Singles, rows: Integers) -> Singles:
    """Layer 3's response: the mean response of a bank's winners, weighted by their links to the label.

    It is not scaled by the length of layer 2's response, so that a bank can say "not mine". Row -1 is an unknown label.
    """
    result = np.full((len(codes), len(rows)), NO_OPINION, np.float32)
    for column, row in enumerate(rows):
        if row < 0:
            continue
        for n in range(len(codes)):
            responses = inplace.cosines(banks[row], codes[n])
            total = weight = 0.0
            for winner in inplace.winners(responses, DECIDING_TOP_K):
                total += votes[row, 0, winner] * responses[winner]
                weight += votes[row, 0, winner]
            result[n, column] = total / (weight + 1e-12)
    return result


class Hebbian:
    def __init__(self, table: colour_layer.ColourTable) -> None:
        self._table = table
        self._rows: dict[int, int] = {}
        self._free: list[int] = []
        self._banks = np.zeros((0, BANK_NEURONS, colour_layer.STRIPES * colour_layer.FEATURES), np.float32)
        self._ages = np.zeros((0, BANK_NEURONS), np.float32)
        self._votes = np.zeros((0, 1, BANK_NEURONS), np.float32)
        self._vote_ages = np.zeros((0, 1), np.float32)

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return colour_layer.encode(patches, masks, *self._table)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        rows = np.array([self._row(label) for label in labels], np.int64)
        teach(self._banks, self._ages, self._votes, self._vote_ages, codes, rows)

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        rows = np.array([self._rows.get(label, -1) for label in labels], np.int64)
        return recognise(self._banks, self._votes, codes, rows)

    def forget(self, label: int) -> None:
        if label in self._rows:
            row = self._rows.pop(label)
            for layer in self._layers():
                layer[row] = 0
            self._free.append(row)

    def _layers(self) -> tuple[Singles, Singles, Singles, Singles]:
        return self._banks, self._ages, self._votes, self._vote_ages

    def _row(self, label: int) -> int:
        if label not in self._rows:
            if not self._free:
                self._grow()
            self._rows[label] = self._free.pop()
        return self._rows[label]

    def _grow(self) -> None:
        count = len(self._banks)
        added = max(count // 2, 8)
        self._banks, self._ages, self._votes, self._vote_ages = (
            np.concatenate([layer, np.zeros((added, *layer.shape[1:]), np.float32)]) for layer in self._layers()
        )
        self._free += range(count, count + added)
