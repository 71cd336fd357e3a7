"""How well a camera keeps up."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from hebbtrack_workers.hosting.messages import CameraStatus
from hebbtrack_workers.hosting.pacing import RateMeter

# Reports come twice a second. A camera is overloaded once it has dropped frames before several of the last ten, which
# one hiccup does not bring about, and until it has dropped none.
RECENT_REPORTS = 10
OVERLOADED_REPORTS = 3
# An older picture is dropped, so that results come within a second.
STALE_S = 0.6
# On a machine that has had no fresh picture for this long, late results are better than none.
STARVED_S = 10.0


class _Period(NamedTuple):
    dropped: int
    lag_s: float


class Progress:
    def __init__(self) -> None:
        self._meter = RateMeter()
        self._frames = 0
        self._stale = 0
        self._starved_at_s = -math.inf
        self._lag_s = 0.0
        self._recent: deque[_Period] = deque(maxlen=RECENT_REPORTS)

    def admits(self, now_s: float, age_s: float) -> bool:
        """Whether a picture of that age is worth analysing. One that is not counts as dropped."""
        is_stale = age_s > STALE_S and now_s < self._starved_at_s
        self._stale += is_stale
        return not is_stale

    def count_frame(self, now_s: float, lag_s: float) -> None:
        self._starved_at_s = now_s + STARVED_S
        self._meter.tick(now_s)
        self._frames += 1
        self._lag_s = max(self._lag_s, lag_s)

    def running(self, status: CameraStatus, dropped: int, stage_s: Mapping[str, float]) -> CameraStatus:
        """`status` is the last one that was reported."""
        dropped += self._stale
        self._recent.append(_Period(dropped - status.frames_dropped, self._lag_s))
        self._lag_s = 0.0
        dropping = sum(period.dropped > 0 for period in self._recent)
        return replace(
            status,
            fps=round(self._meter.rate, 1),
            frames_processed=self._frames,
            frames_dropped=dropped,
            lag_s=round(max(period.lag_s for period in self._recent), 3),
            overloaded=dropping >= (1 if status.overloaded else OVERLOADED_REPORTS),
            stage_s=stage_s,
        )

    def halted(self, status: CameraStatus, error: str) -> CameraStatus:
        self._meter.reset()
        self._recent.clear()
        return replace(status.offline(error), frames_processed=self._frames)
