"""A track's label, by the votes of a detector's boxes."""

import math

MEMORY_S = 30.0
LEAD = 1.5  # a rival needs so many times the votes, so that a close call is not announced back and forth
LEAST_WEIGHT = 0.05  # of a box that is not sure at all


class Ballot:
    def __init__(self) -> None:
        self.label: str | None = None
        self._votes_s: dict[str, float] = {}

    def vote(self, label: str, sureness: float, period_s: float) -> bool:
        """For a look that stands for `period_s`. Returns whether the label has changed."""
        kept = math.exp(-period_s / MEMORY_S)
        self._votes_s = {name: kept * votes_s for name, votes_s in self._votes_s.items() if votes_s > 1e-4}
        self._votes_s[label] = self._votes_s.get(label, 0.0) + period_s * max(sureness, LEAST_WEIGHT)
        if label == self.label or self._votes_s[label] <= LEAD * self._votes_s.get(self.label or "", 0.0):
            return False
        self.label = label
        return True

    def join(self, other: "Ballot") -> None:
        """Take in the votes of a track that turned out to be this one. They count from the next vote on."""
        for label, votes_s in other._votes_s.items():
            self._votes_s[label] = self._votes_s.get(label, 0.0) + votes_s
