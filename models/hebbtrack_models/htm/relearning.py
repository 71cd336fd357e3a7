"""Removing a class from a classifier that cannot, as htm.core's cannot: a new one learns the others' last patterns."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Protocol

from hebbtrack_models.arrays import Doubles
from hebbtrack_models.htm.sdr import Sdr

KEPT_PATTERNS = 32  # for each class; all are learned again after a removal, so this sets its cost


class Growing(Protocol):
    def infer(self, pattern: Sdr) -> Doubles: ...

    def learn(self, pattern: Sdr, classes: Sequence[int]) -> None: ...


class Relearning:
    """Classes must first appear in the order of their numbers."""

    def __init__(self, make: Callable[[], Growing]) -> None:
        self._make = make
        self._patterns: list[deque[Sdr]] = []
        self._classifier: Growing | None = None

    def infer(self, pattern: Sdr) -> Doubles:
        return self._current().infer(pattern)

    def learn(self, pattern: Sdr, classes: Sequence[int]) -> None:
        self._current().learn(pattern, classes)
        for index in classes:
            if index == len(self._patterns):
                self._patterns.append(deque(maxlen=KEPT_PATTERNS))
            self._patterns[index].append(pattern)

    def remove(self, index: int) -> None:
        """Drop a class. The last class takes its number."""
        self._patterns[index] = self._patterns[-1]
        self._patterns.pop()
        self._classifier = None

    def _current(self) -> Growing:
        """Made only when it is needed, so that several removals in a row cost one relearning."""
        if self._classifier is None:
            self._classifier = self._make()
            for age in range(KEPT_PATTERNS, 0, -1):
                for index, patterns in enumerate(self._patterns):
                    if age <= len(patterns):
                        self._classifier.learn(patterns[-age], [index])
        return self._classifier
