"""`hebbian-paper`: Zeng and Chen's network as they print it, on the grey window and with one layer 2 for all targets.

Linked weights are shared: `links` (labels x neurons) is layer 3's bottom-up weights and layer 2's top-down ones.
A layer 2 neuron belongs to the label that it has the strongest link to. The paper does not say how neurons start, nor
how they change hands: here a label that is short of neurons starts one more with each patch that it is taught.
"""

from collections.abc import Sequence

import numpy as np

from hebbtrack_models.arrays import Bytes, Flags, Integers, Singles, kernel
from hebbtrack_models.learners import grey_layer, inplace
from hebbtrack_models.learners.interface import no_opinions

COLUMNS = 15
NEURONS = COLUMNS**2
ALPHA = 0.3
LEARNING_TOP_K = 1
NEIGHBOUR_SHARE = 1.0  # Algorithm 2, line 5: the neighbours are winners too
DECIDING_TOP_K = 2  # the paper's is lost with its figure; this is the best of 1 to 8 on footage outside its experiments
LEAST_SHARE = 0.25  # of an equal share; a neuron that is taken loses what it knew, so taking more costs accuracy
FIRST_LINK = 1e-3  # any will do: alone in its column, it gives a top-down cosine of 1
FREE = -1


@kernel
def teach(weights: Singles, ages: Singles, links: Singles, link_ages: Singles, code: Singles, row: int) -> None:
    """Algorithm 1, lines 8 to 21, for layers 2 and 3, with the label of that row of `links` imposed."""
    top_down = links[row] / np.sqrt((links * links).sum(axis=0) + np.float32(1e-30))
    responses = inplace.learn(weights, ages, code, top_down, ALPHA, LEARNING_TOP_K, COLUMNS, NEIGHBOUR_SHARE)
    imposed = np.ones(1, np.float32)
    inplace.update(links[row : row + 1], link_ages[row : row + 1], responses, imposed, imposed)


@kernel
def recognise(weights: Singles, links: Singles, code: Singles) -> Singles:
    """Layer 3's response for each row of `links`.

    It is scaled so that the strongest equals layer 2's best response. That changes no ranking, and lets the network
    say "none of them".
    """
    similar = inplace.pre_responses(weights, code, np.zeros(len(weights), np.float32), 0.0)
    responses = np.zeros(len(weights), np.float32)
    for winner in inplace.winners(similar, DECIDING_TOP_K):
        responses[winner] = similar[winner]
    labels = inplace.cosines(links, responses)
    return np.asarray(labels / np.float32(labels.max() + 1e-12) * similar.max())


def _recruit(offered: Flags, own: Flags) -> int:
    """Of the neurons on offer, the nearest to the label's own; for its first, the farthest from everybody else's."""
    rows, columns = np.divmod(np.arange(NEURONS), COLUMNS)
    anchors = own if own.any() else ~offered
    steps = np.abs(rows[offered, None] - rows[anchors]) + np.abs(columns[offered, None] - columns[anchors])
    best = steps.sum(axis=1).argmin() if own.any() else steps.min(axis=1, initial=NEURONS).argmax()
    return int(np.flatnonzero(offered)[best])


class HebbianPaper:
    def __init__(self, features: Singles) -> None:
        self._features = features
        self._labels: list[int] = []
        self._weights = np.zeros((NEURONS, grey_layer.POSITIONS * grey_layer.FEATURES), np.float32)
        self._ages = np.zeros(NEURONS, np.float32)
        self._links = np.zeros((0, NEURONS), np.float32)
        self._link_ages = np.zeros(0, np.float32)

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return grey_layer.encode(patches, self._features)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        for code, label in zip(codes, labels, strict=True):
            row = self._row(label)
            self._claim_share(row, code)
            teach(self._weights, self._ages, self._links, self._link_ages, code, row)

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        result = no_opinions(codes, labels)
        rows = {column: self._labels.index(label) for column, label in enumerate(labels) if label in self._labels}
        if rows:
            for scores, code in zip(result, codes, strict=True):
                scores[list(rows)] = recognise(self._weights, self._links, code)[list(rows.values())]
        return result

    def forget(self, label: int) -> None:
        """Its neurons are wiped and freed, but for any that another label relies on most."""
        if label in self._labels:
            row = self._labels.index(label)
            leaving = self._owners() == row
            del self._labels[row]
            self._links, self._link_ages = np.delete(self._links, row, axis=0), np.delete(self._link_ages, row)
            leaving[self._links.argmax(axis=1)] = False
            self._wipe(np.flatnonzero(leaving | (self._owners() == FREE)))

    def class_map(self) -> list[int | None]:
        """The label of each layer 2 neuron, row by row; None for a free one."""
        return [None if row == FREE else self._labels[row] for row in self._owners()]

    def _owners(self) -> Integers:
        unlinked = np.zeros((1, NEURONS), np.float32)
        return np.asarray(np.concatenate([unlinked, self._links]).argmax(axis=0) + FREE)

    def _row(self, label: int) -> int:
        if label not in self._labels:
            self._labels.append(label)
            self._links, self._link_ages = np.pad(self._links, ((0, 1), (0, 0))), np.pad(self._link_ages, (0, 1))
        return self._labels.index(label)

    def _claim_share(self, row: int, code: Singles) -> None:
        """Start one more neuron as `code`, if the label is short: a free one, or else one of the richest label's."""
        owners = self._owners()
        due = NEURONS / len(self._labels) * (1 if FREE in owners else LEAST_SHARE)
        if np.count_nonzero(owners == row) < due:
            giver = FREE if FREE in owners else np.bincount(owners).argmax()
            neuron = _recruit(owners == giver, owners == row)
            self._wipe(np.array([neuron]))
            self._weights[neuron], self._links[row, neuron] = code, FIRST_LINK

    def _wipe(self, neurons: Integers) -> None:
        self._weights[neurons] = self._ages[neurons] = self._links[:, neurons] = 0
