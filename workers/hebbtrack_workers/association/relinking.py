"""The second flow, over the last seconds' tracklets: it rejoins fragments and undoes swaps once the evidence is in.

Every contact or disappearance cuts a track in two: a past, whose look its learner knows, and a body that is being
followed now. A new track is a body with no past. The flow gives each past at most one body (Zhang, Li and Nevatia).
"""

import math
from typing import NamedTuple

import numpy as np

from hebbtrack_models import flow
from hebbtrack_workers.association.lifecycle import Life
from hebbtrack_workers.association.roster import Roster
from hebbtrack_workers.association.trail import REVISABLE_S, Step, Trail

READY_S = 0.2  # of clear viewing, before a body takes part

# Costs are negative log-likelihoods, like the classifier's evidence that is set against them.
CHANGE_COST = 1.0  # to overrule the frame-by-frame answer, which is usually right
PARTING_COST = 2.2  # for a past to lose its body, and again for a body to turn out a stranger
NEW_COST, ENTRY_COST = 2.0, 0.6  # for a new track to be new while another is missing: inside the frame, and at its edge
MAX_JOINT_COST = 6.0

NEAR = 0.35  # heights: how close two bodies must come to be mistaken for each other
WANDER = 0.55  # heights per root second: how far a hidden target strays from its course
COURSE_S = 1.0
SIZE_SPREAD = 0.3  # of the logarithm of the height
DEPTH_WEIGHT = 1.6  # a step in depth shows smaller than one across
OVERLAP_S = 0.3  # a target's new track may begin a moment before its old one falters


class Joint(NamedTuple):
    """A past that is kept before `until_s`, and goes on as a body's steps from `from_s`."""

    cost: float
    until_s: float
    from_s: float


class Link(NamedTuple):
    past: Life
    body: int
    """A row of the roster."""
    joint: Joint


def find_links(roster: Roster, now_s: float) -> list[Link]:
    """The links that differ from those in force."""
    lives = roster.lives
    bodies = [
        row
        for row, (life, viewed_s) in enumerate(zip(lives, roster.evidence_s.tolist(), strict=True))
        if viewed_s >= READY_S and life.body.is_real and (life.fresh or life.doubt_since_s is not None)
    ]
    pasts = [
        row for row, life in enumerate(lives) if life.doubt_since_s is not None and (row in bodies or life.body.faint_s)
    ]
    if not bodies or not pasts or len({*bodies, *pasts}) < 2:
        return []
    evidence = roster.evidence().tolist()
    miss_costs = [PARTING_COST if past in bodies and not lives[past].fresh else 0.0 for past in pasts]
    birth_costs = [_stranger_cost(lives[body]) for body in bodies]
    costs = np.full((len(pasts), len(bodies)), np.inf)
    joints = {}
    for i, past in enumerate(pasts):
        for j, body in enumerate(bodies):
            fresh = lives[body].fresh
            overrules = past != body and (past in bodies or not fresh)
            cost = CHANGE_COST * overrules - evidence[body][past]
            if past == body:
                costs[i, j] = np.inf if fresh else cost  # a new track has learned only what it is now judged by
            elif cost < miss_costs[i] + birth_costs[j] and (joint := _joint(lives[past], lives[body], now_s)):
                costs[i, j], joints[i, j] = cost + joint.cost, joint
    if not joints:
        return []
    pairs = zip(*flow.assign(costs, np.array(miss_costs), np.array(birth_costs)), strict=True)
    return [Link(lives[pasts[i]], bodies[j], joints[i, j]) for i, j in pairs if (i, j) in joints]


def splice(past: Trail, body: Trail, joint: Joint) -> float:
    """Exchange the ends of two trails. Returns the time from which they changed."""
    mine, theirs = past.since(joint.until_s), body.since(joint.from_s)
    between = [step._replace(weight=0.0) for step in mine if step.offset_s < joint.from_s]
    past.replace(joint.until_s, between + theirs)
    body.replace(joint.from_s, mine[len(between) :])
    return mine[0].time


def _stranger_cost(life: Life) -> float:
    if not life.fresh:
        return PARTING_COST
    return ENTRY_COST if life.entered else NEW_COST


def _joint(past: Life, body: Life, now_s: float) -> Joint | None:
    """The likeliest way for `body` to be what became of `past`."""
    assert past.doubt_since_s is not None
    oldest_s = now_s - REVISABLE_S
    sure_s = max(past.doubt_since_s, oldest_s)
    if body.fresh:
        start = body.trail.first
        if start.offset_s <= max(sure_s - OVERLAP_S, oldest_s, past.trail.first.offset_s):
            return None
        start = body.trail.arrival()
        ends_s = sure_s, past.trail.last_seen().offset_s, start.offset_s
        options = [_leap(past.trail, min(max(end_s, oldest_s), start.offset_s - 1e-3), start) for end_s in ends_s]
    else:
        assert body.doubt_since_s is not None
        since_s = max(sure_s, body.doubt_since_s)
        together = zip(reversed(past.trail.since(since_s)), reversed(body.trail.since(since_s)), strict=False)
        options = [Joint(_distance(mine, its.x, its.y, NEAR), mine.offset_s, mine.offset_s) for mine, its in together]
    best = min(options, default=None)
    return best if best and best.cost < MAX_JOINT_COST else None


def _leap(trail: Trail, end_s: float, start: Step) -> Joint:
    """From where `trail` was at `end_s`, unseen, to `start`."""
    end = trail.steps[max(trail.index(math.nextafter(end_s, math.inf)) - 1, 0)]
    before = trail.steps[trail.index(end.offset_s - COURSE_S)]
    gap_s = max(start.offset_s - end.offset_s, 0.0)
    ahead = min(gap_s, COURSE_S) / max(end.offset_s - before.offset_s, COURSE_S / 3)
    spread = NEAR + WANDER * math.sqrt(gap_s)
    cost = _distance(end, start.x - ahead * (end.x - before.x), start.y - ahead * (end.y - before.y), spread)
    cost += 0.5 * math.log(spread / NEAR) + 0.5 * (math.log(start.height / end.height) / SIZE_SPREAD) ** 2
    return Joint(cost, math.nextafter(end.offset_s, math.inf), start.offset_s)


def _distance(step: Step, x: float, y: float, spread: float) -> float:
    return 0.5 * ((x - step.x) ** 2 + (DEPTH_WEIGHT * (y - step.y)) ** 2) / (spread * step.height) ** 2
