"""Limiting and measuring how often something happens."""

import math
from collections import deque


class Throttle:
    """Lets through `rate` moments a second on average, even when they come at nearly that rate, with jitter."""

    # Lateness up to this is the source's own spacing and jitter, and is made up for. A pause earns no burst.
    PAUSE_PERIODS = 1.5

    def __init__(self) -> None:
        self._due_s = -math.inf

    def admits(self, now_s: float, rate: float | None) -> bool:
        if rate is None:
            return True
        if now_s < self._due_s:
            return False
        paused = (now_s - self._due_s) * rate > self.PAUSE_PERIODS
        self._due_s = (now_s if paused else self._due_s) + 1 / rate
        return True


class RateMeter:
    # A few seconds of ordinary video: a steady reading that still follows a change.
    WINDOW = 50

    def __init__(self) -> None:
        self._ticks_s: deque[float] = deque(maxlen=self.WINDOW)

    def tick(self, now_s: float) -> None:
        self._ticks_s.append(now_s)

    def reset(self) -> None:
        self._ticks_s.clear()

    @property
    def rate(self) -> float:
        span_s = self._ticks_s[-1] - self._ticks_s[0] if self._ticks_s else 0
        return (len(self._ticks_s) - 1) / span_s if span_s else 0.0


class Backoff:
    """The pause before a restart. It doubles while failures come soon after restarts, so a crash loop costs little."""

    FIRST_S = 0.25
    LONGEST_S = 30.0

    def __init__(self) -> None:
        self._pause_s = self.FIRST_S
        self._restarted_s = -math.inf

    def is_repeat(self, failed_s: float) -> bool:
        return failed_s - self._restarted_s <= self.LONGEST_S

    def pause_s(self, failed_s: float) -> float:
        self._pause_s = min(2 * self._pause_s, self.LONGEST_S) if self.is_repeat(failed_s) else self.FIRST_S
        self._restarted_s = failed_s + self._pause_s
        return self._pause_s
