"""The second flow, over the last seconds' tracklets: it rejoins fragments and undoes swaps once the evidence is in.

Every contact or disappearance cuts a track in two: a past, whose look its learner knows, and a body that is being
followed now. A new track is a body with no past. The flow gives each past at most one body (Zhang, Li and Nevatia).
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from hebbtrack_models import flow
from hebbtrack_models.arrays import Doubles, Integers, Record, Records, kernel
from hebbtrack_workers.association import bodies, trail
from hebbtrack_workers.association.lifecycle import is_doubted
from hebbtrack_workers.association.roster import Name, Roster, Table
from hebbtrack_workers.association.trail import REVISABLE_S

FULL_EVIDENCE_S = 0.4  # successive patches are alike, so more than this adds no certainty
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
INSTANT_S = 1e-6  # less than lies between any two frames


_Joint: TypeAlias = tuple[float, float, float]
"""A cost, and a `Link`'s two times."""


class Link(NamedTuple):
    """A past that is kept before `until_s`, and goes on as a body's steps from `from_s`."""

    past: Name
    body: int
    """A row of the roster."""
    until_s: float
    from_s: float


def find_links(roster: Roster, now_s: float) -> list[Link]:
    """The links that differ from those in force."""
    network = _network(roster.table, now_s)
    if network is None:
        return []
    pasts, rows, times_s, *costs = network
    pairs = zip(*flow.assign(*costs), strict=True)
    return [
        Link(roster.names[pasts[i]], int(rows[j]), *times_s[i, j].tolist()) for i, j in pairs if pasts[i] != rows[j]
    ]


def warm_up() -> None:
    """Compile what only a link calls."""
    trails = np.array([trail.blank(0), trail.blank(1)], trail.TRAIL)
    trails["count"] = 1
    trail.splice(trails[0], trails[1], np.zeros((2, 2), trail.STEP), 0.0, 0.0)


@kernel
def _network(table: Table, now_s: float) -> tuple[Integers, Integers, Doubles, Doubles, Doubles, Doubles] | None:
    """The rows of the pasts and of the bodies, each pair's times, and the flow's costs. None if no link can change."""
    lives, count = table.lives, len(table.lives)
    ready, sought = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    for n, life in enumerate(lives):
        body = table.bodies[n]
        ready[n] = table.evidence_s[n] >= READY_S and bodies.is_real(body) and (life.fresh or is_doubted(life))
        sought[n] = is_doubted(life) and (ready[n] or body.faint_s > 0)
    pasts, rows = np.nonzero(sought)[0], np.nonzero(ready)[0]
    costs, times_s = np.full((len(pasts), len(rows)), np.inf), np.zeros((len(pasts), len(rows), 2))
    miss_costs, birth_costs, joined = np.empty(len(pasts)), np.empty(len(rows)), False
    for i, past in enumerate(pasts):
        miss_costs[i] = PARTING_COST if ready[past] and not lives[past].fresh else 0.0
        for j, row in enumerate(rows):
            fresh, birth_costs[j] = lives[row].fresh, _stranger_cost(lives[row])
            overrules = past != row and (ready[past] or not fresh)
            cost = CHANGE_COST * overrules - table.evidence[row, past] / max(table.evidence_s[row], FULL_EVIDENCE_S)
            if past == row:
                costs[i, j] = np.inf if fresh else cost  # a new track has learned only what it is now judged by
            elif cost < miss_costs[i] + birth_costs[j]:
                joint_cost, times_s[i, j, 0], times_s[i, j, 1] = _joint(table, int(past), int(row), now_s)
                if joint_cost < MAX_JOINT_COST:
                    costs[i, j], joined = cost + joint_cost, True
    return (pasts, rows, times_s, costs, miss_costs, birth_costs) if joined else None


@kernel
def _stranger_cost(life: Record) -> float:
    if not life.fresh:
        return PARTING_COST
    return ENTRY_COST if life.entered else NEW_COST


@kernel
def _joint(table: Table, past: int, body: int, now_s: float) -> _Joint:
    """The likeliest way for one row's `body` to be what became of another's `past`."""
    mine, its = trail.steps_of(table.trails[past], table.shelves), trail.steps_of(table.trails[body], table.shelves)
    oldest_s = now_s - REVISABLE_S
    sure_s = max(table.lives[past].doubt_since_s, oldest_s)
    # A detector that saw both at once has shown that they are two.
    detected_s = now_s - table.targets[past].undetected_s if table.targets[past].vouched else -math.inf
    best = math.inf, 0.0, 0.0
    if not table.lives[body].fresh:
        since_s = max(sure_s, table.lives[body].doubt_since_s)
        for back in range(1, min(len(mine) - trail.index(mine, since_s), len(its) - trail.index(its, since_s)) + 1):
            step = mine[-back]
            option = _distance(step, its[-back].x, its[-back].y, NEAR), step.offset_s, step.offset_s
            best = option if option < best else best
    elif its[0].offset_s > max(max(sure_s, detected_s) - OVERLAP_S, oldest_s, mine[0].offset_s):
        start = its[trail.arrival(its)]
        for end_s in (sure_s, mine[trail.last_seen(mine)].offset_s, start.offset_s):
            option = _leap(mine, min(max(end_s, oldest_s), start.offset_s - INSTANT_S), start)
            best = option if option < best else best
    return best


@kernel
def _leap(steps: Records, end_s: float, start: Record) -> _Joint:
    """From where a trail was at `end_s`, unseen, to `start`."""
    end = steps[max(trail.index(steps, end_s + INSTANT_S / 2) - 1, 0)]
    before = steps[trail.index(steps, end.offset_s - COURSE_S)]
    gap_s = max(start.offset_s - end.offset_s, 0.0)
    ahead = min(gap_s, COURSE_S) / max(end.offset_s - before.offset_s, COURSE_S / 3)
    spread = NEAR + WANDER * math.sqrt(gap_s)
    cost = _distance(end, start.x - ahead * (end.x - before.x), start.y - ahead * (end.y - before.y), spread)
    cost += 0.5 * math.log(spread / NEAR) + 0.5 * (math.log(start.height / end.height) / SIZE_SPREAD) ** 2
    return cost, end.offset_s + INSTANT_S / 2, start.offset_s


@kernel
def _distance(step: Record, x: float, y: float, spread: float) -> float:
    return float(0.5 * ((x - step.x) ** 2 + (DEPTH_WEIGHT * (y - step.y)) ** 2) / (spread * step.height) ** 2)
