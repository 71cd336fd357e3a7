"""Sharing a process fairly between cameras, and noticing a thread that has hung."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

# A step that takes longer goes on beside the queue, so that one that hangs holds the rest up only once. Were it short
# enough for a busy machine to reach, more and more steps would run at once, each slower for it.
TURN_S = 0.5
# Over a thousand times what a frame takes, so a machine that is merely busy never gets there.
HUNG_S = 8.0
# For steps with long waits of their own: a name look-up and then the camera's deadlines, or loading a library.
PATIENCE_S = 120.0


@dataclass(frozen=True, slots=True)
class _Ticket:
    begun: threading.Event = field(default_factory=threading.Event)
    over: threading.Event = field(default_factory=threading.Event)


class Turns:
    """Lets `lanes` threads work at a time, in the order that they asked.

    When there is more work than time, each thread therefore gets the same number of turns.
    """

    def __init__(self, lanes: int = 1) -> None:
        self._lanes = lanes
        self._lock = threading.Lock()
        self._last: deque[_Ticket] = deque(maxlen=lanes)

    @contextmanager
    def take(self) -> Iterator[None]:
        mine = _Ticket()
        with self._lock:
            ahead = self._last[0] if len(self._last) == self._lanes else None
            self._last.append(mine)
        if ahead is not None:
            ahead.begun.wait()
            ahead.over.wait(TURN_S)
        mine.begun.set()
        try:
            yield
        finally:
            mine.over.set()


@dataclass(slots=True)
class _Allowance:
    whole_s: float
    used_s: float = 0.0


class Work:
    """The steps of one thread: it takes turns for them, and another thread can tell when one never ends."""

    def __init__(self, turns: Turns) -> None:
        self.spent_s = 0.0
        self._turns = turns
        self._allowance = _Allowance(math.inf)

    def allow(self, seconds: float) -> None:
        """The thread has hung unless it gets further in this time."""
        self._allowance = _Allowance(seconds)

    @contextmanager
    def step(self) -> Iterator[None]:
        between_s = self._allowance.whole_s
        with self._turns.take():
            self.allow(HUNG_S)
            began_s = time.perf_counter()
            try:
                yield
            finally:
                self.spent_s += time.perf_counter() - began_s
                self.allow(between_s)

    def has_hung(self, passed_s: float) -> bool:
        """The watcher tells the time since it last asked. A clock would count a pause of the whole machine too."""
        allowance = self._allowance
        allowance.used_s += passed_s
        return allowance.used_s > allowance.whole_s
