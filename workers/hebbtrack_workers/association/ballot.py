"""A track's label, by the votes of a detector's boxes."""

import math

MEMORY_S = 30.0
LEAD = 1.5  # a rival needs so many times the votes, so that a close call is not announced back and forth
LEAST_WEIGHT = 0.05  # of a box that is not sure at all


class Ballot:
    def __init__(self) -> None:
        self.label: str | None = None
        self._votes: dict[str, float] = {}

    def vote(self, label: str, sureness: float, period_s: float) -> bool:
        """For a look `period_s` after the last. Returns whether the label has changed."""
        kept = math.exp(-period_s / MEMORY_S)
        self._votes = {name: kept * votes for name, votes in self._votes.items() if votes > 1e-4}
        self._votes[label] = self._votes.get(label, 0.0) + max(sureness, LEAST_WEIGHT)
        if label == self.label or self._votes[label] <= LEAD * self._votes.get(self.label or "", 0.0):
            return False
        self.label = label
        return True

    def join(self, other: "Ballot") -> None:
        """Take in the votes of a track that turned out to be this one. They count from the next vote on."""
        for label, votes in other._votes.items():
            self._votes[label] = self._votes.get(label, 0.0) + votes
