"""What a detector's look does to the targets: it moves and resizes those that it saw, and weakens those it did not.

Between looks a template drifts and a box does not, but a box jitters. So a box counts the more, the longer it is since
the last one, and the less the pixels have to say.
"""

import math

import numpy as np

from hebbtrack_models.arrays import Doubles, Integers, Record, Records, kernel
from hebbtrack_models.boxes import UPRIGHT_ASPECT, odds_of
from hebbtrack_models.motion import is_outlined
from hebbtrack_models.pairing import STARTING_SURENESS
from hebbtrack_models.windows import PERSON_ASPECT

DRIFT_S, SIZE_DRIFT_S = 0.3, 0.6  # in this time, a template drifts off as far as one box is off
FULL_TRUST = 0.7  # a clean figure's outline is truer than a box
AGREEMENT = 0.2  # of the box's height, for an outline to be of the same thing
TRUST_GAIN_S, TRUST_LOSS_S = 0.5, 3.0
# Where this share of boxes hold a clean figure, outlines are trusted from the start, and this much longer.
FULL_CLARITY, CLEAR_PATIENCE, CLARITY_MEMORY_S = 0.4, 0.9, 10.0
FIRST_DOUBT_S = 1.0
JOLT = 0.05  # of its height: after a larger correction, the template is learned anew
PRESUMED_FOR_S, VOUCHED_FOR_S = 1.2, 2.5  # of looks that missed it in plain view
NEEDED_BELIEF_S, BELIEF_MEMORY_S = 0.04, 1.0
# What shows no foreground is let in once it has moved, or the detector has been sure of it for a while.
LEAST_TRAVEL, STILL_SURENESS, STILL_S = 0.25, 0.55, 6.0
PLAIN_TRAVEL = 1.0  # which needs no box to show for it
CERTAIN_ODDS = 4.6  # those of 0.99, which need no while


@kernel
def clearness(clarity: Doubles) -> float:
    """From 0 to 1: how well the foreground serves on this camera."""
    return float(min(clarity[0] / (clarity[1] + FIRST_DOUBT_S) / FULL_CLARITY, 1.0))


@kernel
def heed(targets: Records, windows: Records, matched: Integers, period_s: float, best: float, clarity: Doubles) -> None:
    """`period_s` is the time since the detector's last look, and `best` the log-odds of a sureness of 1.

    `clarity` is kept for the camera: the recent time of boxes whose foreground agreed with them, and of all boxes.
    """
    clarity *= math.exp(-period_s / CLARITY_MEMORY_S)
    clear = clearness(clarity)
    for row, target in enumerate(targets):
        target.nudge[:] = 0
        if matched[row] >= 0 and windows[matched[row]].detection:
            window = windows[matched[row]]
            _believe(target, window, period_s, best, clear)
            if target.vouched:
                _agree(target, window, period_s, clear)
                clarity[0], clarity[1] = clarity[0] + period_s * _agrees(window), clarity[1] + period_s
        else:
            plain_s = period_s * (1 - windows[matched[row]].overlap if matched[row] >= 0 else 1 - target.covered)
            target.missed_s += plain_s
            target.looked_s += plain_s * target.suspect
            target.presumed &= target.missed_s < PRESUMED_FOR_S
            target.vouched &= target.missed_s < VOUCHED_FOR_S
            target.belief_s *= math.exp(-period_s / BELIEF_MEMORY_S)


@kernel
def credible(targets: Records, silent: bool) -> Integers:
    """The rows that are confirmed and no suspects.

    One that has plainly travelled is none, if the detector is `silent` or has lost sight of it.
    """
    for target in targets:
        x, y, height = target.origin
        travelled = target.support > 0 and math.hypot(target.x - x, target.y - y) > PLAIN_TRAVEL * height
        if target.suspect and travelled and (silent or not target.vouched):
            target.suspect, target.roused = False, True
    return np.array([row for row, target in enumerate(targets) if target.confirmed and not target.suspect], np.int64)


@kernel
def _believe(target: Record, window: Record, period_s: float, best: float, clear: float) -> None:
    target.belief_s = max(target.belief_s + period_s * (window.sureness - STARTING_SURENESS), 0.0)
    target.presumed, target.missed_s, target.undetected_s = True, 0.0, 0.0
    if not target.vouched and target.belief_s >= NEEDED_BELIEF_S:
        target.vouched, target.suspect = True, target.suspect or not target.confirmed
        target.origin[0], target.origin[1], target.origin[2] = window.seen_x, window.seen_y, window.seen_height
        target.trust = max(_agrees(window), clear * (not window.presumed))
        target.box_aspect = window.seen_width / window.seen_height
        if not is_outlined(target):
            _correct(target, window, 1.0, 1.0)
    if target.suspect:
        target.looked_s += period_s
        target.odds_s += period_s * odds_of(window.sureness, best)
        x, y, height = target.origin
        travel = min(math.hypot(target.x - x, target.y - y), math.hypot(window.seen_x - x, window.seen_y - y)) / height
        odds = target.odds_s / target.looked_s
        sure = odds > CERTAIN_ODDS or (odds > odds_of(STILL_SURENESS, best) and target.looked_s >= STILL_S)
        walks = travel > LEAST_TRAVEL and window.sureness > (STILL_SURENESS if window.presumed else STARTING_SURENESS)
        target.roused = not sure and (walks or _agrees(window))
        target.suspect = not (sure or target.roused)


@kernel
def _agrees(window: Record) -> bool:
    """Whether the window's foreground is one body, of about the height of its box."""
    outline = window.bottom - window.top
    return bool(window.whole and not window.presumed and abs(outline / window.seen_height - 1) < AGREEMENT)


@kernel
def _agree(target: Record, window: Record, period_s: float, clear: float) -> None:
    worth_s = period_s * min(max(window.sureness / STILL_SURENESS, 0.1), 1.0)
    dx, dy = window.seen_x - target.x, window.seen_y - target.y
    if _agrees(window):
        target.trust += (1 - math.exp(-period_s / TRUST_GAIN_S)) * (1 - target.trust)
    else:
        off = (dx * dx + dy * dy + (window.seen_height - target.height) ** 2) / (AGREEMENT * window.seen_height) ** 2
        target.trust *= math.exp(-worth_s * off * (1 - CLEAR_PATIENCE * clear) / TRUST_LOSS_S)
    size_gain = math.sqrt(worth_s / (worth_s + SIZE_DRIFT_S))
    target.box_aspect += size_gain * (window.seen_width / window.seen_height - target.box_aspect)
    say = max(1 - target.trust / FULL_TRUST, 0.0)
    gain = say * math.sqrt(worth_s / (worth_s + DRIFT_S))
    _correct(target, window, gain, say * size_gain)


@kernel
def _correct(target: Record, window: Record, gain: float, size_gain: float) -> None:
    dx, dy = gain * (window.seen_x - target.x), gain * (window.seen_y - target.y)
    taller = size_gain * (window.seen_height - target.height)
    before = target.aspect if target.upright else target.width / target.height
    # A shadow or a neighbour widens an outline, and a pair widens a box. Nothing narrows either.
    aspect = min(before, target.box_aspect) if is_outlined(target) else target.box_aspect
    target.nudge[0], target.nudge[1], target.nudge[3] = dx, dy, taller
    target.nudge[2] = aspect * (target.height + taller) - before * target.height
    target.x, target.y, target.height = target.x + dx, target.y + dy, target.height + taller
    target.upright, target.aspect = aspect < UPRIGHT_ASPECT, aspect
    target.width = (PERSON_ASPECT if target.upright else aspect) * target.height
    target.jolt = min((math.hypot(dx, dy) + abs(taller) / 2) / (JOLT * target.height), 1.0)
