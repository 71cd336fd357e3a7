"""The Spatial Pooler, with global inhibition: the few columns that best match an input stand for it, and learn it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hebbtrack_models.arrays import Integers, Singles
from hebbtrack_models.htm import synapses
from hebbtrack_models.htm.sdr import EPSILON, Sdr, pack, word_count

FLOOR_PERIOD_STEPS = 50  # how often htm.core sets the least overlap duty anew


@dataclass(frozen=True, slots=True)
class PoolerSettings:
    """The defaults suit dense SIFT, whose codes have most bits in common.

    With htm.core's, which learn a thousand times as fast and do not boost, the first winners go on to win every input.
    """

    inputs: int
    columns: int
    pool_share: float
    """Of the inputs, those that a column can connect to."""
    active_share: float
    """Of the columns, those that win."""
    increment: float = 0.0001
    decrement: float = 0.0001
    connected_permanence: float = 0.5
    stimulus_threshold: int = 0
    boost_strength: float = 2.0
    duty_period_steps: int = 1000
    least_duty_share: float = 0.0
    """A column that overlaps the input less often than this share of the busiest column's is strengthened."""

    @property
    def pool_size(self) -> int:
        return int(self.pool_share * self.inputs + 0.5)

    @property
    def winners(self) -> int:
        return int(np.float32(self.active_share) * np.float32(self.columns))


class Pool(NamedTuple):
    inputs: Integers
    permanences: Singles
    """From the lowest input to the highest."""


def random_pools(settings: PoolerSettings, seed: int) -> Iterator[Pool]:
    """Each synapse starts connected or not with equal chance, and anywhere on that side of the threshold."""
    rng = np.random.default_rng(seed)
    threshold = np.float32(settings.connected_permanence)
    for _ in range(settings.columns):
        inputs = rng.choice(settings.inputs, settings.pool_size, replace=False, shuffle=False)
        sides = 2 * rng.random(settings.pool_size, np.float32) - 1
        yield Pool(inputs, threshold + np.minimum(sides, 0) * threshold + np.maximum(sides, 0) * (1 - threshold))


class SpatialPooler:
    def __init__(self, settings: PoolerSettings, pools: Iterable[Pool]) -> None:
        self._settings = settings
        self._steps = 0
        self.synapses = synapses.Synapses(
            np.zeros((settings.columns, word_count(settings.inputs)), np.uint64),
            np.zeros((settings.columns, settings.pool_size), np.float32),
            np.zeros((settings.inputs, word_count(settings.columns)), np.uint64),
            np.float32(settings.connected_permanence) - EPSILON,
        )
        self.boosts = np.ones(settings.columns, np.float32)
        self.active_duty = np.zeros(settings.columns, np.float32)
        self.overlap_duty = np.zeros(settings.columns, np.float32)
        self.least_overlap_duty = np.float32(0)
        for column, pool in zip(range(settings.columns), pools, strict=True):
            if len(pool.permanences) != settings.pool_size:
                raise ValueError(f"a pool has {len(pool.permanences)} synapses, not {settings.pool_size}")
            self.synapses.pools[column] = pack(pool.inputs, settings.inputs)
            synapses.change(self.synapses, column, pool.permanences)

    def compute(self, active: Sdr, learn: bool) -> Sdr:
        """The winning columns. Of equal scores, the higher column wins."""
        self._steps += 1
        overlaps = synapses.overlaps(self.synapses, active)
        scores = overlaps.astype(np.float32) * self.boosts
        winners = _highest(scores, self._settings.winners)
        winners = winners[scores[winners] >= self._settings.stimulus_threshold]
        if learn:
            self._adapt(winners, active)
            self._count_duty(winners, overlaps)
            self._even_out()
        return winners

    def _adapt(self, winners: Sdr, active: Sdr) -> None:
        settings = self._settings
        synapses.adapt(self.synapses, winners, active, np.float32(settings.increment), np.float32(settings.decrement))
        if needed := min(settings.stimulus_threshold, settings.pool_size):
            for column in winners:
                lack = self.synapses.threshold - np.partition(self.synapses.permanences[column], -needed)[-needed]
                if lack > 0:
                    self._strengthen(column, lack)

    def _count_duty(self, winners: Sdr, overlaps: Integers) -> None:
        period = min(self._settings.duty_period_steps, self._steps)
        for duty, busy in ((self.overlap_duty, overlaps > 0), (self.active_duty, winners)):
            duty *= np.float32((period - 1) / period)
            duty[busy] += np.float32(1 / period)

    def _even_out(self) -> None:
        """Help the columns that seldom overlap or seldom win."""
        settings = self._settings
        for column in np.flatnonzero(self.overlap_duty < self.least_overlap_duty).tolist():
            self._strengthen(column, np.float32(settings.connected_permanence) / np.float32(10))
        if settings.boost_strength >= EPSILON:
            exponents = (np.float32(settings.active_share) - self.active_duty) * np.float32(settings.boost_strength)
            self.boosts[:] = np.exp(exponents.astype(np.float64))
        if self._steps % FLOOR_PERIOD_STEPS == 0:
            self.least_overlap_duty = np.float32(settings.least_duty_share) * self.overlap_duty.max()

    def _strengthen(self, column: int, amount: np.float32) -> None:
        synapses.change(self.synapses, column, np.full(self._settings.pool_size, amount, np.float32))


def _highest(scores: Singles, count: int) -> Sdr:
    # Floats that are not negative sort as their bits do, which leaves room below them for the index to break ties.
    keys = scores.view(np.int32).astype(np.int64) * len(scores) + np.arange(len(scores))
    return np.sort(np.argpartition(keys, -count)[len(keys) - count :])
