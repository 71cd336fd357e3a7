"""One camera's three workers, joined into the loop that every frame goes round."""

from collections.abc import Iterable

import cv2
import numpy as np

from hebbtrack_workers.association.associator import Associator
from hebbtrack_workers.association.report import Report
from hebbtrack_workers.classifier import Classifier
from hebbtrack_workers.classifiers import make_learner
from hebbtrack_workers.colour import from_rgb
from hebbtrack_workers.ingest import Ingest
from hebbtrack_workers.messages import Moment
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.planes import shrink, working_shape
from hebbtrack_workers.results import EndReason, Frame
from hebbtrack_workers.scene import Scene
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.study import study


FIRST_ELAPSED_S = 0.04


class Pipeline:
    """Give it one camera's pictures in order. `memory` is what `memory()` returned in an earlier run."""

    def __init__(self, camera: str, setup: Setup = Setup(), memory: bytes | None = None) -> None:
        self.camera = camera
        self._setup = setup
        self._memory = memory
        self._classifier = Classifier(make_learner(setup.classifier))
        self._scene: Scene | None = None
        self._last: Picture | None = None

    def study(self, pictures: Iterable[Picture]) -> None:
        """Before the first step, learn the scene from a recording of it."""
        self._scene = study(pictures)

    def memory(self) -> bytes | None:
        """What it has learned of the scene."""
        return self._scene.to_bytes() if self._scene else None

    def step(self, picture: Picture) -> Frame:
        if self._last is None:
            self._begin(picture)
        elapsed_s = picture.offset_s - self._last.offset_s if self._last else FIRST_ELAPSED_S
        moment = self._moment = Moment(picture.offset_s, elapsed_s, picture.time, picture.number)
        self._last = picture
        predictions = self._associator.predict(moment, self._ingest.heights)
        sightings = self._ingest.observe(shrink(picture, *self._report.shape), moment, predictions)
        opinions = self._classifier.judge(sightings, predictions)
        lesson = self._associator.update(moment, sightings, opinions)
        self._ingest.learn(moment, lesson)
        self._classifier.learn(moment, lesson)
        return self._frame(picture)

    def close(self, reason: EndReason) -> Frame | None:
        """End every track. What it knows of the scene is kept, and it may be given more pictures."""
        if self._last is None:
            return None
        self._associator.close(self._moment, reason)
        return self._frame(self._last)

    def _begin(self, picture: Picture) -> None:
        shape = self._scene.shape if self._scene else working_shape(picture.width, picture.height)
        if self._scene is None and self._memory:
            self._scene = Scene.from_bytes(self._memory, shape)
        self._scene, self._memory = self._scene or Scene.starting_from(shrink(picture, *shape)), None
        self._report = Report(self.camera, *shape)
        self._ingest = Ingest(self._scene, self._setup)
        self._associator = Associator(self._report)

    def _frame(self, picture: Picture) -> Frame:
        size = picture.width, picture.height
        return Frame(self.camera, picture.time, picture.number, picture.pts, *size, *self._report.take())


def use_one_thread() -> None:
    """For a process of our own. On pictures this small, OpenCV's thread pool burns more time than it saves."""
    cv2.setNumThreads(1)


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, by tracking two bars that cross."""
    pipeline = Pipeline("warm-up")
    for number in range(1, 25):
        rgb = np.full((288, 384, 3), 128, np.uint8)
        rgb[100:180, 10 * number : 10 * number + 24] = (200, 30, 30)
        rgb[110:190, 360 - 10 * number : 384 - 10 * number] = (30, 30, 200)
        pipeline.step(from_rgb(rgb, number, number / 8, number / 8))
    pipeline.close(EndReason.SHUTDOWN)
