"""`knn`: the nearest neighbour by L1 distance, Zeng and Chen's baseline."""

from collections.abc import Sequence

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.learners import grey
from hebbtrack_models.learners.interface import no_opinions
from hebbtrack_models.learners.window_store import WindowStore


class Knn:
    """A label scores by the nearest of its own windows, so the best label is that of the nearest of all: k = 1."""

    def __init__(self) -> None:
        self._store = WindowStore()

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return grey.windows(patches)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        for code, label in zip(codes, labels, strict=True):
            self._store.add(code, label)

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        result = no_opinions(codes, labels)
        windows = codes.astype(np.uint8)
        for column, label in enumerate(labels):
            if len(rows := self._store.rows_of(label)):
                nearest = [grey.absolute_differences(self._store.windows, rows, window).min() for window in windows]
                result[:, column] = grey.likeness(np.array(nearest, np.float32))
        return result

    def forget(self, label: int) -> None:
        self._store.forget(label)
