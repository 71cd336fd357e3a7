"""What a detector's look does to the targets: it moves and resizes those that it saw, and weakens those it did not.

Between looks a template drifts and a box does not, but a box jitters. So a box counts the more, the longer it is since
the last one, and the less the pixels have to say.
"""

import math

from hebbtrack_models.arrays import Integers, Record, Records, kernel
from hebbtrack_models.boxes import UPRIGHT_ASPECT
from hebbtrack_models.pairing import STARTING_SURENESS
from hebbtrack_models.windows import PERSON_ASPECT

# The time in which a target's place and size drift as far as one box is off: when it is a clean figure, and if not.
CLEAN_DRIFT_S, DRIFT_S, BARE_DRIFT_S = 20.0, 1.0, 0.15
SIZE_SLOWNESS = 2.0
CLEAN_AGREEMENT = 0.25  # of the box's height, for an outline to be of the same thing
STEERING = 0.3  # how much of a correction is put down to a wrong velocity
NARROWER, WIDER = 1.0, 0.4  # of the gain: a stride or a neighbour widens a box, and nothing narrows it
JOLT = 0.08  # of its height: after a larger correction, the template is learned anew
FADE_S, DOUBTED_AFTER_S = 1.0, 2.5  # of looks that missed it in plain view
STILL_SURENESS = 0.6  # for what shows no foreground, and may be a dummy or a poster
NEEDED_BELIEF_S = 0.04


@kernel
def heed(targets: Records, windows: Records, matched: Integers, period_s: float) -> None:
    """`period_s` is the time since the detector's last look."""
    for row, target in enumerate(targets):
        if matched[row] >= 0 and windows[matched[row]].detection:
            _agree(target, windows[matched[row]], period_s)
        else:
            plain_s = period_s * (1 - windows[matched[row]].overlap if matched[row] >= 0 else 1 - target.covered)
            target.missed_s += plain_s
            target.presumed *= math.exp(-plain_s / FADE_S)
            target.vouched &= target.missed_s < DOUBTED_AFTER_S
            target.belief_s *= math.exp(-period_s / FADE_S)


@kernel
def _agree(target: Record, window: Record, period_s: float) -> None:
    needed = STARTING_SURENESS + window.presumed * (STILL_SURENESS - STARTING_SURENESS)
    target.belief_s = max(target.belief_s + period_s * (window.sureness - needed), 0.0)
    first = not target.vouched
    target.vouched |= target.belief_s >= NEEDED_BELIEF_S
    if not target.vouched:
        return
    target.missed_s, target.presumed = 0.0, window.presumed
    outline = window.bottom - window.top
    clean = window.girth > 0 and not window.presumed and abs(outline / window.seen_height - 1) < CLEAN_AGREEMENT
    target.outlined = clean
    drift_s = CLEAN_DRIFT_S if clean and window.whole else DRIFT_S + window.presumed * (BARE_DRIFT_S - DRIFT_S)
    worth_s = period_s * min(max(window.sureness / STILL_SURENESS, 0.1), 1.0)
    if first and not clean:
        _correct(target, window, 1.0, 1.0)
        return
    gain = math.sqrt(worth_s / (worth_s + drift_s))
    for axis, error in enumerate((window.seen_x - target.x, window.seen_y - target.y)):
        target.velocity[axis] += STEERING * gain * gain * error / period_s
    _correct(target, window, gain, math.sqrt(worth_s / (worth_s + SIZE_SLOWNESS * drift_s)))


@kernel
def _correct(target: Record, window: Record, gain: float, size_gain: float) -> None:
    dx, dy = gain * (window.seen_x - target.x), gain * (window.seen_y - target.y)
    taller = size_gain * (window.seen_height - target.height)
    aspect = target.aspect if target.upright else target.width / target.height
    wider = window.seen_width / window.seen_height - aspect
    aspect += size_gain * wider * (1.0 if size_gain == 1 or not target.upright else WIDER if wider > 0 else NARROWER)
    target.x, target.y, target.height = target.x + dx, target.y + dy, target.height + taller
    target.upright, target.aspect = aspect < UPRIGHT_ASPECT, aspect
    target.width = (PERSON_ASPECT if target.upright else aspect) * target.height
    target.jolt = min((math.hypot(dx, dy) + abs(taller) / 2) / (JOLT * target.height), 1.0)
