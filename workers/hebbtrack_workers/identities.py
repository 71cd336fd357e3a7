"""The identity matcher: recognises those who left and come back.

The learner of a track that ends is kept for a while. Each running track shows those learners a clear patch now and
then, and a flow gives every remembered identity to at most one of them.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from hebbtrack_models import flow
from hebbtrack_models.arrays import Doubles, Flags
from hebbtrack_workers.classifier import Classifier
from hebbtrack_workers.messages import Lesson, Match, Moment, Opinions, Visit

LOOK_S = 0.4  # patches that are closer in time say the same
LEAST_LOOKS = 4
MAX_LOOKS = 75  # more would add nothing but work
LEAST_EVIDENCE = 1.2  # a wrong match is worse than none
LEAST_LEAD = 0.3  # over the next likeliest identity
LOYALTY = 0.4  # so that a close call is not announced back and forth
MAX_VISITS_EACH = 3


@dataclass(slots=True)
class _Candidate:
    """A running track."""

    own_identity: str
    looks: int = 0
    look_due_s: float = -math.inf
    evidence: dict[int, tuple[float, int]] = field(default_factory=dict)
    """By remembered label, the sum of its looks' likelihood ratios, and their number.

    The mean of ratios, unlike that of their logarithms, lets the sides of a person that were seen before speak loudest.
    """


class Identities:
    def __init__(self, classifier: Classifier, remember_s: float, max_visits: int) -> None:
        self._classifier = classifier
        self._remember_s = remember_s
        self._max_visits = max_visits
        self._remembered: list[Visit] = []
        """In order of departure."""
        self._candidates: dict[int, _Candidate] = {}

    def update(self, moment: Moment, lesson: Lesson) -> None:
        """Remember the tracks that ended, and let go of all that is no longer needed."""
        for label in [*lesson.forgotten, *(visit.label for visit in lesson.departed)]:
            self._candidates.pop(label, None)
        dropped = []
        for visit in lesson.departed:
            self._remembered.append(visit)
            dropped += [other for other in self._remembered if other.identity == visit.identity][:-MAX_VISITS_EACH]
            self._remembered = [other for other in self._remembered if other not in dropped]
        while self._remembered and (
            len(self._remembered) > self._max_visits or self._remembered[0].end_s + self._remember_s <= moment.offset_s
        ):
            dropped.append(self._remembered.pop(0))
        self._classifier.forget([*lesson.forgotten, *(visit.label for visit in dropped)])

    def erase(self, identities: Collection[str]) -> None:
        self._classifier.forget([visit.label for visit in self._remembered if visit.identity in identities])
        self._remembered = [visit for visit in self._remembered if visit.identity not in identities]

    def review(self, moment: Moment, opinions: Opinions, lesson: Lesson, present: list[Visit]) -> list[Match]:
        if not self._remembered or not self._look(moment, opinions, lesson, present):
            return []
        names = list(dict.fromkeys(visit.identity for visit in self._remembered))
        held = {visit.identity: visit.label for visit in present}
        deciding = [visit for visit in present if self._is_deciding(visit, names)]
        if not deciding:
            return []
        rows = [visit.label for visit in deciding]
        evidence = np.array([self._evidence(visit, names) for visit in deciding])
        evidence[:, [name in held and held[name] not in rows for name in names]] = -np.inf
        chosen = dict(zip(*_choose(evidence, np.equal.outer([v.identity for v in deciding], names)), strict=True))
        matches = []
        for row, visit in enumerate(deciding):
            identity = names[chosen[row]] if row in chosen else self._candidates[visit.label].own_identity
            if identity != visit.identity:
                odds = evidence[row, chosen[row]] if row in chosen else -evidence[row, names.index(visit.identity)]
                matches.append(Match(visit.label, identity, (1 + math.tanh(odds)) / 2))
        return matches

    def _look(self, moment: Moment, opinions: Opinions, lesson: Lesson, present: list[Visit]) -> bool:
        """Returns whether anything new was seen."""
        due = []
        for visit in present:
            candidate = self._candidates.get(visit.label) or _Candidate(visit.identity)
            self._candidates[visit.label] = candidate
            if (
                visit.label in lesson.labelled
                and candidate.looks < MAX_LOOKS
                and moment.offset_s >= candidate.look_due_s
            ):
                due.append((candidate, lesson.labelled[visit.label]))
        if not due:
            return False
        labels = [visit.label for visit in self._remembered]
        evidence = self._classifier.recall(opinions.codes[[window for _, window in due]], labels)
        for (candidate, _), row in zip(due, np.exp(evidence).tolist(), strict=True):
            candidate.looks += 1
            candidate.look_due_s = (moment.offset_s // LOOK_S + 1) * LOOK_S  # all at once, for one flow
            before = [candidate.evidence.get(label, (0.0, 0)) for label in labels]
            sums = [(total + value, looks + 1) for (total, looks), value in zip(before, row, strict=True)]
            candidate.evidence = dict(zip(labels, sums, strict=True))
        return True

    def _is_deciding(self, visit: Visit, names: list[str]) -> bool:
        """Not if it has seen too little, or if the visits that it was matched by are no longer remembered."""
        candidate = self._candidates[visit.label]
        return candidate.looks >= LEAST_LOOKS and (visit.identity == candidate.own_identity or visit.identity in names)

    def _evidence(self, visit: Visit, names: list[str]) -> Doubles:
        """For each identity, by the visit that is most alike. One that was in view at the same time is ruled out."""
        candidate = self._candidates[visit.label]
        best = dict.fromkeys(names, -math.inf)
        for past in self._remembered:
            total, looks = candidate.evidence.get(past.label, (0.0, 0))
            best[past.identity] = max(best[past.identity], math.log(total / max(looks, LEAST_LOOKS) + 1e-9))
        for past in self._remembered:
            if past.end_s >= visit.start_s:
                best[past.identity] = -math.inf
        return np.array(list(best.values()))


def _choose(evidence: Doubles, current: Flags) -> tuple[list[int], list[int]]:
    """Pairs of rows and columns of `evidence` (tracks x identities)."""
    favoured = evidence + LOYALTY * current
    ranked = np.sort(np.column_stack([favoured, np.full(len(favoured), -np.inf)]), axis=1)
    least = np.maximum(LEAST_EVIDENCE, ranked[:, -2] + LEAST_LEAD)
    least[current.any(axis=1)] = LEAST_EVIDENCE
    rows, columns = flow.assign(-favoured, -least, np.zeros(evidence.shape[1]))
    return rows.tolist(), columns.tolist()
