"""The tracks of one camera, as a table.

A row is a body: something that is being followed through the picture. A `Life` is a track: an id, a past and a learner.
Every body carries one track, and a revision moves tracks between rows.
"""

import itertools
import math

import numpy as np

from hebbtrack_models import motion
from hebbtrack_models.arrays import Doubles, Integers, Records, Singles, kernel
from hebbtrack_workers.association.lifecycle import OCCLUDED_BELOW, Life
from hebbtrack_workers.messages import Opinions

EVIDENCE_MEMORY_S = 1.0
FULL_EVIDENCE_S = 0.4  # successive patches are alike, so more than this adds no certainty


class Roster:
    def __init__(self) -> None:
        self.targets: Records = np.zeros(0, motion.TARGET)
        self.lives: list[Life] = []
        self.evidence_s: Doubles = np.zeros(0)
        """How much clear viewing each body's evidence rests on."""
        self._evidence: Doubles = np.zeros((0, 0))
        self._labels = itertools.count()

    def evidence(self) -> Doubles:
        """Bodies x tracks: what the classifier has thought of each body since it was last hidden."""
        return self._evidence / np.maximum(self.evidence_s, FULL_EVIDENCE_S)[:, None]

    def looks_like_itself(self, row: int) -> bool:
        return bool(self._evidence[row, row] >= 0)

    def weigh(self, windows: Records, matched: Integers, opinions: Opinions, elapsed_s: float) -> None:
        kept = math.exp(-elapsed_s / EVIDENCE_MEMORY_S)
        _accumulate(self._evidence, self.evidence_s, windows, matched, opinions.evidence, opinions.viewed_s, kept)

    def add(self, windows: Records) -> None:
        """Start a tentative track at each window."""
        used = set(self.targets["slot"].tolist())
        slots = itertools.islice(itertools.filterfalse(used.__contains__, itertools.count()), len(windows))
        before = len(self.lives)
        self.targets = motion.append(self.targets, windows, np.fromiter(slots, np.int64))
        self.lives += [Life(next(self._labels)) for _ in range(len(windows))]
        evidence = np.zeros((len(self.lives), len(self.lives)))
        evidence[:before, :before] = self._evidence
        self._evidence, self.evidence_s = evidence, np.append(self.evidence_s, np.zeros(len(windows)))

    def exchange(self, one: int, other: int) -> None:
        """Let two bodies carry each other's tracks."""
        first, second = self.lives[one], self.lives[other]
        self.lives[one], self.lives[other] = second, first
        first.body, second.body = second.body, first.body
        self.targets["confirmed"][[one, other]] = second.confirmed, first.confirmed
        self._evidence[:, [one, other]] = self._evidence[:, [other, one]]

    def keep(self, rows: list[int]) -> None:
        """Drop all other rows."""
        self.lives = [self.lives[row] for row in rows]
        self.targets, self.evidence_s = self.targets.take(rows), self.evidence_s.take(rows)
        self._evidence = self._evidence.take(rows, axis=0).take(rows, axis=1)


@kernel
def _accumulate(
    sums: Doubles,
    sums_s: Doubles,
    windows: Records,
    matched: Integers,
    evidence: Singles,
    viewed_s: Doubles,
    kept: float,
) -> None:
    for row, index in enumerate(matched):
        if index < 0 or windows[index].support < OCCLUDED_BELOW:
            sums[row], sums_s[row] = 0.0, 0.0  # whoever comes out may not be who went in
            continue
        weight_s = viewed_s[index] * (windows[index].support * (1 - windows[index].overlap)) ** 2
        sums_s[row] = kept * sums_s[row] + weight_s
        for column in range(len(sums)):
            sums[row, column] = kept * sums[row, column] + weight_s * evidence[index, column]
