"""A few codes of each label, kept as bytes, to be learned again beside new ones so that no class wipes out another."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles

CODES_EACH = 64  # 96 kB a label, for dense SIFT
LEAST_CHANCE = 0.1  # of a new code to be kept, so that the sample follows a look that changes


class Rehearsal:
    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._codes: dict[int, Bytes] = {}
        self._seen = Counter[int]()

    @property
    def codes(self) -> Mapping[int, Bytes]:
        return self._codes

    def add(self, code: Singles, label: int) -> None:
        """Reservoir sampling: each of a label's codes is as likely to be kept, until that falls to `LEAST_CHANCE`."""
        self._seen[label] += 1
        row = code.astype(np.uint8)[None]
        if self._seen[label] <= CODES_EACH:
            self._codes[label] = np.concatenate([self._codes.get(label, row[:0]), row])
        elif self._random.random() < max(CODES_EACH / self._seen[label], LEAST_CHANCE):
            self._codes[label][self._random.integers(CODES_EACH)] = row

    def draw(self, count: int) -> tuple[Bytes, list[int]]:
        """Codes and their labels. The labels take turns, in a random order, however often each was seen."""
        known = list(self._codes)
        labels = [known[index] for index in np.resize(self._random.permutation(len(known)), count)]
        rows = self._random.integers([len(self._codes[label]) for label in labels])
        return np.array([self._codes[label][row] for label, row in zip(labels, rows, strict=True)]), labels

    def forget(self, label: int) -> None:
        self._codes.pop(label, None)
        self._seen.pop(label, None)
