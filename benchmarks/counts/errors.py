"""How far counts are from the true ones, and why."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.counts.paths import Passing, Paths, feet_of
from benchmarks.rows import overlaps
from hebbtrack_models.arrays import Integers
from hebbtrack_workers.counting.layout import Line

TOLERANCE = 0.03
SAME_CROSSING_S = 2.0
SAME_TARGET_IOU = 0.3


@dataclass(frozen=True, slots=True)
class Comparison:
    """Both are shapes x kinds."""

    true: Integers
    counted: Integers

    @classmethod
    def of(cls, true: Sequence[Passing], counted: Sequence[Passing], shapes: int, kinds: Sequence[int]) -> "Comparison":
        tallies = (Counter(one[:2] for one in passings) for passings in (true, counted))
        return cls(*(np.array([[tally[n, kind] for kind in kinds] for n in range(shapes)]) for tally in tallies))

    @property
    def bias(self) -> list[float]:
        """For each kind, of its total over all shapes."""
        return list(self.counted.sum(axis=0) / self.true.sum(axis=0) - 1)

    @property
    def error(self) -> float:
        """With no credit for one shape's or direction's surplus against another's lack."""
        return float(np.abs(self.counted - self.true).sum() / self.true.sum())

    @property
    def share_within_tolerance(self) -> float:
        """Of the shapes, in every kind."""
        return float((np.abs(self.counted - self.true) <= TOLERANCE * self.true).all(axis=1).mean())

    @property
    def share_within_one(self) -> float:
        return float((np.abs(self.counted - self.true) <= 1).all(axis=1).mean())

    @property
    def worst(self) -> str:
        place = np.abs(self.counted - self.true).argmax()
        return f"{self.counted.flat[place]} for {self.true.flat[place]}"


class Cause(StrEnum):
    END = "Within a body's width of the line's end"
    ALONE = "The other has no box there"
    STUB = "Within 2 s of where either path starts or ends"
    OTHER = "Elsewhere: both have the target, and their feet differ"


def unpaired(true: Sequence[Passing], counted: Sequence[Passing]) -> tuple[list[Passing], list[Passing]]:
    """The missed and the false, once as many as can be are paired by line, direction and time."""
    groups: defaultdict[tuple[int, int], tuple[list[Passing], list[Passing]]] = defaultdict(lambda: ([], []))
    for side, passings in enumerate((true, counted)):
        for one in passings:
            groups[one.shape, one.kind][side].append(one)
    missed, false = [], []
    for ours, theirs in groups.values():
        near = np.abs(np.subtract.outer([one.time for one in ours], [one.time for one in theirs])) <= SAME_CROSSING_S
        rows, columns = linear_sum_assignment(near, maximize=True)
        paired = near[rows, columns]
        missed += [one for i, one in enumerate(ours) if i not in rows[paired]]
        false += [one for i, one in enumerate(theirs) if i not in columns[paired]]
    return missed, false


def cause(passing: Passing, line: Line, own: Paths, other: Paths) -> Cause:
    """The first that applies, for a crossing that `own` gives and `other` does not."""
    box = np.array(passing.box)
    if np.linalg.norm(np.array([line.start, line.end]) - feet_of(box), axis=1).min() < box[2]:
        return Cause.END
    margins_s = [_margin_s(passing, paths) for paths in (own, other)]
    if None in margins_s:
        return Cause.ALONE
    return Cause.STUB if any(one is not None and one < SAME_CROSSING_S for one in margins_s) else Cause.OTHER


def _margin_s(passing: Passing, paths: Paths) -> float | None:
    """To the nearer end of the path that has a box at this crossing, if any has."""
    times = paths.points["time"]
    near = np.flatnonzero(np.abs(times - passing.time) < SAME_CROSSING_S / 10)
    fits = overlaps(np.array([passing.box]), paths.points["box"][near].astype(np.float64))[0]
    if fits.max(initial=0) < SAME_TARGET_IOU:
        return None
    path = paths.starts.searchsorted(near[fits.argmax()], side="right")
    return float(min(passing.time - times[paths.starts[path - 1]], times[paths.starts[path] - 1] - passing.time))
