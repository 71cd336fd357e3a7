"""The recent past of one track, for as long as it may be revised."""

import math
from bisect import bisect_left
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hebbtrack_models import smoothing
from hebbtrack_models.arrays import Doubles

REVISABLE_S = 10.0
REWRITTEN_S = smoothing.REACH * smoothing.SIZE_S  # a new sighting moves the smoothed points this far back
GROWTH_S = 2.0  # long enough to average out the bobbing of a stride
MAX_TRIM_S = 1.5  # someone who lingers half out of the frame is there all the same
WHOLE_HEIGHT = 0.7  # of a person's height a moment later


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
    upright: bool
    inside: bool
    """Nearly all of it is in the frame."""


class Change(NamedTuple):
    """Steps that replace all from the time `start` on, with their smoothed boxes."""

    start: float
    steps: list[Step]
    boxes: Doubles


def _is_scrap(step: Step, later: Step) -> bool:
    return later.upright and step.height < WHOLE_HEIGHT * later.height


class Trail:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.first: Step
        """Of the whole track, whose oldest steps are let go."""
        self._changed: Step | None = None
        self._gap: tuple[Step, Step] | None = None
        """The sightings on either side of the last gap."""
        self._settled_s = -math.inf

    def add(self, step: Step) -> None:
        if not self.steps:
            self.first = step
        elif step.weight and not self.steps[-1].weight:
            self._gap = self.last_seen(), step
        if self._gap and step.offset_s <= self._gap[1].offset_s + smoothing.COURSE_S:
            self._touch(self._gap[0])  # its filling depends on how the target goes on
        self._settled_s = step.offset_s - REVISABLE_S
        self.steps.append(step)
        self._touch(step)
        if self.steps[0].offset_s < step.offset_s - 2 * REVISABLE_S:
            del self.steps[: min(self.index(step.offset_s - REVISABLE_S - 2 * REWRITTEN_S), len(self.steps) - 2)]

    def index(self, offset_s: float) -> int:
        """Of the first step at or after `offset_s`."""
        return bisect_left(self.steps, offset_s, key=attrgetter("offset_s"))

    def since(self, offset_s: float) -> list[Step]:
        return self.steps[self.index(offset_s) :]

    def last_seen(self) -> Step:
        return next((step for step in reversed(self.steps) if step.weight), self.steps[0])

    def growth(self) -> float:
        """How fast the box has lately been getting taller, in pixels a second."""
        last = self.steps[-1]
        earlier = self.steps[self.index(last.offset_s - GROWTH_S)]
        return (last.height - earlier.height) / max(last.offset_s - earlier.offset_s, GROWTH_S / 2)

    def forget_before(self, offset_s: float) -> None:
        """Only for a track that has not been announced."""
        if self.first.offset_s < offset_s:
            del self.steps[: self.index(offset_s)]
            self.first = self._changed = self.steps[0]

    def arrival(self) -> Step:
        """Where the target first showed nearly whole. Before that, a scrap of it may have passed for all."""
        arriving = self.steps[: self.index(self.first.offset_s + MAX_TRIM_S) + 1]
        last = arriving[-1]
        partial = [i for i, step in enumerate(arriving) if not step.inside or _is_scrap(step, last)]
        return next((step for step in arriving[max(partial, default=-1) + 1 :] if step.weight), last)

    def trim_start(self) -> None:
        self.forget_before(self.arrival().offset_s)

    def trim_end(self) -> None:
        """Finish where the target was last seen nearly whole."""
        last = self.last_seen()
        recent = reversed(self.since(max(last.offset_s - MAX_TRIM_S, self._settled_s)))
        whole = next((step for step in recent if step.weight and step.inside), last)
        self.replace(math.nextafter(whole.offset_s, math.inf), [])

    def replace(self, offset_s: float, steps: list[Step]) -> None:
        """Put `steps` in the place of all from `offset_s` on."""
        first = self.index(offset_s)
        for step in self.steps[first : first + 1] + steps[:1]:
            self._touch(step)
        del self.steps[first:]
        if self.steps:
            self._touch(self.last_seen())
        self.steps += steps

    def take_change(self) -> Change | None:
        """All that has changed since the last call, but for what is too old to be revised."""
        changed, self._changed = self._changed, None
        if changed is None:
            return None
        start = self.index(changed.offset_s - 2 * REWRITTEN_S)
        while 0 < start < len(self.steps) and not self.steps[start].weight:
            start -= 1  # a gap is filled from both of its ends
        context = self.since(self.steps[start].offset_s - smoothing.COURSE_S) if start < len(self.steps) else []
        if not context:
            return Change(changed.time, [], np.empty((0, 4)))
        offsets_s, _, _, *box, weights, upright, _ = map(np.array, zip(*context, strict=True))
        boxes = smoothing.smooth(offsets_s, np.stack(box, axis=1), weights, upright)
        first = int(offsets_s.searchsorted(max(changed.offset_s - REWRITTEN_S, self._settled_s)))
        return Change(context[first].time if first < len(context) else changed.time, context[first:], boxes[first:])

    def _touch(self, step: Step) -> None:
        if self._changed is None or step.offset_s < self._changed.offset_s:
            self._changed = step
