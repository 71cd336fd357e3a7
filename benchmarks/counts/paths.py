"""Rows of boxes as paths, and the events that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from benchmarks.rows import Rows
from hebbtrack_models import crossings
from hebbtrack_models.arrays import Doubles, Integers, Records
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.counting.shapes import shapes_of
from hebbtrack_workers.results import PATH_POINT, Frame


class Passing(NamedTuple):
    shape: int
    kind: int
    time: float
    box: Sequence[float]
    dwell_s: float = 0.0


@dataclass(frozen=True, slots=True)
class Paths:
    points: Records
    starts: Integers

    @classmethod
    def of(cls, rows: Rows, frames: Sequence[Frame]) -> Self:
        """Boxes are cut to the frame, as the tracker's are."""
        rows = rows[np.lexsort((rows["frame"], rows["id"]))]
        size = frames[0].width, frames[0].height
        corner = (rows["box"][:, :2] / size).clip(0, 1)
        opposite = ((rows["box"][:, :2] + rows["box"][:, 2:]) / size).clip(0, 1)
        points = np.zeros(len(rows), PATH_POINT)
        points["time"] = np.array([frame.time for frame in frames])[rows["frame"] - 1]
        points["frame"], points["box"] = rows["frame"], np.hstack([corner, opposite - corner])
        return cls(points, np.append(np.unique(rows["id"], return_index=True)[1], len(rows)))

    @property
    def feet(self) -> Doubles:
        return feet_of(self.points["box"].astype(np.float64))

    def by_rule(self, layout: Layout) -> list[Passing]:
        found = crossings.find_events(self.points, self.starts, shapes_of(layout))
        return [Passing(*event) for event in found[list(Passing._fields)].tolist()]

    def by_geometry(self, layout: Layout) -> list[Passing]:
        """Every step of a foot point over a line, with no dead band and nothing made of a path's ends."""
        feet = self.feet @ np.array([1, 1j])
        steps = np.setdiff1d(np.arange(len(feet)), self.starts[1:] - 1)
        found = []
        for shape, line in enumerate(layout.lines):
            start, end = complex(*line.start), complex(*line.end)
            places = (feet - start) / (end - start)  # the line is now from 0 to 1, and `in` is downwards
            for i in steps[(places[steps].imag < 0) != (places[steps + 1].imag < 0)].tolist():
                before, after = places[i], places[i + 1]
                if 0 <= (before + (after - before) * before.imag / (before - after).imag).real <= 1:
                    kind = crossings.IN if after.imag < 0 else crossings.OUT
                    found.append(Passing(shape, kind, self.points["time"][i + 1], self.points["box"][i + 1]))
        return found


def feet_of(boxes: Doubles) -> Doubles:
    return boxes[..., :2] + boxes[..., 2:] * (0.5, 1.0)
