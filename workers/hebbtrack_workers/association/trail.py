"""The recent past of one track, for as long as it may be revised."""

from bisect import bisect_left
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hebbtrack_models import smoothing
from hebbtrack_models.arrays import Doubles
from hebbtrack_workers.results import PATH_POINT, PathPiece

REVISABLE_S = 10.0
REWRITTEN_S = 1.5  # a new sighting moves the smoothed points this far back


class Step(NamedTuple):
    """A box in working pixels. Its weight is how much of the target showed; 0 means that it is predicted."""

    offset_s: float
    time: float
    number: int
    x: float
    y: float
    width: float
    height: float
    weight: float


def fractions(boxes: Doubles, rows: int, columns: int) -> Doubles:
    """Boxes in working pixels (n x 4) as users get them: corner and size, in fractions of the frame, and cut to it."""
    size = (columns, rows)
    low = np.clip((boxes[:, :2] - boxes[:, 2:] / 2) / size, 0, 1)
    high = np.clip((boxes[:, :2] + boxes[:, 2:] / 2) / size, 0, 1)
    return np.concatenate([low, high - low], axis=1)


class Trail:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._changed: Step | None = None
        """The oldest step that is not in a piece as it now stands."""

    def add(self, step: Step) -> None:
        if step.weight and self.steps and not self.steps[-1].weight:
            self._touch(self.last_seen())
        self.steps.append(step)
        self._touch(step)
        if self.steps[0].offset_s < step.offset_s - 2 * REVISABLE_S:
            del self.steps[: self.index(step.offset_s - REVISABLE_S - 2 * REWRITTEN_S)]

    def index(self, offset_s: float) -> int:
        """Of the first step at or after `offset_s`."""
        return bisect_left(self.steps, offset_s, key=attrgetter("offset_s"))

    def last_seen(self) -> Step:
        return next((step for step in reversed(self.steps) if step.weight), self.steps[0])

    def replace(self, offset_s: float, steps: list[Step]) -> None:
        """Put `steps` in the place of all from `offset_s` on."""
        first = self.index(offset_s)
        for step in self.steps[first : first + 1] + steps[:1]:
            self._touch(step)
        del self.steps[first:]
        if self.steps:
            self._touch(self.last_seen())
        self.steps += steps

    def piece(self, track: str, rows: int, columns: int) -> PathPiece | None:
        """All that has changed since the last piece."""
        changed, self._changed = self._changed, None
        if changed is None:
            return None
        context = self.index(changed.offset_s - 2 * REWRITTEN_S)
        steps = np.array(self.steps[context:]).reshape(-1, len(Step._fields))
        offsets_s, times, numbers, weights = np.ascontiguousarray(steps[:, [0, 1, 2, 7]].T)
        boxes = smoothing.smooth(offsets_s, steps[:, 3:7].copy(), weights)
        points = np.empty(len(steps), PATH_POINT)
        points["time"], points["frame"], points["occluded"] = times, numbers, weights == 0
        points["world"] = np.nan
        points["box"] = fractions(boxes, rows, columns)
        points = points[self.index(changed.offset_s - REWRITTEN_S) - context :]
        return PathPiece(track, min([changed.time, *points["time"][:1].tolist()]), points)

    def _touch(self, step: Step) -> None:
        if self._changed is None or step.offset_s < self._changed.offset_s:
            self._changed = step
