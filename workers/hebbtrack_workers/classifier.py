"""The classifier worker: scores each patch for each track, and learns the patches that the associator labels."""

import math
from collections.abc import Sequence

import numpy as np

from hebbtrack_models import evidence
from hebbtrack_models.arrays import Singles
from hebbtrack_models.learners.interface import Learner
from hebbtrack_workers.messages import Lesson, Moment, Opinions, Predictions, Sightings

SCALE_MEMORY_S = 20.0


class Classifier:
    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._scale = evidence.first_scale()

    def judge(self, sightings: Sightings, predictions: Predictions) -> Opinions:
        codes = self._learner.encode(sightings.patches, sightings.masks)
        self._labels = predictions.labels
        self._scores = self._learner.scores(codes, predictions.labels)
        return Opinions(codes, evidence.weigh(self._scores, self._scale))

    def recall(self, codes: Singles, labels: Sequence[int]) -> Singles:
        """The evidence for any labels that are still known, as codes x labels."""
        return evidence.weigh(self._learner.scores(codes, labels), self._scale)

    def learn(self, moment: Moment, opinions: Opinions, lesson: Lesson) -> None:
        if not lesson.labelled:
            return
        windows = np.fromiter(lesson.labelled.values(), np.int64)
        self._learner.learn(opinions.codes[windows], list(lesson.labelled))
        own = np.equal.outer(list(lesson.labelled), self._labels)
        evidence.calibrate(self._scale, self._scores[windows], own, 1 - math.exp(-moment.elapsed_s / SCALE_MEMORY_S))

    def forget(self, labels: Sequence[int]) -> None:
        for label in labels:
            self._learner.forget(label)
