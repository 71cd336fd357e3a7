"""What every classifier offers. Patches are coded once, then scored and learned in batches."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles

NO_OPINION = -1.0


def no_opinions(codes: Singles, labels: Sequence[int]) -> Singles:
    """The scores of a learner that knows none of `labels`: codes x labels."""
    return np.full((len(codes), len(labels)), NO_OPINION, np.float32)


class Learner(Protocol):
    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        """Code `patches` (n x 64 x 32 x 3, Y'CbCr) under `masks` (n x 64 x 32, 255 on the target), one row each."""

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        """Learn that each code shows its label. A new label starts a new class."""

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        """How like each label each code is, from 0 to 1: codes x labels. `NO_OPINION` for a label that is not known."""

    def forget(self, label: int) -> None:
        """Drop all that was learned of `label`, if anything was."""
