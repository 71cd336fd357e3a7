"""The classifier `none`, which shows what the others add."""

from collections.abc import Sequence

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.learners.interface import no_opinions


class Indifferent:
    """Sees nothing and has no opinion of anyone."""

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return np.empty((len(patches), 0), np.float32)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        """There is nothing to keep."""

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        return no_opinions(codes, labels)

    def forget(self, label: int) -> None:
        """There is nothing to drop."""
