"""Where each target is and how fast it goes: a constant-velocity Kalman filter on each axis.

Noise is in the target's own heights and in seconds, so it holds at any distance, frame size and frame rate.
"""

import numpy as np

from hebbtrack_models import sizing
from hebbtrack_models.arrays import Integers, Record, Records, Singles, kernel
from hebbtrack_models.windows import NOBODY, PERSON_ASPECT

TARGET = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("width", "f8"),
        ("height", "f8"),
        ("velocity", "f8", (2,)),
        ("covariance", "f8", (2, 3)),  # for each axis: of position, of position with velocity, of velocity
        ("slot", "i8"),  # where its template is kept
        ("upright", "?"),
        ("confirmed", "?"),
        ("support", "f8"),  # as in its last window
        ("covered", "f8"),
        ("aspect", "f8"),  # of the box that a person is reported with; their window is always as slim as one person
        ("girth", "f8"),
        ("girth_s", "f8"),  # for how long that has been measured
        ("apart_s", "f8"),  # for how long it has had a blob to itself
        ("unseen_s", "f8"),
        ("sized_s", "f8"),  # for how long its size has been measured
        ("vouched", "?"),  # a detector has lately seen it
        ("presumed", "?"),  # so lately that it is followed by its colours where there is no foreground
        ("suspect", "?"),  # but it has shown no sign of life, and may be a dummy or a poster
        ("roused", "?"),  # it is one no longer, because it came to life
        ("undetected_s", "f8"),
        ("origin", "f8", (3,)),  # x, y and height, when it was first vouched for
        ("course", "f8", (2,)),  # its velocity over the last moments
        ("box_aspect", "f8"),
        ("trust", "f8"),  # from 0 to 1: how well its foreground has had the outline of its boxes
        ("belief_s", "f8"),  # the looks that saw it, each by its time and sureness
        ("looked_s", "f8"),  # the time of all looks since it was first vouched for, and the same by their log-odds
        ("odds_s", "f8"),
        ("missed_s", "f8"),  # the time of those that have missed it since it was last seen
        ("nudge", "f8", (4,)),  # how a box has just moved it: x, y, width and height
        ("jolt", "f8"),  # from 0 to 1: how far a box moved it in this frame
    ],
    align=True,
)

ACCELERATION = (0.42, 0.17)  # across and down, in heights a second per root second; depth is foreshortened
FIRST_SPEED = (0.9, 0.5)  # heights a second
OTHER_ACCELERATION, OTHER_FIRST_SPEED = 0.8, 4.0  # on both axes, since it may be a vehicle seen from above
SURGE = 0.8  # of its speed, per root second: what comes nearer seems to speed up
SIGHT_NOISE = 0.03  # heights, for a target in full view
CROWD_NOISE = 8.0  # times more, for a window that only its colours place, where another overlaps it
NEWCOMER_NOISE = 0.06
COAST_S = 2.0  # a hidden target is not assumed to keep its course for much longer than this
LED_FOR_S, VOUCHED_AT_MOST_S = 10.0, 60.0  # after its last box: the detector may have died
LED_COAST_S, COURSE_S = (
    5.0,
    0.5,
)  # one that a detector leads is not drawn to a hiding place, so its course is all there is
HIDING_COVER = 0.4  # the share of a target that a place must hide, to be worth considering
HIDING_NOISE = 0.08  # heights, from a second of being hidden there


@kernel
def begin(targets: Records, windows: Records, slots: Integers) -> None:
    """Make each of the blank `targets` a tentative one at its window."""
    for i, window in enumerate(windows):
        target = targets[i]
        target.x, target.y, target.width, target.height = window.x, window.y, window.width, window.height
        target.slot, target.upright, target.support = slots[i], window.upright, window.support
        target.aspect = PERSON_ASPECT
        for axis in range(2):
            speed = FIRST_SPEED[axis] if window.upright else OTHER_FIRST_SPEED
            target.covariance[axis, 0] = (NEWCOMER_NOISE * window.height) ** 2
            target.covariance[axis, 2] = (speed * window.height) ** 2


@kernel
def predict(targets: Records, elapsed_s: float, heights: Singles, priors: Records) -> None:
    """Advance the targets, and make each of the blank `priors` the window where its target is expected."""
    dt = elapsed_s
    for i, target in enumerate(targets):
        if target.unseen_s > 0:
            target.velocity[:] *= np.exp(-dt / (COAST_S if is_outlined(target) else LED_COAST_S))
        target.unseen_s += dt
        target.undetected_s += dt
        if target.undetected_s > VOUCHED_AT_MOST_S:
            target.vouched = target.presumed = False
        _move(target, target.velocity[0] * dt, target.velocity[1] * dt, heights)
        for axis in range(2):
            p = target.covariance[axis]
            q = (ACCELERATION[axis] * target.height) ** 2
            if not target.upright:
                q = (OTHER_ACCELERATION * target.height) ** 2 + (SURGE * target.velocity[axis]) ** 2
            p[0] += dt * (2 * p[1] + dt * p[2]) + q * dt**3 / 3
            p[1] += dt * p[2] + q * dt**2 / 2
            p[2] += q * dt
        prior = priors[i]
        prior.x, prior.y, prior.width, prior.height = target.x, target.y, target.width, target.height
        prior.slot, prior.upright, prior.support = target.slot, target.upright, target.support
        prior.part_of, prior.confirmed = NOBODY, target.confirmed
        prior.presumed, prior.led, target.jolt = target.presumed and target.support > 0, not is_outlined(target), 0.0
        noise = _noise(target)
        prior.spread_x = np.sqrt(target.covariance[0, 0] + noise**2)
        prior.spread_y = np.sqrt(target.covariance[1, 0] + noise**2)


@kernel
def is_outlined(target: Record) -> bool:
    """Whether it takes its size from the foreground, and not from a detector alone."""
    return bool(not target.vouched or target.trust > 0.5 or target.undetected_s > LED_FOR_S)


@kernel
def _noise(target: Record) -> float:
    if not target.upright:
        return float(NEWCOMER_NOISE * (target.width + target.height) / (2 if target.confirmed else 1))
    return float((SIGHT_NOISE if target.confirmed else NEWCOMER_NOISE) * target.height)


@kernel
def _move(target: Record, dx: float, dy: float, heights: Singles) -> None:
    before = sizing.usual_height(target, heights)
    target.x += dx
    target.y += dy
    after = sizing.usual_height(target, heights)
    if before > 0 and after > 0 and is_outlined(target):
        sizing.rescale(target, after / before, len(heights))


@kernel
def _filter(target: Record, axis: int, error: float, noise: float) -> float:
    """The Kalman update on one axis. Returns the change of position."""
    p = target.covariance[axis]
    position_gain, velocity_gain = p[0] / (p[0] + noise**2), p[1] / (p[0] + noise**2)
    target.velocity[axis] += velocity_gain * error
    p[2] -= velocity_gain * p[1]
    p[1] *= 1 - position_gain
    p[0] *= 1 - position_gain
    return float(position_gain * error)


@kernel
def correct(
    targets: Records,
    windows: Records,
    matched: Integers,
    elapsed_s: float,
    heights: Singles,
    boxy_girth: float,
) -> None:
    """Update each target by the window that `matched` gives it, if that is not -1."""
    for i, target in enumerate(targets):
        if matched[i] < 0:
            if target.support > 0 and not is_outlined(target):
                target.velocity[:] = target.course  # whoever hides it has been pulling at its window
            target.support = 0.0
            continue
        window = windows[matched[i]]
        if not target.vouched:
            sizing.classify(target, window, elapsed_s, boxy_girth)
        if not is_outlined(target):
            x, y = window.x, window.y
        elif target.upright:
            x, y = sizing.size_person(target, window, elapsed_s, heights)
        else:
            x, y = sizing.size_other(target, window, elapsed_s)
        noise = _noise(target) / window.support
        if window.led and not window.detection:
            noise *= 1 + CROWD_NOISE * window.overlap
        _move(target, _filter(target, 0, x - target.x, noise), _filter(target, 1, y - target.y, noise), heights)
        target.support, target.covered, target.unseen_s = window.support, window.covered, 0.0
        for axis in range(2):
            target.course[axis] += min(elapsed_s / COURSE_S, 1.0) * (target.velocity[axis] - target.course[axis])


@kernel
def hide(targets: Records, places: Records, matched: Integers, elapsed_s: float, heights: Singles) -> None:
    """Draw each target that got no window towards its best hiding place, if other targets or the scenery cover that."""
    for i, target in enumerate(targets):
        if matched[i] >= 0:
            continue
        target.covered = 0.0
        for place in places:
            if place.slot == target.slot and place.covered > HIDING_COVER:
                target.covered = place.covered
                if not is_outlined(target):
                    continue  # in a crowd everything covers it, so it is best left on its course
                noise = HIDING_NOISE * target.height / np.sqrt(elapsed_s)
                dx, dy = _filter(target, 0, place.x - target.x, noise), _filter(target, 1, place.y - target.y, noise)
                _move(target, dx, dy, heights)
