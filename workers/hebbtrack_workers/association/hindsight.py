"""Where a detector's answers meet the tracks' pasts."""

import numpy as np

from hebbtrack_models import flow
from hebbtrack_models.arrays import Doubles, Integers, Records, kernel
from hebbtrack_models.windows import shared_area
from hebbtrack_workers.association import trail
from hebbtrack_workers.association.lifecycle import MAX_BACKFILL_S
from hebbtrack_workers.association.roster import Table

LEAST_SHARE = 0.25  # of the union of a box and a track's step
STILL_WITHIN, ROUSING_S = 0.15, 1.5  # of its height; and the time that a slow walker takes to get so far


def bring_forward(table: Table, boxes: Records, offset_s: float) -> Integers:
    """Match a late answer with the tracks as they were in its own picture, and move each box as its track has since.

    Returns the boxes that showed no track.
    """
    rows, columns = flow.assign(*_arcs(table, boxes, offset_s))
    _move(table, boxes, rows, columns, offset_s)
    return np.delete(np.arange(len(boxes)), columns)


@kernel
def _arcs(table: Table, boxes: Records, offset_s: float) -> tuple[Doubles, Doubles, Doubles]:
    costs = np.full((len(table.trails), len(boxes)), np.inf)
    for row, past in enumerate(table.trails):
        steps = trail.steps_of(past, table.shelves)
        if steps[0].offset_s <= offset_s <= steps[-1].offset_s:
            step = steps[trail.index(steps, offset_s)]
            for j, box in enumerate(boxes):
                shared = shared_area(step, box, 1.0)
                share = shared / (step.width * step.height + box.width * box.height - shared)
                costs[row, j] = -share * (1 + max(box.sureness, 0.0)) if share > LEAST_SHARE else np.inf
    return costs, np.zeros(len(costs)), np.zeros(len(boxes))


@kernel
def _move(table: Table, boxes: Records, rows: Integers, columns: Integers, offset_s: float) -> None:
    """The targets must have been predicted for the present picture."""
    for n, row in enumerate(rows):
        steps, target, box = trail.steps_of(table.trails[row], table.shelves), table.targets[row], boxes[columns[n]]
        then = steps[trail.index(steps, offset_s)]
        grown = target.height / then.height if target.confirmed else 1.0
        box.x, box.y = target.x + grown * (box.x - then.x), target.y + grown * (box.y - then.y)
        box.width, box.height = grown * box.width, grown * box.height
        if target.confirmed:
            box.slot = target.slot


@kernel
def spread(table: Table, now_s: float, period_s: float) -> None:
    """A target that a box has just corrected drifted off bit by bit since the last look: correct its steps as much."""
    for row, past in enumerate(table.trails):
        steps, nudge = trail.steps_of(past, table.shelves), table.targets[row].nudge
        recent = steps[trail.index(steps, now_s - period_s + 1e-6) :]
        if len(recent) and nudge.any():
            trail.touch(past, recent[0])
            for step in recent:
                share = 1 - (now_s - step.offset_s) / period_s
                step.x, step.y = step.x + share * nudge[0], step.y + share * nudge[1]
                step.width, step.height = max(step.width + share * nudge[2], 1), max(step.height + share * nudge[3], 1)


@kernel
def trim_start(table: Table, row: int) -> None:
    """For a track that is reported late. One that came to life may have been on a dummy until someone passed."""
    steps = trail.steps_of(table.trails[row], table.shelves)
    since_s = steps[-1].offset_s - MAX_BACKFILL_S
    for step in steps:
        if (
            table.targets[row].roused
            and np.hypot(step.x - steps[0].x, step.y - steps[0].y) < STILL_WITHIN * step.height
        ):
            since_s = max(since_s, step.offset_s - ROUSING_S)
    trail.start_at(table.trails[row], table.shelves, trail.index(steps, since_s))
