"""Sharing a process fairly between cameras, and noticing a thread that has hung."""

import math
import threading
import time
from collections import deque
from dataclasses import dataclass

# A step that takes longer goes on beside the queue, so that one that hangs holds the rest up only once. Were it short
# enough for a busy machine to reach, more and more steps would run at once, each slower for it.
TURN_S = 0.5
# Over a thousand times what a frame takes, so a machine that is merely busy never gets there.
HUNG_S = 8.0
# For steps with long waits of their own: a name look-up and then the camera's deadlines, or loading a library.
PATIENCE_S = 120.0


class Turn:
    """Only the next in its lane waits for it, so a bare lock serves, at a fraction of the cost of an `Event`."""

    __slots__ = ("_unfinished", "began_s")

    def __init__(self) -> None:
        self.began_s = math.inf
        self._unfinished = threading.Lock()
        self._unfinished.acquire()

    def end(self) -> None:
        self._unfinished.release()

    def wait(self) -> None:
        """Until it has ended, or has gone on for `TURN_S`."""
        left_s = 0.0
        while left_s >= 0 and not self._unfinished.acquire(timeout=left_s):
            left_s = min(self.began_s + TURN_S - time.monotonic(), TURN_S)


class Turns:
    """Lets `lanes` threads work at a time, in the order that they asked.

    When there is more work than time, each thread therefore gets the same number of turns.
    """

    def __init__(self, lanes: int = 1) -> None:
        self._lanes = lanes
        self._lock = threading.Lock()
        self._last: deque[Turn] = deque(maxlen=lanes)

    def take(self) -> Turn:
        """Waits for a turn, which the caller must end."""
        mine = Turn()
        with self._lock:
            ahead = self._last[0] if len(self._last) == self._lanes else None
            self._last.append(mine)
        if ahead is not None:
            ahead.wait()
        mine.began_s = time.monotonic()
        return mine


@dataclass(slots=True)
class _Allowance:
    whole_s: float
    used_s: float = 0.0


class Work:
    """The steps of one thread, each a `with` block. It takes turns for them, and others can tell if one never ends."""

    def __init__(self, turns: Turns) -> None:
        self.spent_s = 0.0
        self._turns = turns
        self._allowance = _Allowance(math.inf)

    def allow(self, seconds: float) -> None:
        """The thread has hung unless it gets further in this time."""
        self._allowance = _Allowance(seconds)

    def __enter__(self) -> None:
        self._between_s = self._allowance.whole_s
        self._turn = self._turns.take()
        self._allowance = _Allowance(HUNG_S)

    def __exit__(self, *_: object) -> None:
        self.spent_s += time.monotonic() - self._turn.began_s
        self._allowance = _Allowance(self._between_s)
        self._turn.end()

    def has_hung(self, passed_s: float) -> bool:
        """The watcher tells the time since it last asked. A clock would count a pause of the whole machine too."""
        allowance = self._allowance
        allowance.used_s += passed_s
        return allowance.used_s > allowance.whole_s
