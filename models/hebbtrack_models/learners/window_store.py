"""The grey windows that `knn`, `isvm` and `ihdr` remember, in bounded memory."""

from collections import deque
from collections.abc import Callable

import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Singles
from hebbtrack_models.learners import grey

# Bounds on memory and time: 8 MB of windows, and 20 s of one target at a camera's whole ration.
CAPACITY = 4096
LABEL_CAPACITY = 600


class WindowStore:
    """Each window has a row of `windows`. To make room, the label that has the most gives up its oldest."""

    def __init__(self) -> None:
        self.windows: Bytes = np.zeros((CAPACITY, grey.PIXELS), np.uint8)
        self.rows: dict[int, deque[int]] = {}
        """For each label, oldest first. None is empty."""
        self._free = list(reversed(range(CAPACITY)))

    def add(self, code: Singles, label: int, on_leaving: Callable[[int, int], None] = lambda *_: None) -> int:
        """Returns the row. `on_leaving` is told the label and row of a window that must go, while it is still here."""
        full = len(self.rows.get(label, ())) == LABEL_CAPACITY
        if full or not self._free:
            giver = label if full else max(self.rows, key=lambda other: len(self.rows[other]))
            on_leaving(giver, self.rows[giver][0])
            self._release_oldest(giver)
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
        self._free.append(self.rows[label].popleft())
        if not self.rows[label]:
            del self.rows[label]
