"""The classifier worker: scores each patch for each track, and learns the patches that the associator labels."""

import math
from collections.abc import Sequence

import numpy as np

from hebbtrack_models import evidence
from hebbtrack_models.arrays import Flags, Singles
from hebbtrack_models.learners.interface import NO_OPINION, Learner
from hebbtrack_workers.attention import Attention
from hebbtrack_workers.messages import Lesson, Moment, Opinions, Predictions, Sightings

SCALE_MEMORY_S = 20.0


class Classifier:
    def __init__(self, learner: Learner, patches_per_s: float = math.inf) -> None:
        self._learner = learner
        self._attention = Attention(patches_per_s)
        self._scale = evidence.first_scale()

    def judge(self, moment: Moment, sightings: Sightings, predictions: Predictions) -> Opinions:
        viewed_s = self._attention.choose(moment, sightings.windows)
        chosen = slice(None) if viewed_s.all() else viewed_s > 0
        codes = self._learner.encode(sightings.patches[chosen], sightings.masks[chosen])
        self._labels = predictions.labels
        self._scores = _spread(self._learner.scores(codes, predictions.labels), chosen, NO_OPINION)
        return Opinions(_spread(codes, chosen, 0.0), evidence.weigh(self._scores, self._scale), viewed_s)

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


def _spread(rows: Singles, chosen: Flags | slice, blank: float) -> Singles:
    """A row for every window, from the rows of the chosen ones."""
    if isinstance(chosen, slice):
        return rows
    result = np.full((len(chosen), rows.shape[1]), blank, np.float32)
    result[chosen] = rows
    return result
