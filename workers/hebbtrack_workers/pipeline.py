"""One camera's workers, joined into the loop that every frame goes round."""

import math
from collections.abc import Collection, Iterable
from time import perf_counter
from typing import TypeVar

import cv2
import numpy as np

from hebbtrack_models.arrays import Bytes
from hebbtrack_workers.answers import Answers
from hebbtrack_workers.association import relinking
from hebbtrack_workers.association.associator import Associator
from hebbtrack_workers.association.report import Report
from hebbtrack_workers.association.roster import Roster
from hebbtrack_workers.classifier import Classifier
from hebbtrack_workers.classifiers import CLASSIFIERS, make_learner
from hebbtrack_workers.counting import counter
from hebbtrack_workers.counting.counter import Counter
from hebbtrack_workers.detections import Curiosity, Detections
from hebbtrack_workers.identities import Identities
from hebbtrack_workers.ingest import Ingest
from hebbtrack_workers.messages import Look, Moment, Predictions, Sightings
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.planes import shrink, working_shape
from hebbtrack_workers.results import EndReason, Frame
from hebbtrack_workers.scene import Scene
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.study import study

Result = TypeVar("Result")

FIRST_ELAPSED_S = 0.04
MAX_ELAPSED_S = 2.0  # nothing can be predicted across a longer gap, so whatever was in view is lost


class Pipeline:
    """Give it one camera's pictures in order. `memory` is what `memory()` returned in an earlier run."""

    def __init__(self, camera: str, setup: Setup = Setup(), memory: bytes | None = None) -> None:  # noqa: B008 (frozen)
        self.camera = camera
        self.layout = setup.layout
        self._counter = Counter(setup)
        self._setup = setup
        self._memory = memory
        learner, kind = make_learner(setup.classifier, htm_core=setup.htm_core), CLASSIFIERS[setup.classifier]
        self._classifier = Classifier(learner, kind.patches_per_s)
        self._identities = Identities(self._classifier, setup.remember_s, kind.max_visits)
        self._scene: Scene | None = None
        self._last: Picture | None = None
        self.stage_s = {"ingest": 0.0, "classifier": 0.0, "associator": 0.0}
        """The time that each worker has taken so far."""
        self._lap_s = 0.0
        self._answers = Answers()

    def study(self, pictures: Iterable[Picture]) -> None:
        """Before the first step, learn the scene from a recording of it."""
        self._scene = study(pictures)

    def memory(self) -> bytes | None:
        """What it has learned of the scene."""
        return self._scene.to_bytes() if self._scene else self._memory

    def foreground(self) -> Bytes:
        """How surely each working pixel was foreground, from 0 to 255. The map is intact until the step after next."""
        return self._ingest.foreground

    def step(self, picture: Picture, detections: Detections | None = None) -> Frame:
        """`detections` are of this picture, or of an earlier one that it was given."""
        self._lap_s = perf_counter()
        moment = self._arrive(picture)
        ingest, associator = self._ingest, self._associator

        predictions = self._lap("associator", associator.predict(moment, ingest.heights))
        planes = shrink(picture, *ingest.scene.shape)
        look = None if detections is None else self._answers.look(detections, moment, planes, self._roster.table)
        sightings = self._lap("ingest", ingest.observe(planes, moment, predictions, look))
        if ingest.scene.moved is not None:
            self._report.scene_changed(moment, ingest.scene.moved)
        if sightings is not None:
            self._follow(moment, predictions, sightings, look)
        self._identities.expire(moment)
        if ingest.scene.lost:
            self._end_tracks(EndReason.LOST)
        return self._lap("associator", self._frame(picture))

    def curiosity(self) -> Curiosity:
        return Curiosity.NEW if self._answers.last_s == -math.inf else self._associator.admission.curiosity()

    def _follow(self, moment: Moment, predictions: Predictions, sightings: Sightings, look: Look | None) -> None:
        ingest, classifier, associator, identities = self._ingest, self._classifier, self._associator, self._identities
        attended = classifier.attend(moment, sightings)
        patches = self._lap("ingest", ingest.crop(sightings, attended)) if len(attended.chosen) else None
        opinions = self._lap("classifier", classifier.judge(attended, patches, predictions))
        lesson = self._lap("associator", associator.update(moment, predictions, sightings, opinions, look))

        ingest.learn(moment, sightings, lesson)
        self._lap("ingest", None)
        classifier.learn(lesson)
        identities.update(moment, lesson)
        associator.identify(moment, self._lap("classifier", identities.review(moment, lesson, associator.present)))

    def erase(self, identities: Collection[str]) -> None:
        """Forget these people's looks, and drop their tracks with no event. One who is in view gets a new track."""
        if self._last is not None:
            self._identities.update(self._moment, self._associator.erase(identities))
            self._identities.erase(identities)
            self._counter.erase(identities)

    def close(self, reason: EndReason) -> Frame | None:
        """End every track. What it knows of the scene is kept, and it may be given more pictures."""
        if self._last is None:
            return None
        self._end_tracks(reason)
        return self._frame(self._last)

    def _frame(self, picture: Picture) -> Frame:
        return self._counter.follow(self._report.frame(picture), self.layout)

    def _lap(self, stage: str, result: Result) -> Result:
        """Charge `stage` with the time since the last lap."""
        before_s, self._lap_s = self._lap_s, perf_counter()
        self.stage_s[stage] += self._lap_s - before_s
        return result

    def _arrive(self, picture: Picture) -> Moment:
        if self._last is None:
            self._begin(picture)
        elapsed_s = picture.offset_s - self._last.offset_s if self._last else FIRST_ELAPSED_S
        if elapsed_s > MAX_ELAPSED_S:
            self._end_tracks(EndReason.LOST)
        self._last = picture
        self._moment = Moment(picture.offset_s, min(max(elapsed_s, 1e-3), MAX_ELAPSED_S), picture.time, picture.number)
        return self._moment

    def _end_tracks(self, reason: EndReason) -> None:
        self._identities.update(self._moment, self._associator.close(self._moment, reason))

    def _begin(self, picture: Picture) -> None:
        """The working size is fixed from here on, so tracks outlast a change of resolution."""
        shape = self._scene.shape if self._scene else working_shape(picture.width, picture.height)
        if self._scene is None and self._memory:
            self._scene = Scene.from_bytes(self._memory, shape)
        self._scene, self._memory = self._scene or Scene.starting_from(shrink(picture, *shape)), None
        self._roster = Roster()
        self._report = Report(self.camera, self._roster, shape, self._setup.calibration)
        self._ingest = Ingest(self._scene, self._setup)
        self._associator = Associator(self._roster, self._report, relink=self._setup.relink, labels=self._setup.labels)


def use_one_thread() -> None:
    """For a process of our own. On pictures this small, OpenCV's thread pool burns more time than it saves."""
    cv2.setNumThreads(1)


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, by tracking two bars that cross, and then come again."""
    pipeline = Pipeline("warm-up")
    chroma = np.full((288, 384), 128, np.uint8)
    for number in range(40):
        luma = np.full((576, 768 + number % 2), 128, np.uint8)[:, :768]  # with padded rows, and without
        if number:
            gone = 160 + 20 * (number % 20)
            luma[200:360, gone : gone + 48], luma[220:380, 720 - gone : 768 - gone] = 220, 40
        pipeline.step(Picture(luma, chroma, chroma, number + 1, number / 8, number / 8))
        if number % 20 == 19:
            pipeline.close(EndReason.SHUTDOWN)
    relinking.warm_up()
    counter.warm_up()
