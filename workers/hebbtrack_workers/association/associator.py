"""The associator: gives windows to tracks by a minimum-cost flow, and decides what becomes of the tracks."""

import math
from collections.abc import Collection

import numpy as np

from hebbtrack_models import dissimilarity, flow
from hebbtrack_models.arrays import Integers, Singles
from hebbtrack_models.views import VIEW
from hebbtrack_models.windows import WINDOW
from hebbtrack_workers.association import following, relinking, trail
from hebbtrack_workers.association.admission import Admission
from hebbtrack_workers.association.lifecycle import Turn
from hebbtrack_workers.association.report import Report
from hebbtrack_workers.association.roster import Roster, new_id
from hebbtrack_workers.messages import Lesson, Look, Match, Moment, Opinions, Predictions, Sightings, Visit
from hebbtrack_workers.results import EndReason, EventType

RELINK_S = 0.1

_ENDINGS = {Turn.LEFT: EndReason.LEFT, Turn.LOST: EndReason.LOST}
_CHANGES = {
    Turn.OCCLUDED: EventType.TRACK_OCCLUDED,
    Turn.RESUMED: EventType.TRACK_RESUMED,
    Turn.STOPPED: EventType.TRACK_STOPPED,
    Turn.MOVED: EventType.TRACK_MOVED,
}


class Associator:
    def __init__(self, roster: Roster, report: Report, *, relink: bool, labels: frozenset[str] | None = None) -> None:
        self.admission = Admission(roster, labels)
        self._roster = roster
        self._report = report
        self._relink_due_s = -math.inf if relink else math.inf
        self._departed: list[Visit] = []
        self._forgotten: list[int] = []

    def predict(self, moment: Moment, heights: Singles) -> Predictions:
        self.admission.wait(moment.elapsed_s)
        table = self._roster.table
        priors = np.zeros(len(table.targets), WINDOW)
        following.predict(table.targets, table.lives, moment.elapsed_s, heights, priors)
        return Predictions(priors, [name.label for name in self._roster.names])

    def update(
        self,
        moment: Moment,
        predictions: Predictions,
        sightings: Sightings,
        opinions: Opinions,
        look: Look | None = None,
    ) -> Lesson:
        roster, windows = self._roster, sightings.windows
        rows, columns = flow.assign(*dissimilarity.arcs(predictions.priors, windows, opinions.evidence))
        matched = following.match(roster.table, rows, columns, sightings, opinions, moment.elapsed_s)
        if len(matched) > len(roster.names):
            roster.add(windows.take(matched[len(roster.names) :]))
        if look is not None:
            for row in self.admission.heed(moment.offset_s, look, windows, matched):
                self._report.change(moment, row, EventType.TRACK_LABELLED)
        seen = np.zeros(len(matched), VIEW)
        roster.make_room(following.record(roster.table, windows, matched, sightings.heights, moment, seen))
        self._relink(moment)
        turns, teaching, walking = following.advance(roster.table, seen, matched, opinions.viewed_s, moment.offset_s)
        for row, turn, carrier in turns.tolist():
            self._announce(moment, row, turn, carrier)
        if self.admission.is_needed:
            for row in self.admission.admit():
                self._start(moment, row)
        labelled = {roster.names[row].label: matched.item(row) for row in teaching.tolist()}
        return self._lesson(matched, walking, labelled)

    def present(self) -> list[Visit]:
        return [visit for visit in self._roster.visits() if visit.identity]

    def identify(self, moment: Moment, matches: list[Match]) -> None:
        for match in matches:
            row, name = next(pair for pair in enumerate(self._roster.names) if pair[1].label == match.label)
            previous, name.identity = name.identity, match.identity
            self._report.identify(moment, row, previous, match.score)

    def close(self, moment: Moment, reason: EndReason) -> Lesson:
        for row in range(len(self._roster.names)):
            self._end(moment, row, reason)
        return self._blind_lesson()

    def erase(self, identities: Collection[str]) -> Lesson:
        for row, name in enumerate(self._roster.names):
            if name.identity in identities:
                self._drop(row)
        return self._blind_lesson()

    def _announce(self, moment: Moment, row: int, turn: Turn, carrier: int) -> None:
        if turn in _CHANGES:
            self._report.change(moment, row, _CHANGES[turn])
        elif turn in _ENDINGS:
            if turn == Turn.LEFT and self.admission.is_overlooked(row):
                self._start(moment, row)
            self._end(moment, row, _ENDINGS[turn])
        elif turn == Turn.ABSORBED:
            self._absorb(moment, row, carrier)
        elif not self.admission.is_needed:
            self._start(moment, row)

    def _start(self, moment: Moment, row: int) -> None:
        name = self._roster.names[row]
        name.id, name.identity = new_id(), new_id()
        self._report.start(moment, row)

    def _end(self, moment: Moment, row: int, reason: EndReason) -> None:
        table = self._roster.table
        if self._roster.names[row].id:
            table.lives["over"][row] = True
            trail.trim_end(table.trails[row], table.shelves)
            self._report.end(moment, row, reason)
            self._departed.append(self._roster.visits()[row])
        else:
            self._drop(row)

    def _absorb(self, moment: Moment, row: int, into: int) -> None:
        name, heir = self._roster.names[row], self._roster.names[into]
        heir.ballot.join(name.ballot)
        if name.id and not heir.id:
            self._start(moment, into)
        self._drop(row)
        if name.id:
            self._report.merge(moment, row, into)

    def _drop(self, row: int) -> None:
        self._roster.table.lives["over"][row] = True
        self._forgotten.append(self._roster.names[row].label)

    def _relink(self, moment: Moment) -> None:
        if moment.offset_s < self._relink_due_s:
            return
        self._relink_due_s = moment.offset_s + RELINK_S
        roster, table = self._roster, self._roster.table
        for link in relinking.find_links(roster, moment.offset_s):
            row, body = roster.names.index(link.past), link.body
            if row == body or table.lives["over"][[row, body]].any():
                continue  # an earlier link of the same cycle has seen to it
            since = trail.splice(table.trails[row], table.trails[body], table.shelves, link.until_s, link.from_s)
            roster.exchange(row, body)
            if table.lives["fresh"][row]:
                self._absorb(moment, row, into=body)
            else:
                self._report.swap(moment, body, row, since)

    def _blind_lesson(self) -> Lesson:
        return self._lesson(np.full(len(self._roster.names), -1), np.zeros(0, np.int64), {})

    def _lesson(self, matched: Integers, walking: Integers, labelled: dict[int, int]) -> Lesson:
        """Clears away the tracks that are over."""
        departed, forgotten = self._departed, self._forgotten
        self._departed, self._forgotten = [], []
        if departed or forgotten:
            rows = [row for row, over in enumerate(self._roster.table.lives["over"].tolist()) if not over]
            self._roster.keep(rows)
            matched = matched.take(rows)
        return Lesson(self._roster.table.targets, matched, walking, labelled, departed, forgotten)
