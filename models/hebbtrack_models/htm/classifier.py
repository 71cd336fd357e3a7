"""The SDR classifier: a softmax over one weight for each bit and class, learned by the delta rule."""

import math
from collections.abc import Sequence

import numpy as np

from hebbtrack_models.arrays import Doubles
from hebbtrack_models.htm.sdr import Sdr, exact_kernel

SPARE_CLASSES = 8  # room is added for this many at once, as that copies all the weights


@exact_kernel
def _infer(weights: Doubles, classes: int, pattern: Sdr) -> Doubles:
    sums = np.zeros(classes)
    for bit in pattern:
        for index in range(classes):
            sums[index] += weights[bit, index]
    largest, total = sums.max() if classes else 0.0, 0.0
    for index in range(classes):
        sums[index] = math.exp(sums[index] - largest)
        total += sums[index]
    return sums / np.float32(total)


@exact_kernel
def _add(weights: Doubles, pattern: Sdr, changes: Doubles) -> None:
    for bit in pattern:
        for index in range(len(changes)):
            weights[bit, index] += changes[index]


class SdrClassifier:
    """Classes are numbered from 0, and there are as many as the highest that was learned needs."""

    def __init__(self, bits: int, rate: float) -> None:
        self._rate = np.float32(rate)
        self._weights = np.zeros((bits, 0))
        self._classes = 0

    def infer(self, pattern: Sdr) -> Doubles:
        """Each class's probability. Their total is rounded to single precision, so they add up to 1 within 1e-7."""
        return _infer(self._weights, self._classes, pattern)

    def learn(self, pattern: Sdr, classes: Sequence[int]) -> None:
        self._classes = max(self._classes, max(classes) + 1)
        if (lack := self._classes - self._weights.shape[1]) > 0:
            self._weights = np.pad(self._weights, ((0, 0), (0, max(lack, SPARE_CLASSES))))
        targets = np.zeros(self._classes)
        targets[list(classes)] = np.float32(1 / len(classes))
        _add(self._weights, pattern, self._rate * (targets - self.infer(pattern)))

    def remove(self, index: int) -> None:
        """Drop a class. The last class takes its number.

        What it gained, the others lost. They get that back in equal shares, which leaves their odds as they were.
        Otherwise the next new class, starting from 0, would claim every pattern of this one.
        """
        self._classes -= 1
        share = self._weights[:, index, None] / max(self._classes, 1)
        self._weights[:, index] = self._weights[:, self._classes]
        self._weights[:, self._classes] = 0
        self._weights[:, : self._classes] += share
