"""The tracks of one camera, as a table.

A row is a body: something that is being followed through the picture. A track is a name, a life and a trail. Every body
carries one track, and a revision moves tracks between rows.
"""

import itertools
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hebbtrack_models import motion
from hebbtrack_models.arrays import Doubles, Records, extended, kernel
from hebbtrack_workers.association import bodies, lifecycle, trail
from hebbtrack_workers.association.ballot import Ballot
from hebbtrack_workers.messages import Visit

FIRST_SHELVES = 8, 64  # tracks and steps; both are doubled as needed


def new_id() -> str:
    """64 random bits: unique across cameras, machines and restarts, with no counter to share."""
    return secrets.token_hex(8)


@dataclass(slots=True, eq=False)
class Name:
    label: int
    """Its class in the learner."""
    id: str = ""
    identity: str = ""
    """Both are given when it is first reported."""
    ballot: Ballot = field(default_factory=Ballot)
    is_looked_at: bool = False
    """A detector has answered for a picture in which it was confirmed or boxed."""


class Table(NamedTuple):
    """All that the kernels work on."""

    targets: Records
    bodies: Records
    lives: Records
    trails: Records
    shelves: Records
    evidence: Doubles
    """Bodies x tracks: the sum of what the classifier has thought of each body since it was last hidden."""
    evidence_s: Doubles
    """How much clear viewing each body's evidence rests on."""


class Roster:
    def __init__(self) -> None:
        rows = (np.zeros(0, dtype) for dtype in (motion.TARGET, bodies.BODY, lifecycle.LIFE, trail.TRAIL))
        self.table = Table._make((*rows, np.zeros(FIRST_SHELVES, trail.STEP), np.zeros((0, 0)), np.zeros(0)))
        self.names: list[Name] = []
        self._labels = itertools.count()

    def steps(self, row: int) -> Records:
        trails = self.table.trails
        steps: Records = self.table.shelves[trails["shelf"].item(row), : trails["count"].item(row)]
        return steps

    def visits(self) -> list[Visit]:
        spans = _spans(self.table.trails, self.table.shelves).tolist()
        return [Visit(name.label, name.identity, *span) for name, span in zip(self.names, spans, strict=True)]

    def add(self, windows: Records) -> None:
        """Start a tentative track at each window."""
        old, before, count = self.table, len(self.names), len(windows)
        self.names += [Name(next(self._labels)) for _ in range(count)]
        self.table = Table(
            extended(old.targets, count),
            _with_rows(old.bodies, [bodies.BLANK] * count),
            _with_rows(old.lives, [lifecycle.BLANK] * count),
            _with_rows(old.trails, list(map(trail.blank, _unused(old.trails["shelf"].tolist(), count)))),
            old.shelves,
            np.zeros((before + count, before + count)),
            np.zeros(before + count),
        )
        motion.begin(self.table.targets[before:], windows, np.array(_unused(old.targets["slot"].tolist(), count)))
        self.table.evidence[:before, :before], self.table.evidence_s[:before] = old.evidence, old.evidence_s
        self.make_room(0)

    def make_room(self, steps: int) -> None:
        """Let the shelves hold a trail of more than so many steps for every track."""
        tracks, length = self.table.shelves.shape
        if len(self.names) > tracks or steps >= length:
            shape = 2 * len(self.names) if len(self.names) > tracks else tracks, max(2 * steps, length)
            shelves = np.zeros(shape, trail.STEP)
            shelves.view(np.uint8)[:tracks, : length * trail.STEP.itemsize] = self.table.shelves.view(np.uint8)
            self.table = self.table._replace(shelves=shelves)

    def exchange(self, one: int, other: int) -> None:
        """Let two bodies carry each other's tracks."""
        table = self.table
        self.names[one], self.names[other] = self.names[other], self.names[one]
        for column in (table.lives, table.trails, table.targets["confirmed"], table.evidence.T):
            column[[one, other]] = column[[other, one]]

    def keep(self, rows: list[int]) -> None:
        """Drop all other rows."""
        old, kept = self.table, np.array(rows, np.int64)
        self.names = [self.names[row] for row in rows]
        records = (column.take(kept) for column in (old.targets, old.bodies, old.lives, old.trails))
        evidence = old.evidence.take(kept, axis=0).take(kept, axis=1)
        self.table = Table._make((*records, old.shelves, evidence, old.evidence_s.take(kept)))


@kernel
def _spans(trails: Records, shelves: Records) -> Doubles:
    spans = np.empty((len(trails), 2))
    for row, past in enumerate(trails):
        steps = trail.steps_of(past, shelves)
        spans[row, 0], spans[row, 1] = steps[0].offset_s, steps[-1].offset_s
    return spans


def _unused(used: Iterable[int], count: int) -> list[int]:
    return list(itertools.islice(itertools.filterfalse(set(used).__contains__, itertools.count()), count))


def _with_rows(records: Records, rows: list[tuple[float, ...]]) -> Records:
    result = extended(records, len(rows))
    result[len(records) :] = rows
    return result
