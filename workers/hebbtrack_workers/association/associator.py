"""The associator: gives windows to tracks by a minimum-cost flow, and decides what becomes of the tracks."""

import math
from collections.abc import Collection

import numpy as np

from hebbtrack_models import dissimilarity, flow, motion, views
from hebbtrack_models.arrays import Doubles, Integers, Singles
from hebbtrack_models.views import View
from hebbtrack_models.windows import NOBODY
from hebbtrack_workers.association import relinking
from hebbtrack_workers.association.lifecycle import Life
from hebbtrack_workers.association.report import Report
from hebbtrack_workers.association.roster import Roster
from hebbtrack_workers.messages import Lesson, Match, Moment, Opinions, Predictions, Sightings, Visit
from hebbtrack_workers.results import EndReason

RELINK_S = 0.1


class Associator:
    def __init__(self, report: Report, *, relink: bool) -> None:
        self.roster = Roster()
        self._report = report
        self._relink_due_s = -math.inf if relink else math.inf
        self._departed: list[Life] = []
        self._dropped: list[Life] = []

    def predict(self, moment: Moment, heights: Singles) -> Predictions:
        targets = self.roster.targets
        priors = motion.predict(targets, moment.elapsed_s, heights)
        return Predictions(priors, targets["confirmed"].copy(), [life.label for life in self.roster.lives])

    def update(self, moment: Moment, predictions: Predictions, sightings: Sightings, opinions: Opinions) -> Lesson:
        roster, windows, heights = self.roster, sightings.windows, sightings.heights
        costs = dissimilarity.arcs(predictions.priors, predictions.confirmed, windows, opinions.evidence)
        rows, columns = flow.assign(*costs)
        matched = np.full(len(roster.lives), -1)
        matched[rows] = columns
        motion.correct(roster.targets, windows, matched, moment.elapsed_s, heights, sightings.boxy_girth)
        motion.hide(roster.targets, sightings.hiding, matched, moment.elapsed_s, heights)
        roster.weigh(windows, matched, opinions, moment.elapsed_s)
        if born := sorted(set(np.flatnonzero(windows["slot"] == NOBODY).tolist()) - set(columns.tolist())):
            roster.add(windows.take(born))
            matched = np.append(matched, born)
        seen = views.survey(roster.targets, windows, matched, heights)
        for life, view in zip(roster.lives, seen, strict=True):
            life.record(moment, view)
        self._relink(moment)
        for row, (life, view) in enumerate(zip(roster.lives, seen, strict=True)):
            if life not in self._dropped:
                self._advance(moment, row, life, view)
        return self._lesson(matched, opinions.viewed_s)

    def present(self) -> list[Visit]:
        return [life.visit() for life in self.roster.lives if life.confirmed]

    def identify(self, moment: Moment, matches: list[Match]) -> None:
        for match in matches:
            life = next(life for life in self.roster.lives if life.label == match.label)
            previous, life.identity = life.identity, match.identity
            self._report.identify(moment, life, previous, match.score)

    def close(self, moment: Moment, reason: EndReason) -> Lesson:
        for life in self.roster.lives:
            self._end(moment, life, reason)
        return self._blind_lesson()

    def erase(self, identities: Collection[str]) -> Lesson:
        self._dropped += [life for life in self.roster.lives if life.identity in identities]
        return self._blind_lesson()

    def _advance(self, moment: Moment, row: int, life: Life, view: View) -> None:
        if reason := life.ending(view):
            self._end(moment, life, reason)
        elif life.is_part and (whole := self._carrier(view.part_of)):
            self._absorb(moment, life, whole)
        elif life.confirmed:
            life.mature(moment.offset_s, self.roster.looks_like_itself(row))
            if change := life.change():
                self._report.change(moment, life, change)
        elif life.confirm(view):
            self.roster.targets["confirmed"][row] = True
            self._report.start(moment, life)

    def _carrier(self, slot: int) -> Life | None:
        """The confirmed track whose body has `slot`, unless it has just ended."""
        for life, its_slot in zip(self.roster.lives, self.roster.targets["slot"].tolist(), strict=True):
            if its_slot == slot and life.confirmed and life not in self._departed + self._dropped:
                return life
        return None

    def _end(self, moment: Moment, life: Life, reason: EndReason) -> None:
        (self._departed if life.confirmed else self._dropped).append(life)
        if life.confirmed:
            self._report.end(moment, life, reason)

    def _absorb(self, moment: Moment, life: Life, into: Life) -> None:
        self._dropped.append(life)
        if life.confirmed:
            self._report.merge(moment, life, into)

    def _relink(self, moment: Moment) -> None:
        if moment.offset_s < self._relink_due_s:
            return
        self._relink_due_s = moment.offset_s + RELINK_S
        lives = self.roster.lives
        for link in relinking.find_links(self.roster, moment.offset_s):
            life, other = link.past, lives[link.body]
            if other is life or life in self._dropped or other in self._dropped:
                continue  # an earlier link of the same cycle has seen to it
            since = relinking.splice(life.trail, other.trail, link.joint)
            self.roster.exchange(lives.index(life), link.body)
            if other.fresh:
                self._absorb(moment, other, life)
            else:
                self._report.swap(moment, life, other, since)

    def _blind_lesson(self) -> Lesson:
        return self._lesson(np.full(len(self.roster.lives), -1), np.zeros(0))

    def _lesson(self, matched: Integers, viewed_s: Doubles) -> Lesson:
        """Clears away the tracks that are over."""
        roster, departed, dropped = self.roster, self._departed, self._dropped
        if over := {*departed, *dropped}:
            rows = [row for row, life in enumerate(roster.lives) if life not in over]
            roster.keep(rows)
            matched = matched.take(rows)
            self._departed, self._dropped = [], []
        pairs = [(life, window) for life, window in zip(roster.lives, matched.tolist(), strict=True) if window >= 0]
        return Lesson(
            roster.targets,
            matched,
            walking=[window for life, window in pairs if life.confirmed and life.body.clear_s and not life.stopped],
            labelled={life.label: window for life, window in pairs if life.teaches and viewed_s[window]},
            departed=[life.visit() for life in departed],
            forgotten=[life.label for life in dropped],
        )
