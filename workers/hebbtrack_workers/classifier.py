"""The classifier worker: scores each patch for each track, and learns the patches that the associator labels."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from hebbtrack_models import evidence
from hebbtrack_models.arrays import Integers, Singles
from hebbtrack_models.learners.interface import Learner
from hebbtrack_workers.attention import Doubt, Ration
from hebbtrack_workers.messages import Attended, Lesson, Moment, Opinions, Patches, Predictions, Sightings


class Classifier:
    def __init__(self, learner: Learner, patches_per_s: float = math.inf) -> None:
        self._learner = learner
        self._attention = Doubt() if patches_per_s == math.inf else Ration(patches_per_s)
        self._scale = evidence.first_scale()

    def attend(self, moment: Moment, sightings: Sightings) -> Attended:
        return self._attention.choose(moment, sightings.windows)

    def judge(self, attended: Attended, patches: Patches | None, predictions: Predictions) -> Opinions:
        """There are no `patches` if it chose none."""
        self._labels, self._attended = predictions.labels, attended
        if patches is None:
            return Opinions(np.zeros((len(attended.viewed_s), len(self._labels)), np.float32), attended.viewed_s)
        self._codes = self._learner.encode(*patches)
        self._scores = self._learner.scores(self._codes, self._labels)
        weighed = evidence.weigh(self._scores, self._scale, attended.chosen, len(attended.viewed_s))
        return Opinions(weighed, attended.viewed_s)

    def recall(self, windows: Sequence[int], labels: Sequence[int]) -> Singles:
        """The evidence for any labels that are still known, as `windows` of the last judgement x labels."""
        scores = self._learner.scores(self._codes.take(self._rows(windows), axis=0), labels)
        return evidence.weigh(scores, self._scale, np.arange(len(windows)), len(windows))

    def learn(self, lesson: Lesson) -> None:
        if not lesson.labelled:
            return
        labels, rows = list(lesson.labelled), self._rows(lesson.labelled.values())
        self._learner.learn(self._codes.take(rows, axis=0), labels)
        columns = np.array([self._labels.index(label) if label in self._labels else -1 for label in labels])
        evidence.calibrate(self._scale, self._scores, rows, columns, self._attended.chosen, self._attended.viewed_s)

    def forget(self, labels: Sequence[int]) -> None:
        for label in labels:
            self._learner.forget(label)

    def _rows(self, windows: Iterable[int]) -> Integers:
        """Among the chosen windows."""
        return self._attended.chosen.searchsorted(list(windows))
