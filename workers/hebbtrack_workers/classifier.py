"""The classifier worker: scores each patch for each track, and learns the patches that the associator labels."""

import math

import numpy as np

from hebbtrack_models.learners.interface import Learner
from hebbtrack_workers.messages import Lesson, Moment, Opinions, Predictions, Sightings

# A score is judged by its distance from 1, against the distances that this camera's own and rival patches have.
FIRST_OWN, FIRST_RIVAL = 0.06, 0.4
NEUTRAL_SHARE = 0.55  # of the way from own to rival; past the middle, since a look drifts while its owner is hidden
EVIDENCE_SPAN = 6.0  # from a typical rival to a typical own patch
MAX_EVIDENCE = 4.0
SCALE_MEMORY_S = 20.0


class Classifier:
    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self._own, self._rival = math.log(FIRST_OWN), math.log(FIRST_RIVAL)

    def judge(self, sightings: Sightings, predictions: Predictions) -> Opinions:
        self._codes = self.learner.encode(sightings.patches, sightings.masks)
        self._distances = np.log(np.maximum(1 - self.learner.scores(self._codes, predictions.labels), 1e-3))
        self._labels = predictions.labels
        span = max(self._rival - self._own, 1.0)
        evidence = (self._own + NEUTRAL_SHARE * span - self._distances) * np.float32(EVIDENCE_SPAN / span)
        return Opinions(np.nan_to_num(np.clip(evidence, -MAX_EVIDENCE, MAX_EVIDENCE)))

    def learn(self, moment: Moment, lesson: Lesson) -> None:
        rows = np.flatnonzero(lesson.trusted)
        labels = [lesson.labels[row] for row in rows]
        self.learner.learn(self._codes[lesson.windows[rows]], labels)
        rate = moment.elapsed_s / SCALE_MEMORY_S
        for window, label in zip(lesson.windows[rows], labels, strict=True):
            for other, distance in zip(self._labels, self._distances[window].tolist(), strict=True):
                if math.isnan(distance):
                    continue
                if other == label:
                    self._own += rate * (distance - self._own)
                else:
                    self._rival += rate / len(self._labels) * (distance - self._rival)
        for label in lesson.forgotten:
            self.learner.forget(label)
