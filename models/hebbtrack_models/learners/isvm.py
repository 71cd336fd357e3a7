"""`isvm`: incremental and decremental linear support vector machines, one for each pair of labels.

As with Cauwenberghs and Poggio, the optimality conditions are restored on all remembered windows after each one that
comes or goes, so the machines are those that batch training would give. They get there by a bordered inverse; this
gets there by steps on pairs of coefficients, which repeated windows cannot make singular, and whose work can be capped.

Each label has a slot. `alphas[k, i]` is window i's multiplier in the machine of its own label against slot k's, and
`biases[a, k]` is the bias of the machine in which slot a is the positive class.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Integers, Singles, kernel
from hebbtrack_models.learners import grey, margin
from hebbtrack_models.learners.interface import no_opinions
from hebbtrack_models.learners.window_store import CAPACITY, WindowStore

WORK = 2_000_000  # for one window, over all its machines: a few milliseconds
STEEPNESS = 3.0  # of the logistic curve, so that a window on its margin scores 0.95
NOBODY = -1
_TO_DISTANCE = np.float32(grey.PIXELS / grey.WHITE**2)


class Machines(NamedTuple):
    slots: Integers
    """Of each row of the store; `NOBODY` for a free row."""
    alphas: Doubles
    biases: Doubles


@kernel
def outputs(machines: Machines, slot: int, distances: Singles) -> Doubles:
    """f(x) of the slot's machine against each other slot, given x's distance to each row. Infinite if there is none."""
    result, met = machines.biases[slot].copy(), np.zeros(len(machines.biases), np.bool_)
    for row, owner in enumerate(machines.slots):
        if owner == slot:
            for rival in range(len(result)):
                result[rival] -= machines.alphas[rival, row] * distances[row] / 2
        elif owner != NOBODY:
            result[owner] += machines.alphas[slot, row] * distances[row] / 2
            met[owner] = True
    return np.where(met, result, np.inf)


@kernel
def resettle(machines: Machines, distances: Singles, slot: int, rivals: Integers) -> None:
    """Bring the slot's machines against `rivals` back to their optimum."""
    own = np.flatnonzero(machines.slots == slot)
    for rival in rivals:
        other = np.flatnonzero(machines.slots == rival)
        members = np.concatenate((own, other))
        signs = np.where(np.arange(len(members)) < len(own), 1.0, -1.0)
        coefficients = np.concatenate((machines.alphas[rival][own], -machines.alphas[slot][other]))
        bias = margin.settle(distances, members, signs, coefficients, machines.biases[slot, rival], WORK // len(rivals))
        machines.alphas[rival][own], machines.alphas[slot][other] = coefficients[: len(own)], -coefficients[len(own) :]
        machines.biases[slot, rival], machines.biases[rival, slot] = bias, -bias


class Isvm:
    def __init__(self) -> None:
        self._store = WindowStore()
        self._slots: dict[int, int] = {}
        self._distances = np.zeros((CAPACITY, CAPACITY), np.float32)
        self._machines = Machines(np.full(CAPACITY, NOBODY), np.zeros((0, CAPACITY)), np.zeros((0, 0)))

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return grey.windows(patches)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        for code, label in zip(codes, labels, strict=True):
            row = self._store.add(code, label, self._unlearn)
            slot = self._slot(label)
            self._machines.slots[row] = slot
            used = self._used_rows()
            self._distances[row] = distances = self._distances_to(code, used)
            self._distances[used, row] = distances[used]
            inside_margin = outputs(self._machines, slot, distances) < 1
            resettle(self._machines, self._distances, slot, np.flatnonzero(inside_margin))

    def margins(self, code: Singles, label: int) -> dict[int, float]:
        """The output of a known label's machine against each other label: 1 or more on its own side of the margin."""
        found = outputs(self._machines, self._slots[label], self._distances_to(code, self._used_rows()))
        return {rival: float(found[slot]) for rival, slot in self._slots.items() if rival != label}

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        """A label scores by its closest contest.

        A boundary says nothing of strangers, nor of a label that has no rival. So all of a code's scores are scaled
        by its likeness to the nearest window, which changes no ranking.
        """
        result = no_opinions(codes, labels)
        slots = {column: self._slots[label] for column, label in enumerate(labels) if label in self._slots}
        if slots:
            used = self._used_rows()
            for scores, code in zip(result, codes, strict=True):
                distances = self._distances_to(code, used)
                closest = np.array([outputs(self._machines, slot, distances).min() for slot in slots.values()])
                familiarity = grey.likeness(np.sqrt(distances[used].min() / _TO_DISTANCE))
                scores[list(slots)] = familiarity * np.exp(-np.logaddexp(0, -STEEPNESS * closest))
        return result

    def forget(self, label: int) -> None:
        self._store.forget(label)
        self._drop_machines(label)

    def _used_rows(self) -> Integers:
        return np.flatnonzero(self._machines.slots != NOBODY)

    def _distances_to(self, code: Singles, rows: Integers) -> Singles:
        distances = np.zeros(CAPACITY, np.float32)
        distances[rows] = _TO_DISTANCE * grey.squared_differences(self._store.windows, rows, code.astype(np.uint8))
        return distances

    def _slot(self, label: int) -> int:
        if label not in self._slots:
            slots, alphas, biases = self._machines
            if len(self._slots) == len(biases):
                added = max(len(biases) // 2, 8)
                self._machines = Machines(slots, np.pad(alphas, ((0, added), (0, 0))), np.pad(biases, (0, added)))
            self._slots[label] = min(set(range(len(self._slots) + 1)) - set(self._slots.values()))
        return self._slots[label]

    def _drop_machines(self, label: int) -> None:
        if label in self._slots:
            slot = self._slots.pop(label)
            slots, alphas, biases = self._machines
            alphas[slot] = alphas[:, slots == slot] = biases[slot] = biases[:, slot] = 0
            slots[slots == slot] = NOBODY

    def _unlearn(self, label: int, row: int) -> None:
        """Where the window was a support vector, the other class gives up as much weight, and the machine settles."""
        if len(self._store.rows[label]) == 1:
            self._drop_machines(label)
            return
        slots, alphas, _ = self._machines
        slot, rivals = self._slots[label], np.flatnonzero(alphas[:, row])
        for rival in rivals:
            weights = alphas[slot, slots == rival]
            alphas[slot, slots == rival] = weights * (1 - alphas[rival, row] / max(weights.sum(), alphas[rival, row]))
        slots[row], alphas[:, row] = NOBODY, 0
        resettle(self._machines, self._distances, slot, rivals)
