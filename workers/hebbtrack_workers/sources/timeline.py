"""Turns the stamps on frames, which jump, restart and go missing, into seconds that always rise."""

# A longer step is taken for a fault of the clock, unless the source's own rate is about that slow.
MAX_STEP_S = 10.0
MAX_STEP_FRAMES = 3
# Anything shorter is a repeated stamp, seen through rounding.
MIN_STEP_S = 1e-6
# The usual step is a running mean over about ten frames, so that one pause hardly moves it.
STEP_SMOOTHING = 0.1


class Timeline:
    """Follows the stamps while they are believable, and bridges any other step with the usual one."""

    def __init__(self, nominal_step_s: float) -> None:
        self._usual_step_s = nominal_step_s
        self._max_step_s = max(MAX_STEP_S, MAX_STEP_FRAMES * nominal_step_s)
        self._offset_s = -nominal_step_s
        self._shift_s: float | None = None  # offset less stamp; summing steps instead would gather rounding errors

    def advance(self, stamp_s: float | None, lost: int = 0) -> float:
        """The next frame's offset from the first one. `lost` frames since the last are known to be missing."""
        if stamp_s is not None and self._shift_s is not None:
            offset_s = stamp_s + self._shift_s
            step_s = offset_s - self._offset_s
            if MIN_STEP_S <= step_s <= self._max_step_s + lost * self._usual_step_s:
                self._usual_step_s += STEP_SMOOTHING * (step_s / (1 + lost) - self._usual_step_s)
                self._offset_s = offset_s
                return offset_s
        self._offset_s += (1 + lost) * self._usual_step_s
        if stamp_s is not None:
            self._shift_s = self._offset_s - stamp_s
        return self._offset_s
