"""The associator: gives windows to tracks by a minimum-cost flow, and reports what becomes of the tracks."""

import itertools
import math

import numpy as np

from hebbtrack_models import dissimilarity, flow, motion
from hebbtrack_models.arrays import Doubles, Integers, Record, Records, Singles
from hebbtrack_models.perspective import height_at
from hebbtrack_models.windows import NOBODY
from hebbtrack_workers.association.lifecycle import Life, View
from hebbtrack_workers.association.relinking import Link, relink
from hebbtrack_workers.association.report import Report
from hebbtrack_workers.association.trail import Step
from hebbtrack_workers.messages import Lesson, Moment, Opinions, Predictions, Sightings
from hebbtrack_workers.results import EndReason, EventType

MISS_COST, BIRTH_COST = 3.5, 3.5
TENTATIVE_COST = 0.5
EVIDENCE_MEMORY_S = 1.0
FULL_EVIDENCE_S = 0.4
READY_S = 0.2
TRUSTED_AFTER_S = 0.6
GIVE_UP_S = 3.0
FRESH_S = 3.0
RELINK_S = 0.1
PART_S = 0.4


class Associator:
    def __init__(self, report: Report) -> None:
        self._report = report
        self.targets: Records = np.zeros(0, motion.TARGET)
        self.lives: list[Life] = []
        self._evidence: Doubles = np.zeros((0, 0))
        """Bodies x labels: the classifier's evidence, summed over the last second's views."""
        self._evidence_s: Doubles = np.zeros(0)
        self._labels = itertools.count()
        self._forgotten: list[int] = []
        self._relink_due_s = 0.0

    def predict(self, moment: Moment, heights: Singles) -> Predictions:
        self._priors = motion.predict(self.targets, moment.elapsed_s, heights)
        return Predictions(self._priors, self.targets["confirmed"], [life.label for life in self.lives])

    def update(self, moment: Moment, sightings: Sightings, opinions: Opinions) -> Lesson:
        matched = self._match(sightings, opinions)
        self._correct(moment, sightings, matched)
        self._weigh(moment, sightings, opinions, matched)
        matched = self._bear(moment, sightings, matched)
        views = [self._view(moment, sightings, row, window) for row, window in enumerate(matched.tolist())]
        for life, view in zip(self.lives, views, strict=True):
            life.record(view, moment.elapsed_s)
        gone = self._relink(moment)
        for row, (life, view) in enumerate(zip(self.lives, views, strict=True)):
            if row not in gone and not self._advance(moment, row, life, view):
                gone.add(row)
        if gone:
            matched = np.delete(matched, list(gone))
            self._remove(list(gone))
        self._report.tracks(moment, self.lives, self.targets)
        forgotten, self._forgotten = self._forgotten, []
        return Lesson(
            self.targets,
            matched,
            [life.label for life in self.lives],
            np.array(
                [
                    life.confirmed
                    and life.clear_s > 0
                    and life.doubt_since_s is None
                    or (life.fresh and life.sightings > 1 and life.trail.steps[-1].weight > 0.5)
                    for life in self.lives
                ],
                bool,
            ),
            np.array([life.confirmed and not life.stopped and life.clear_s > 0 for life in self.lives], bool),
            forgotten,
        )

    def close(self, moment: Moment, reason: EndReason) -> None:
        for life in self.lives:
            if life.confirmed:
                self._report.end(moment, life, reason)
        self._remove(list(range(len(self.lives))))

    def _match(self, sightings: Sightings, opinions: Opinions) -> Integers:
        costs = dissimilarity.costs(self._priors, sightings.windows, opinions.evidence)
        tentative = ~self.targets["confirmed"]
        costs[tentative] += np.where(sightings.windows["slot"] == NOBODY, TENTATIVE_COST, np.inf)
        rows, columns = flow.assign(
            costs,
            np.full(len(costs), MISS_COST),
            np.where(sightings.windows["slot"] == NOBODY, BIRTH_COST, 2 * BIRTH_COST),
        )
        matched = np.full(len(costs), -1)
        matched[rows] = columns
        return matched

    def _correct(self, moment: Moment, sightings: Sightings, matched: Integers) -> None:
        motion.correct(
            self.targets, sightings.windows, matched, moment.elapsed_s, sightings.heights, sightings.boxy_girth
        )
        motion.hide(self.targets, sightings.hiding, matched, moment.elapsed_s, sightings.heights)

    def _weigh(self, moment: Moment, sightings: Sightings, opinions: Opinions, matched: Integers) -> None:
        support = self.targets["support"]
        kept = np.where(support < 0.35, 0.0, math.exp(-moment.elapsed_s / EVIDENCE_MEMORY_S))
        seen = matched >= 0
        weights = moment.elapsed_s * support[seen] ** 2 * (1 - sightings.windows["overlap"][matched[seen]]) ** 2
        self._evidence *= kept[:, None]
        self._evidence_s *= kept
        self._evidence[seen] += weights[:, None] * opinions.evidence[matched[seen]]
        self._evidence_s[seen] += weights

    def _bear(self, moment: Moment, sightings: Sightings, matched: Integers) -> Integers:
        taken = set(matched.tolist())
        born = [j for j, slot in enumerate(sightings.windows["slot"].tolist()) if slot == NOBODY and j not in taken]
        if not born:
            return matched
        used = set(self.targets["slot"].tolist())
        free = (slot for slot in itertools.count() if slot not in used)
        added = np.zeros(len(born), motion.TARGET)
        for target, j, slot in zip(added, born, free, strict=False):
            motion.start(target, sightings.windows[j])
            target["slot"] = slot
            self.lives.append(Life(next(self._labels), _step(moment, target)))
        self.targets = np.concatenate([self.targets, added], dtype=motion.TARGET)
        evidence = np.zeros((len(self.lives), len(self.lives)))
        evidence[: len(matched), : len(matched)] = self._evidence
        self._evidence, self._evidence_s = evidence, np.append(self._evidence_s, np.zeros(len(born)))
        return np.append(matched, born)

    def _view(self, moment: Moment, sightings: Sightings, row: int, window: int) -> View:
        target = self.targets[row]
        step = _step(moment, target)
        rows, columns = self._report.shape
        across = min(step.x + step.width / 2, columns) - max(step.x - step.width / 2, 0)
        down = min(step.y + step.height / 2, rows) - max(step.y - step.height / 2, 0)
        inside = min(across / step.width, 1.6 * down / step.height)
        margin = min(step.x, columns - step.x) - step.width / 2, min(step.y, rows - step.y) - step.height / 2
        return View(
            step,
            overlap=float(sightings.windows["overlap"][window]) if window >= 0 else 1.0,
            covered=float(target["covered"]),
            liveness=float(sightings.windows["liveness"][window]) if window >= 0 else 0.0,
            inside=inside,
            part_of=int(sightings.windows["part_of"][window])
            if window >= 0 and target["apart_s"] < motion.APART_S
            else NOBODY,
            at_edge=min(margin) < 1,
            typical_height=height_at(sightings.heights, step.x, step.y),
        )

    def _advance(self, moment: Moment, row: int, life: Life, view: View) -> bool:
        """Returns whether the track goes on."""
        if reason := life.ending(view):
            if life.confirmed:
                self._report.end(moment, life, reason)
            return False
        if view.part_of != NOBODY and life.part_s > PART_S and life.confirmed:
            self._report.merge(moment, life, self.lives[self.targets["slot"].tolist().index(view.part_of)])
            return False
        if not life.confirmed:
            if life.is_real(view):
                life.confirmed = self.targets["confirmed"][row] = True
                life.confirmed_s = moment.offset_s
                self._report.start(moment, life)
            return True
        if change := life.change(view.step):
            self._report.change(moment, life, change)
        life.fresh &= moment.offset_s - life.confirmed_s < FRESH_S
        if life.clear_s >= (TRUSTED_AFTER_S if self._evidence[row, row] >= 0 else GIVE_UP_S):
            life.doubt_since_s = None
        return True

    def _relink(self, moment: Moment) -> set[int]:
        """Returns the rows that are left with no track."""
        if moment.offset_s < self._relink_due_s or all(life.doubt_since_s is None for life in self.lives):
            return set()
        self._relink_due_s = moment.offset_s + RELINK_S
        evidence = self._evidence / np.maximum(self._evidence_s, FULL_EVIDENCE_S)[:, None]
        ready = [
            weight >= READY_S and life.liveness > 0.5 and (life.confirmed or life.sightings >= 3)
            for weight, life in zip(self._evidence_s.tolist(), self.lives, strict=True)
        ]
        links = relink(self.lives, evidence, ready, moment.offset_s)
        gone: set[int] = set()
        rows = {life: row for row, life in enumerate(self.lives)}
        for life, link in [(self.lives[link.past], link) for link in links]:
            if self.lives.index(life) not in gone and link.body not in gone and self.lives[link.body] is not life:
                gone |= self._exchange(moment, self.lives.index(life), link)
        return gone

    def _exchange(self, moment: Moment, row: int, link: Link) -> set[int]:
        """Give the track in `row` the body of `link`, and that body's track the body in `row`."""
        life, other = self.lives[row], self.lives[link.body]
        mine = life.trail.steps[life.trail.index(link.until_s) :]
        theirs = other.trail.steps[other.trail.index(link.from_s) :]
        unseen = [step._replace(weight=0.0) for step in mine if step.offset_s < link.from_s]
        life.trail.replace(link.until_s, unseen + theirs)
        life.take_body(other)
        self.lives[row], self.lives[link.body] = other, life
        self._evidence[:, [row, link.body]] = self._evidence[:, [link.body, row]]
        self.targets["confirmed"][link.body] = True
        if other.fresh:
            if other.confirmed:
                self._report.merge(moment, other, life)
            return {row}
        other.trail.replace(link.from_s, [step for step in mine if step.offset_s >= link.from_s])
        self._report.swap(moment, life, other, theirs[0].time)
        return set()

    def _remove(self, rows: list[int]) -> None:
        kept = np.ones(len(self.lives), bool)
        kept[rows] = False
        self._forgotten += [self.lives[row].label for row in rows]
        self.lives = list(itertools.compress(self.lives, kept))
        self.targets = self.targets[kept]
        self._evidence, self._evidence_s = self._evidence[kept].compress(kept, axis=1), self._evidence_s[kept]


def _step(moment: Moment, target: Record) -> Step:
    x, y, width, height, *_ = values = target.item()
    return Step(moment.offset_s, moment.time, moment.number, x, y, width, height, float(target["support"]))
