"""The grey windows that `knn`, `isvm` and `ihdr` remember, in bounded memory."""

from collections import deque
from collections.abc import Callable

import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Singles
from hebbtrack_models.learners import grey

# Both are above what the experiments on PETS09-S2L1 teach: 3,400 windows, and up to 550 of one person.
CAPACITY = 4096
LABEL_CAPACITY = 600


class WindowStore:
    """Each window has a row of `windows`. To make room, the label that has the most gives up its oldest.

    `on_leaving` is told the label and the row of such a window, while that is still in the store.
    """

    def __init__(self, on_leaving: Callable[[int, int], None] = lambda label, row: None) -> None:
        self.windows: Bytes = np.zeros((CAPACITY, grey.PIXELS), np.uint8)
        self.rows: dict[int, deque[int]] = {}
        """For each label, oldest first. None is empty."""
        self._free = list(reversed(range(CAPACITY)))
        self._on_leaving = on_leaving

    def add(self, code: Singles, label: int) -> int:
        if len(self.rows.get(label, ())) == LABEL_CAPACITY:
            self._release_oldest(label)
        elif not self._free:
            self._release_oldest(max(self.rows, key=lambda other: len(self.rows[other])))
        row = self._free.pop()
        self.windows[row] = code
        self.rows.setdefault(label, deque()).append(row)
        return row

    def rows_of(self, label: int) -> Integers:
        return np.array(self.rows.get(label, ()), np.int64)

    def forget(self, label: int) -> None:
        self.windows[self.rows_of(label)] = 0
        self._free += self.rows.pop(label, ())

    def _release_oldest(self, label: int) -> None:
        self._on_leaving(label, self.rows[label][0])
        self._free.append(self.rows[label].popleft())
        if not self.rows[label]:
            del self.rows[label]
