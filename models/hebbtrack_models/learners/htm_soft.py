"""The classifier `htm-soft`, Fallas Moya's Algorithm 2: no encoder, a Spatial Pooler, then the nearest neighbour."""

from collections.abc import Sequence

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.htm.neighbours import most_shared
from hebbtrack_models.htm.parts import library
from hebbtrack_models.htm.pooler import PoolerSettings
from hebbtrack_models.htm.sdr import Words, pack, word_count
from hebbtrack_models.learners import dense_sift
from hebbtrack_models.learners.interface import no_opinions

POOLING = PoolerSettings(dense_sift.VALUES, columns=2048, pool_share=0.5, active_share=0.1)
ON_ABOVE = 20.0  # a value is one bit, and this turns on about a quarter of them
KEPT_EXAMPLES = 256  # a label's newest, at 256 bytes each


class HtmSoft:
    def __init__(self, *, htm_core: bool = False, seed: int = 0) -> None:
        self._pooler = library(htm_core).steady_pooler(POOLING, seed)
        self._examples: dict[int, Words] = {}

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return dense_sift.encode(patches, masks)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        for pattern, label in zip(self._patterns(codes, learn=True), labels, strict=True):
            earlier = [self._examples[label][1 - KEPT_EXAMPLES :]] if label in self._examples else []
            self._examples[label] = np.vstack([*earlier, pattern])

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        """The share of a code's columns that the label's nearest example has too."""
        patterns = self._patterns(codes, learn=False)
        result = no_opinions(codes, labels)
        for n, label in enumerate(labels):
            if label in self._examples:
                result[:, n] = most_shared(patterns, self._examples[label]) / POOLING.winners
        return result

    def forget(self, label: int) -> None:
        self._examples.pop(label, None)

    def _patterns(self, codes: Singles, learn: bool) -> Words:
        patterns = np.empty((len(codes), word_count(POOLING.columns)), np.uint64)
        for n, code in enumerate(codes):
            patterns[n] = pack(self._pooler.compute(np.flatnonzero(code > ON_ABOVE), learn), POOLING.columns)
        return patterns
