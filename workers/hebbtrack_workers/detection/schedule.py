"""Where the detector looks next, and when. It is told the time, and has no clock."""

import math
from collections.abc import Mapping

from hebbtrack_workers.detections import Curiosity

# A camera's claim is its wait times this. So when looks are scarce, an empty view gets one for every eight of a view
# with newcomers, however many of those there are.
URGENCY = {Curiosity.EMPTY: 1, Curiosity.SETTLED: 2, Curiosity.DOUBTFUL: 4, Curiosity.NEW: 8}


class Schedule:
    def __init__(self, every_s: float, cpu_share: float) -> None:
        self._every_s = every_s
        self._cpu_share = cpu_share
        self._looked_s: dict[str, float] = {}
        self._began_s = self._affordable_s = -math.inf

    def choose(self, curiosities: Mapping[str, Curiosity], now_s: float) -> str | None:
        """Of the cameras that are online. None if no look is due. The one that is returned has had its turn."""
        # A camera that has just come online is due, but it cannot jump the queue by reconnecting.
        self._looked_s = {camera: self._looked_s.get(camera, now_s - self._every_s) for camera in curiosities}
        due = [camera for camera, looked_s in self._looked_s.items() if looked_s <= now_s - self._every_s]
        if not due or now_s < self._affordable_s:
            return None

        def claim(camera: str) -> tuple[float, Curiosity]:
            return (now_s - self._looked_s[camera]) * URGENCY[curiosities[camera]], curiosities[camera]

        chosen = max(due, key=claim)
        self._looked_s[chosen] = self._began_s = now_s
        return chosen

    def spend(self, cpu_s: float) -> None:
        """On the last look. Nothing is saved up, so a quiet spell earns no burst."""
        self._affordable_s = self._began_s + cpu_s / self._cpu_share

    def due_s(self) -> float:
        """The soonest that `choose` can return one of the cameras that it last heard of."""
        return max(self._affordable_s, min(self._looked_s.values(), default=math.inf) + self._every_s)
