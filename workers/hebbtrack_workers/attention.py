"""Which windows a slow classifier gets to see. The ration is in the video's time, so a run can be repeated exactly."""

import math

import numpy as np

from hebbtrack_models.arrays import Doubles, Records
from hebbtrack_models.windows import NOBODY
from hebbtrack_workers.messages import Moment

SAVED_S = 0.2  # no more of the ration is spent on one frame
MAX_VIEW_S = 0.4  # the longest that one patch can speak for
NEWCOMER_WAIT_S = 0.3  # a newcomer has no past to have waited in
LEGIBLE_PX = 32.0  # a smaller window is likelier a speck, and says less


class Attention:
    def __init__(self, patches_per_s: float) -> None:
        self._patches_per_s = patches_per_s
        self._allowance = 0.0
        self._looked_s: dict[int, float] = {}
        """By slot, when its window was last chosen."""

    def choose(self, moment: Moment, windows: Records) -> Doubles:
        """For each window, the seconds of viewing that its patch stands for: 0 if it is passed over.

        The clearest views, of the targets that have waited longest, come first.
        """
        if self._patches_per_s == math.inf:
            return np.full(len(windows), moment.elapsed_s)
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
        return viewed_s

    def _wait_s(self, moment: Moment, slot: int) -> float:
        if slot == NOBODY:
            return NEWCOMER_WAIT_S
        return max(moment.offset_s - self._looked_s.get(slot, 0.0), moment.elapsed_s)
