"""Which confirmed tracks are reported, on a camera that has a detector, and what they are labelled.

A track that is held back is followed like any other, but has no id.
"""

from collections.abc import Iterator

from hebbtrack_models import vouching
from hebbtrack_models.arrays import Integers, Records
from hebbtrack_workers.association import hindsight
from hebbtrack_workers.association.lifecycle import NEVER
from hebbtrack_workers.association.roster import Roster
from hebbtrack_workers.detections import Curiosity
from hebbtrack_workers.messages import Look

SILENCE_S = 5.0  # a detector that has not answered for so long is not waited for
SPARSE_S = 1.5  # nor, after so long, by a suspect that has plainly travelled: it may be gone by the next look


class Admission:
    def __init__(self, roster: Roster, labels: frozenset[str] | None) -> None:
        """With `labels`, no track that has another is reported."""
        self.is_needed = labels is not None
        """Else every track is reported as soon as it is confirmed."""
        self._roster = roster
        self._labels = labels
        self._silent_s = 0.0

    def heed(self, now_s: float, look: Look, windows: Records, matched: Integers) -> Iterator[int]:
        """Apply a look to the tracks, before they are given their step. Yields the rows whose label it changes."""
        self.is_needed, self._silent_s = True, 0.0
        vouching.heed(self._roster.table.targets, windows, matched, look.period_s, look.best, look.clarity)
        hindsight.spread(self._roster.table, now_s, look.period_s)
        detections, surenesses = windows["detection"].tolist(), windows["sureness"].tolist()
        confirmed_s = self._roster.table.lives["confirmed_s"].tolist()
        for row, (name, window) in enumerate(zip(self._roster.names, matched.tolist(), strict=True)):
            is_boxed = window >= 0 and detections[window] > 0
            name.is_looked_at = name.is_looked_at or is_boxed or confirmed_s[row] <= look.offset_s
            label = look.labels[detections[window] - 1] if is_boxed else None
            if label is not None and name.ballot.vote(label, surenesses[window], look.period_s):
                yield row

    def wait(self, elapsed_s: float) -> None:
        """For every picture, as a detector may die while the view is empty."""
        self._silent_s += elapsed_s

    def admit(self) -> Iterator[int]:
        """The rows to report from now on. While the detector is silent, a track needs no label."""
        table = self._roster.table
        for row in vouching.credible(table.targets, self._silent_s > SPARSE_S).tolist():
            name = self._roster.names[row]
            if not name.id and not table.lives["over"][row] and self._is_wanted(name.ballot.label):
                hindsight.trim_start(table, row)
                yield row

    def curiosity(self) -> Curiosity:
        table = self._roster.table
        confirmed = table.targets["confirmed"].tolist()
        if any(is_real and not name.is_looked_at for name, is_real in zip(self._roster.names, confirmed, strict=False)):
            return Curiosity.NEW
        if (table.lives["doubt_since_s"] < NEVER).any():
            return Curiosity.DOUBTFUL
        return Curiosity.SETTLED if any(confirmed) else Curiosity.EMPTY

    def is_overlooked(self, row: int) -> bool:
        """Whether it is held back only for want of a look. One that leaves so is reported, or it never would be."""
        name, target = self._roster.names[row], self._roster.table.targets[row]
        return bool(target["confirmed"] and not (name.id or name.is_looked_at or target["suspect"]))

    def _is_wanted(self, label: str | None) -> bool:
        return self._labels is None or label in self._labels or (label is None and self._silent_s > SILENCE_S)
