"""A camera's side of the detector."""

import secrets
from collections import deque
from functools import cache

import numpy as np

from hebbtrack_workers.detections import Curiosity, Detections
from hebbtrack_workers.hosting.messages import Answer
from hebbtrack_workers.hosting.pacing import Throttle
from hebbtrack_workers.hosting.reporter import Reporter
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.setup import Setup

CURIOSITY_RATE = 5.0  # a second; a look takes longer than a fifth of one, so nothing sooner would be of use


class Looks:
    """For one unbroken run of pictures. `is_new` and `receive` are for the thread that takes commands."""

    def __init__(self, reporter: Reporter) -> None:
        self.timeline = secrets.randbits(63)
        self._reporter = reporter
        self._answers: deque[Detections] = deque(maxlen=1)
        self._asking = Throttle()
        self._told: Curiosity | None = None
        self._shown: Picture | None = None

    def is_new(self, picture: Picture) -> bool:
        """True once for each picture: a slow camera's is not worth a second look."""
        before, self._shown = self._shown, picture
        return before is None or before.offset_s != picture.offset_s

    def receive(self, answer: Answer) -> None:
        if answer.timeline == self.timeline:
            shown = self._shown if self._shown and self._shown.offset_s == answer.detections.offset_s else None
            self._answers.append(answer.detections._replace(picture=shown))

    def take(self) -> Detections | None:
        return self._answers.pop() if self._answers else None

    def report(self, pipeline: Pipeline, offset_s: float) -> None:
        if self._asking.admits(offset_s, CURIOSITY_RATE) and (curiosity := pipeline.curiosity()) != self._told:
            self._told = curiosity
            self._reporter.wonder(curiosity)


@cache
def rehearse() -> None:
    """Compile what only a detector's answers reach, once in a process, or the first of them would cost frames."""
    pipeline = Pipeline("rehearsal", Setup(labels=frozenset({"person"})))
    chroma = np.full((144, 192), 128, np.uint8)
    for number in range(1, 25):
        luma, left = np.full((288, 384), 128, np.uint8), 40 + 8 * number
        luma[100:180, left : left + 24] = 220 if number > 1 else 128
        boxes = np.array([[left - 8, 100, left + 16, 180], [300, 20, 324, 100]]) / (384, 288, 384, 288)
        picture = Picture(luma, chroma, chroma, number, number / 8, number / 8)
        late = Detections((number - 1) / 8, boxes, np.full(2, 0.999), ("person", "person"), picture)
        pipeline.step(picture, None if number % 3 else late)
        pipeline.curiosity()
