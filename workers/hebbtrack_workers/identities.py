"""The identity matcher: recognises those who left and come back.

The learner of a track that ends is kept for a while. Each running track shows those learners a clear patch now and
then, and a flow gives every remembered identity to at most one of them.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hebbtrack_models import flow
from hebbtrack_models.arrays import Doubles, Flags, Integers, Singles, kernel
from hebbtrack_workers.attention import LOOK_S
from hebbtrack_workers.classifier import Classifier
from hebbtrack_workers.messages import Lesson, Match, Moment, Visit

LEAST_LOOKS = 4
EAGER_LOOKS, LATER_LOOK_S = 8, 4 * LOOK_S  # the first tell most, and each is shown to every remembered learner
MAX_LOOKS = 25  # more would add nothing but work
LEAST_EVIDENCE = 1.2  # a wrong match is worse than none
LEAST_LEAD = 0.3  # over the next likeliest identity
LOYALTY = 0.4  # so that a close call is not announced back and forth
MAX_VISITS_EACH = 3


@dataclass(slots=True)
class _Candidate:
    """A running track."""

    evidence: Doubles
    """For each remembered visit, the sum of its looks' likelihood ratios, and below that their number.

    The mean of ratios, unlike that of their logarithms, lets the sides of a person that were seen before speak loudest.
    """
    own_identity: str
    looks: int = 0
    look_due_s: float = -math.inf


class Identities:
    def __init__(self, classifier: Classifier, remember_s: float, max_visits: int) -> None:
        self._classifier = classifier
        self._remember_s = remember_s
        self._max_visits = max_visits
        self._candidates: dict[int, _Candidate] = {}
        self._remembered: list[Visit] = []
        """In order of departure."""
        self._remember([])

    def update(self, moment: Moment, lesson: Lesson) -> None:
        """Remember the tracks that ended, and let go of those that came to nothing."""
        if not (lesson.forgotten or lesson.departed):
            return
        for label in [*lesson.forgotten, *(visit.label for visit in lesson.departed)]:
            self._candidates.pop(label, None)
        self._classifier.forget(lesson.forgotten)
        if lesson.departed:
            self._sift(moment, lesson.departed)

    def expire(self, moment: Moment) -> None:
        if self._remembered and self._remembered[0].end_s + self._remember_s <= moment.offset_s:
            self._sift(moment, [])

    def erase(self, identities: Collection[str]) -> None:
        self._remember([visit for visit in self._remembered if visit.identity not in identities])

    def review(self, moment: Moment, lesson: Lesson, present: Callable[[], list[Visit]]) -> list[Match]:
        """`present` gives the confirmed tracks."""
        due = [label for label in lesson.labelled if self._is_due(label, moment)] if self._remembered else []
        if not due:
            return []
        visits = {visit.label: visit for visit in present()}
        if not (due := [label for label in due if label in visits]):
            return []
        evidence = self._classifier.recall([lesson.labelled[label] for label in due], self._labels)
        for label, ratios in zip(due, np.exp(evidence), strict=True):
            self._look(moment, visits[label], ratios)
        deciding = {label: visit for label, visit in visits.items() if self._is_deciding(visit)}
        held = [visit.identity for label, visit in visits.items() if label not in deciding]
        return self._decide(list(deciding.values()), held) if deciding else []

    def _sift(self, moment: Moment, departed: list[Visit]) -> None:
        kept: list[Visit] = []
        counts: Counter[str] = Counter()
        for visit in reversed(self._remembered + departed):
            counts[visit.identity] += 1
            if counts[visit.identity] <= MAX_VISITS_EACH and visit.end_s + self._remember_s > moment.offset_s:
                kept.append(visit)
        self._remember(kept[: self._max_visits][::-1], departed)

    def _remember(self, kept: list[Visit], departed: Sequence[Visit] = ()) -> None:
        """Keep these of the remembered and the `departed` visits, and forget the others."""
        columns = {visit.label: column for column, visit in enumerate(self._remembered)}
        self._labels = [visit.label for visit in kept]
        labels = set(self._labels)
        self._classifier.forget([visit.label for visit in (*self._remembered, *departed) if visit.label not in labels])
        old_columns = [columns[label] for label in self._labels if label in columns]
        for candidate in self._candidates.values():
            before, candidate.evidence = candidate.evidence, np.zeros((2, len(kept)))
            candidate.evidence[:, : len(old_columns)] = before[:, old_columns]
        self._remembered = kept
        self._names = {name: number for number, name in enumerate(dict.fromkeys(visit.identity for visit in kept))}
        self._owners = np.array([self._names[visit.identity] for visit in kept], np.int64)
        self._ends_s = np.array([visit.end_s for visit in kept], np.float64)

    def _is_due(self, label: int, moment: Moment) -> bool:
        candidate = self._candidates.get(label)
        return candidate is None or (candidate.looks < MAX_LOOKS and moment.offset_s >= candidate.look_due_s)

    def _look(self, moment: Moment, visit: Visit, ratios: Singles) -> None:
        if visit.label not in self._candidates:
            self._candidates[visit.label] = _Candidate(np.zeros((2, len(ratios))), visit.identity)
        candidate = self._candidates[visit.label]
        candidate.looks += 1
        period_s = LOOK_S if candidate.looks < EAGER_LOOKS else LATER_LOOK_S
        candidate.look_due_s = (moment.offset_s // period_s + 1) * period_s  # all at once, for one flow
        _count(candidate.evidence, ratios)

    def _is_deciding(self, visit: Visit) -> bool:
        """Not if it has seen too little, or if the visits that it was matched by are no longer remembered."""
        candidate = self._candidates.get(visit.label)
        if candidate is None or candidate.looks < LEAST_LOOKS:
            return False
        return visit.identity == candidate.own_identity or visit.identity in self._names

    def _decide(self, deciding: list[Visit], held: list[str]) -> list[Match]:
        """No identity that another track has `held` is given away."""
        candidates, names = [self._candidates[visit.label] for visit in deciding], list(self._names)
        current = [self._names.get(visit.identity, -1) for visit in deciding]
        taken = np.zeros(len(names), np.bool_)
        taken[[self._names[name] for name in held if name in self._names]] = True
        sums, starts_s = np.array([each.evidence for each in candidates]), np.array([v.start_s for v in deciding])
        evidence, *costs = _network(sums, starts_s, np.array(current), self._owners, self._ends_s, taken)
        rows, columns = flow.assign(*costs)
        chosen, matches = dict(zip(rows.tolist(), columns.tolist(), strict=True)), []
        for row, visit in enumerate(deciding):
            identity = names[chosen[row]] if row in chosen else candidates[row].own_identity
            if identity != visit.identity:
                odds = evidence[row, chosen[row]] if row in chosen else -evidence[row, current[row]]
                matches.append(Match(visit.label, identity, (1 + math.tanh(odds)) / 2))
        return matches


@kernel
def _count(evidence: Doubles, ratios: Singles) -> None:
    for visit, ratio in enumerate(ratios):
        evidence[0, visit] += ratio
        evidence[1, visit] += 1


@kernel
def _network(
    sums: Doubles, starts_s: Doubles, current: Integers, owners: Integers, ends_s: Doubles, taken: Flags
) -> tuple[Doubles, Doubles, Doubles, Doubles]:
    """The evidence for each identity (tracks x identities), by the visit that is most alike, and the flow's costs.

    One that was in view at the same time as the track is ruled out.
    """
    evidence = np.full((len(sums), len(taken)), -np.inf)
    costs, miss_costs = np.empty_like(evidence), np.empty(len(sums))
    for row in range(len(sums)):
        for visit, owner in enumerate(owners):
            mean = sums[row, 0, visit] / max(sums[row, 1, visit], LEAST_LOOKS)
            evidence[row, owner] = max(evidence[row, owner], math.log(mean + 1e-9))
        for visit, owner in enumerate(owners):
            if taken[owner] or ends_s[visit] >= starts_s[row]:
                evidence[row, owner] = -np.inf
        first = second = -np.inf
        for owner in range(len(taken)):
            favoured = evidence[row, owner] + LOYALTY * (owner == current[row])
            costs[row, owner], first, second = -favoured, max(first, favoured), max(second, min(first, favoured))
        miss_costs[row] = -(LEAST_EVIDENCE if current[row] >= 0 else max(LEAST_EVIDENCE, second + LEAST_LEAD))
    return evidence, costs, miss_costs, np.zeros(len(taken))
