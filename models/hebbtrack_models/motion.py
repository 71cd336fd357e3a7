"""Where each target is, how fast it goes and how large it is: a constant-velocity Kalman filter on each axis.

Noise is in the target's own heights and in seconds, so it holds at any distance, frame size and frame rate.
"""

import numpy as np

from hebbtrack_models.arrays import Integers, Record, Records, Singles, kernel
from hebbtrack_models.perspective import height_at
from hebbtrack_models.windows import NOBODY, PERSON_ASPECT, WINDOW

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
    ],
    align=True,
)

ACCELERATION = (0.45, 0.22)  # across and down, in heights a second per root second; depth is foreshortened
FIRST_SPEED = (0.9, 0.5)  # heights a second
OTHER_ACCELERATION, OTHER_FIRST_SPEED = 0.8, 4.0  # on both axes, since it may be a vehicle seen from above
SURGE = 0.8  # of its speed, per root second: what comes nearer seems to speed up
GIRTH_MEMORY_S = 3.0
APART_S = 0.3
SIGHT_NOISE = 0.03  # heights, for a target in full view
NEWCOMER_NOISE = 0.06
COAST_S = 2.0  # a hidden target is not assumed to keep its course for much longer than this
SIZE_MEMORY_S = 1.5
FREE_SIZE_MEMORY_S = 0.15  # without a perspective, only the outline tells that a target comes nearer
CLEAR_OVERLAP = 0.05
LEAST_ASPECT, MAX_ASPECT, OWN_ASPECT = 0.33, 0.9, 0.7
CROWDED_ASPECT = 0.42  # in company, a wider box more likely held a neighbour
LIKELY_SHARE = 0.15
PERSPECTIVE_PULL = 0.5
HIDING_COVER = 0.4
HIDING_NOISE = 0.08


@kernel
def append(targets: Records, windows: Records, slots: Integers) -> Records:
    """`targets`, and a tentative one at each window."""
    result = np.zeros(len(targets) + len(windows), TARGET)
    for i, target in enumerate(targets):
        result[i] = target
    for i, window in enumerate(windows):
        target = result[len(targets) + i]
        target.x, target.y, target.width, target.height = window.x, window.y, window.width, window.height
        target.slot, target.upright, target.support = slots[i], window.upright, window.support
        target.aspect = PERSON_ASPECT
        for axis in range(2):
            speed = FIRST_SPEED[axis] if window.upright else OTHER_FIRST_SPEED
            target.covariance[axis, 0] = (NEWCOMER_NOISE * window.height) ** 2
            target.covariance[axis, 2] = (speed * window.height) ** 2
    return result


@kernel
def predict(targets: Records, elapsed_s: float, heights: Singles) -> Records:
    """Advance the targets, and return the window where each is expected."""
    priors = np.zeros(len(targets), WINDOW)
    dt = elapsed_s
    for i, target in enumerate(targets):
        if target.unseen_s > 0:
            target.velocity[:] *= np.exp(-dt / COAST_S)
        target.unseen_s += dt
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
        prior.part_of = NOBODY
        noise = _noise(target)
        prior.spread_x = np.sqrt(target.covariance[0, 0] + noise**2)
        prior.spread_y = np.sqrt(target.covariance[1, 0] + noise**2)
    return priors


@kernel
def _noise(target: Record) -> float:
    if not target.upright:
        return float(NEWCOMER_NOISE * (target.width + target.height) / (2 if target.confirmed else 1))
    return float((SIGHT_NOISE if target.confirmed else NEWCOMER_NOISE) * target.height)


@kernel
def _expected_height(heights: Singles, target: Record) -> float:
    """0 for a target that the perspective says nothing about."""
    return height_at(heights, target.x, target.y) if target.upright else 0.0


@kernel
def _move(target: Record, dx: float, dy: float, heights: Singles) -> None:
    before = _expected_height(heights, target)
    target.x += dx
    target.y += dy
    after = _expected_height(heights, target)
    if before > 0 and after > 0:
        target.width *= after / before
        target.height *= after / before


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
def _size_person(
    target: Record, window: Record, elapsed_s: float, heights: Singles, rows: int, columns: int
) -> tuple[float, float]:
    """Learn a person's size from an outline that shows all of them. Returns where that puts the centre."""
    x, y = window.x, window.y
    # What other targets hide may be this one's too.
    top = min(max(y - target.height / 2, window.highest), window.top)
    bottom = max(min(y + target.height / 2, window.lowest), window.bottom)
    height, width = bottom - top, window.right - window.left
    expected, fitting = _expected_height(heights, target), height_at(heights, x, (top + bottom) / 2)
    in_frame = top > 0 and bottom < rows
    clear = window.overlap < CLEAR_OVERLAP
    likely = abs(height / target.height - 1) < LIKELY_SHARE
    taller = window.whole and height > target.height
    if taller or (
        in_frame
        and (likely or window.whole or abs(height - fitting) < LIKELY_SHARE * fitting or (clear and expected == 0))
    ):
        heed = elapsed_s * (1.0 if clear else window.support)
        memory_s = min(target.sized_s + 0.1, SIZE_MEMORY_S if likely and expected else 2 * FREE_SIZE_MEMORY_S)
        target.sized_s += heed
        target.height += heed / (memory_s + heed) * (height - target.height)
        y += 0.5 * ((top + bottom) / 2 - y)
        if clear and window.left > 0 and window.right < columns and width < MAX_ASPECT * height:
            x += 0.5 * (window.centroid_x - x)
            aspect = PERSON_ASPECT + OWN_ASPECT * (width / height - PERSON_ASPECT)
            target.aspect += heed / (memory_s + heed) * (max(aspect, LEAST_ASPECT) - target.aspect)
    if not clear:
        target.aspect += min(elapsed_s / SIZE_MEMORY_S, 1.0) * (min(target.aspect, CROWDED_ASPECT) - target.aspect)
    if expected > 0 and not taller:
        target.height += min(PERSPECTIVE_PULL * elapsed_s / (1 + target.sized_s), 1.0) * (expected - target.height)
    target.width = PERSON_ASPECT * target.height
    return x, y


@kernel
def _size_other(target: Record, window: Record, elapsed_s: float) -> tuple[float, float]:
    """Follow the outline of a target that is no person. Returns where that puts the centre."""
    if window.overlap > 3 * CLEAR_OVERLAP:
        return window.x, window.y
    rate = 1 - np.exp(-elapsed_s / FREE_SIZE_MEMORY_S)
    target.width += rate * (max(window.right - window.left, 0.7 * target.width, 3.0) - target.width)
    target.height += rate * (max(window.bottom - window.top, 0.7 * target.height, 3.0) - target.height)
    return (window.left + window.right) / 2, (window.top + window.bottom) / 2


@kernel
def _classify(target: Record, window: Record, elapsed_s: float, boxy_girth: float) -> None:
    """Person or not? A shared blob counts only for a target that has never been seen without company."""
    target.apart_s += elapsed_s * window.alone
    if window.girth > 0 and (window.alone or target.apart_s < APART_S):
        target.girth_s = min(target.girth_s + elapsed_s, GIRTH_MEMORY_S)
        target.girth += min(elapsed_s / target.girth_s, 1.0) * (min(window.girth, 2 * boxy_girth) - target.girth)
    if not target.confirmed:
        target.width, target.height, target.upright = window.width, window.height, window.upright
    elif target.girth > 1.1 * boxy_girth:
        target.upright = False
    elif target.girth < 0.7 * boxy_girth:
        target.upright = True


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
            target.support = 0.0
            continue
        window = windows[matched[i]]
        _classify(target, window, elapsed_s, boxy_girth)
        if target.upright:
            x, y = _size_person(target, window, elapsed_s, heights, heights.shape[0], heights.shape[1])
        else:
            x, y = _size_other(target, window, elapsed_s)
        noise = _noise(target) / max(window.support, 0.15)
        _move(target, _filter(target, 0, x - target.x, noise), _filter(target, 1, y - target.y, noise), heights)
        target.support, target.covered, target.unseen_s = window.support, window.covered, 0.0


@kernel
def hide(targets: Records, places: Records, matched: Integers, elapsed_s: float, heights: Singles) -> None:
    """Draw each target that got no window towards its best hiding place, if another target covers that."""
    for i, target in enumerate(targets):
        if matched[i] >= 0:
            continue
        target.covered = 0.0
        for place in places:
            if place.slot == target.slot and place.covered > HIDING_COVER:
                noise = HIDING_NOISE * target.height / np.sqrt(elapsed_s)
                dx, dy = _filter(target, 0, place.x - target.x, noise), _filter(target, 1, place.y - target.y, noise)
                _move(target, dx, dy, heights)
                target.covered = place.covered
