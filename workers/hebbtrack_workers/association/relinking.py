"""The second flow, over the last seconds' tracklets: it rejoins fragments and undoes swaps once the evidence is in.

Every contact or disappearance cuts a track in two: a past, whose look its learner knows, and a body that is being
followed now. A new track is a body with no past. The flow gives each past at most one body.
"""

import math
from typing import NamedTuple

import numpy as np

from hebbtrack_models import flow
from hebbtrack_models.arrays import Doubles
from hebbtrack_workers.association.lifecycle import Life
from hebbtrack_workers.association.trail import REVISABLE_S, Step

# All costs are negative log-likelihoods.
CHANGE_COST = 1.0  # the frame-by-frame answer is usually right
PARTING_COST = 2.2  # for a past to lose its body, and again for a body to turn out a stranger
NEW_COST = 1.2  # for a new track to be new, when it did not come in at the edge of the frame
NEAR = 0.35  # heights: how close two bodies must come to be mistaken for each other
WANDER = 0.55  # heights a second: how far a hidden target strays from its course
COURSE_S = 1.0


class Joint(NamedTuple):
    """A past that is kept before `until_s`, and goes on as a body's steps from `from_s`."""

    cost: float
    until_s: float
    from_s: float


class Link(NamedTuple):
    """Rows of the associator's table. `past` is None for a body that is a stranger, `body` for a past that is lost."""

    past: int | None
    body: int | None
    until_s: float
    from_s: float


def relink(lives: list[Life], evidence: Doubles, ready: list[bool], now_s: float) -> list[Link]:
    """The links that differ from those in force. `evidence` is bodies x pasts; only bodies that are `ready` take part."""
    bodies = [row for row, life in enumerate(lives) if ready[row] and (life.fresh or life.doubt_since_s is not None)]
    pasts = [
        row for row, life in enumerate(lives) if life.doubt_since_s is not None and (row in bodies or life.faint_s > 0)
    ]
    if not bodies or not pasts:
        return []
    costs = np.full((len(pasts), len(bodies)), np.inf)
    joints = {}
    for i, past in enumerate(pasts):
        for j, body in enumerate(bodies):
            if past == body:
                costs[i, j] = -evidence[body, past] if not lives[body].fresh else _new_cost(lives[body]) - 0.01
            elif joint := _joint(lives[past], lives[body], now_s):
                joints[past, body] = joint
                costs[i, j] = (0 if lives[body].fresh else CHANGE_COST) + joint.cost - evidence[body, past]
    miss_costs = np.array([PARTING_COST if past in bodies and not lives[past].fresh else 0.0 for past in pasts])
    birth_costs = np.array([_new_cost(lives[body]) if lives[body].fresh else PARTING_COST for body in bodies])
    pairs = {pasts[i]: bodies[j] for i, j in zip(*flow.assign(costs, miss_costs, birth_costs), strict=True)}
    return [Link(past, body, *joints[past, body][1:]) for past, body in pairs.items() if past != body]


def _new_cost(life: Life) -> float:
    return NEW_COST


def _joint(past: Life, body: Life, now_s: float) -> Joint | None:
    """The likeliest way for `body` to be what became of `past`."""
    assert past.doubt_since_s is not None
    if body.fresh and body.first.offset_s <= past.first.offset_s:
        return None
    oldest_s = now_s - REVISABLE_S
    sure_s = max(past.doubt_since_s, oldest_s)
    body_s = body.first.offset_s if body.fresh or body.doubt_since_s is None else body.doubt_since_s
    options = []
    steps = past.trail.steps[past.trail.index(max(sure_s, body_s)) :]
    for mine, theirs in zip(reversed(steps), reversed(body.trail.steps), strict=False):
        if not body.fresh or theirs is body.trail.steps[0]:
            options.append(Joint(_distance(mine, theirs.x, theirs.y, NEAR), mine.offset_s, mine.offset_s))
    if body.fresh and body_s > max(sure_s - 0.3, oldest_s):
        for end_s in (sure_s, past.trail.last_seen().offset_s):
            options.append(_leap(past, max(min(end_s, body_s - 1e-3), oldest_s), body.trail.steps[0]))
    best = min(options, default=None)
    return best if best and best.cost < 6 else None


def _leap(past: Life, end_s: float, start: Step) -> Joint:
    """From where `past` was at `end_s`, unseen, to `start`."""
    trail = past.trail
    end = trail.steps[max(trail.index(end_s + 1e-6) - 1, 0)]
    before = trail.steps[trail.index(end.offset_s - COURSE_S)]
    gap_s = start.offset_s - end.offset_s
    ahead = min(gap_s, COURSE_S) / max(end.offset_s - before.offset_s, 0.3)
    expected = end._replace(x=end.x + ahead * (end.x - before.x), y=end.y + ahead * (end.y - before.y))
    spread = NEAR + WANDER * math.sqrt(max(gap_s, 0))
    cost = _distance(expected, start.x, start.y, spread) + 0.5 * math.log(spread / NEAR)
    return Joint(cost + 0.5 * (math.log(start.height / end.height) / 0.3) ** 2, end.offset_s + 1e-6, start.offset_s)


def _distance(step: Step, x: float, y: float, spread: float) -> float:
    return 0.5 * ((x - step.x) ** 2 + (1.6 * (y - step.y)) ** 2) / (spread * step.height) ** 2
