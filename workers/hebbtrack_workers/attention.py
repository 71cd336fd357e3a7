"""Which windows the classifier gets to see. It goes by the video's time, so a run can be repeated exactly."""

import numpy as np

from hebbtrack_models.arrays import Doubles, Integers, Records, kernel
from hebbtrack_models.sighting import MAX_TARGETS
from hebbtrack_models.windows import NOBODY
from hebbtrack_workers.messages import Attended, Moment

LOOK_S = 0.4  # patches that are closer in time say the same
DOUBT_LOOK_S = 0.1  # but where it matters who is who, an answer cannot wait
SAVED_S = 0.2  # no more of the ration is spent on one frame
MAX_VIEW_S = 0.4  # the longest that one patch can speak for
NEWCOMER_WAIT_S = 0.3  # a newcomer has no past to have waited in
LEGIBLE_PX = 32.0  # a smaller window is likelier a speck, and says less


class Doubt:
    """For a quick learner: every window now and then, all at once, and in between only those that are in doubt."""

    def __init__(self) -> None:
        self._looked_s = np.full(MAX_TARGETS + 1, -LOOK_S)
        """By slot, when its window was last chosen. The last place, that of `NOBODY`, serves all newcomers."""

    def choose(self, moment: Moment, windows: Records) -> Attended:
        return Attended(*_choose_doubted(windows, self._looked_s, moment.offset_s, moment.elapsed_s))


@kernel
def _choose_doubted(windows: Records, looked_s: Doubles, now_s: float, elapsed_s: float) -> tuple[Integers, Doubles]:
    viewed_s, before_s = np.zeros(len(windows)), looked_s.copy()
    for index, window in enumerate(windows):
        period_s = DOUBT_LOOK_S if window.slot == NOBODY or window.doubted or window.overlap > 0 else LOOK_S
        if before_s[window.slot] // period_s != now_s // period_s:
            viewed_s[index] = min(abs(now_s - before_s[window.slot]), max(period_s, elapsed_s))
            looked_s[window.slot] = now_s
    return np.nonzero(viewed_s)[0], viewed_s


class Ration:
    """For a slow learner."""

    def __init__(self, patches_per_s: float) -> None:
        self._patches_per_s = patches_per_s
        self._allowance = 0.0
        self._looked_s: dict[int, float] = {}
        """By slot, when its window was last chosen."""

    def choose(self, moment: Moment, windows: Records) -> Attended:
        """The clearest views, of the targets that have waited longest, come first."""
        earned = self._allowance + self._patches_per_s * moment.elapsed_s
        self._allowance = min(earned, self._patches_per_s * SAVED_S + 1)
        slots = windows["slot"].tolist()
        waits_s = np.array([self._wait_s(moment, slot) for slot in slots])
        clarity = windows["support"] * (1 - windows["overlap"]) * np.minimum(windows["height"] / LEGIBLE_PX, 1)
        viewed_s = np.zeros(len(windows))
        for index in np.argsort(-waits_s * clarity**2, kind="stable")[: int(self._allowance)]:
            self._allowance -= 1
            self._looked_s[slots[index]] = moment.offset_s
            viewed_s[index] = min(waits_s[index], MAX_VIEW_S)
        return Attended(np.flatnonzero(viewed_s), viewed_s)

    def _wait_s(self, moment: Moment, slot: int) -> float:
        if slot == NOBODY:
            return NEWCOMER_WAIT_S
        return max(moment.offset_s - self._looked_s.get(slot, 0.0), moment.elapsed_s)
