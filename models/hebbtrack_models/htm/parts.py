"""What the learners ask of an HTM library, and the two libraries that offer it: ours, and htm.core."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hebbtrack_models.arrays import Doubles
from hebbtrack_models.htm.classifier import SdrClassifier
from hebbtrack_models.htm.encoder import EncoderSettings, ScalarEncoder
from hebbtrack_models.htm.memory import MemorySettings, TemporalMemory
from hebbtrack_models.htm.pooler import PoolerSettings, SpatialPooler, random_pools
from hebbtrack_models.htm.relearning import Relearning
from hebbtrack_models.htm.sdr import Sdr


class Encoder(Protocol):
    def encode(self, values: Doubles) -> Sdr: ...


class Pooler(Protocol):
    def compute(self, active: Sdr, learn: bool) -> Sdr: ...


class Memory(Protocol):
    def compute(self, columns: Sdr, learn: bool) -> Sdr: ...

    def reset(self) -> None: ...


class Classifier(Protocol):
    def infer(self, pattern: Sdr) -> Doubles: ...

    def learn(self, pattern: Sdr, classes: Sequence[int]) -> None: ...

    def remove(self, index: int) -> None: ...


class Library(NamedTuple):
    encoder: Callable[[EncoderSettings], Encoder]
    pooler: Callable[[PoolerSettings, int], Pooler]
    memory: Callable[[MemorySettings, int], Memory]
    classifier: Callable[[int, float], Classifier]

    def steady_pooler(self, settings: PoolerSettings, seed: int) -> Pooler:
        """A pooler that has idled through its first duty period.

        Until that ends, duties are averaged over the steps so far, those that do not learn included. One early win
        would then bar a column for long, and merely scoring a patch would change what is learned from the next.
        """
        pooler = self.pooler(settings, seed)
        for _ in range(settings.duty_period_steps):
            pooler.compute(np.empty(0, np.int64), learn=False)
        return pooler


def library(htm_core: bool) -> Library:
    """Raises `ModuleNotFoundError` if htm.core is asked for and has not been built."""
    if not htm_core:
        return Library(ScalarEncoder, _random_pooler, TemporalMemory, SdrClassifier)
    from hebbtrack_models.htm import core

    return Library(
        core.Encoder, core.Pooler, core.Memory, lambda bits, rate: Relearning(lambda: core.Classifier(bits, rate))
    )


def _random_pooler(settings: PoolerSettings, seed: int) -> SpatialPooler:
    return SpatialPooler(settings, random_pools(settings, seed))
