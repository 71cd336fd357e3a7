"""One track's life, in seconds: tentative until it has travelled, then moving, stopped or occluded, then ended."""

import math
from enum import IntEnum, auto

import numpy as np

from hebbtrack_models.arrays import Record, Records, kernel
from hebbtrack_models.views import LEAST_INSIDE, SMALL_SHARE, WELL_INSIDE
from hebbtrack_workers.association import bodies, trail
from hebbtrack_workers.association.bodies import CLEAR_SUPPORT
from hebbtrack_workers.messages import Moment

TENTATIVE_GAP_S, MAX_TENTATIVE_GAP_S = 0.2, 1.0  # the longer it has been seen, the longer it is waited for
MAX_BACKFILL_S = 8.0  # a scrap that lay there before a target came by is not where that target started
GHOST_S, HOLLOW_S = 1.0, 0.3  # a track that stands on a ghost would keep it from clearing for ever
SPECK_PX = 12.0  # what stops, and is this small and far smaller than a person, is a glint or litter
PART_S = 0.4

RESUMED_ABOVE = 0.55  # support
OCCLUDED_AFTER_S = 0.25
STOPPED_WITHIN, STOPPED_AFTER_S = 0.2, 2.0  # distances are in its own heights
MOVED_BEYOND = 0.5
FORESHORTENING = 2.0  # a step in depth shows about this many times smaller than a step across
LOST_AFTER_S = 5.0
U_TURN_S, ARRIVING_S = 0.4, 1.0  # nothing turns round faster; and while it is coming in, its box jumps about

TRUSTED_AFTER_S = 0.6  # of clear view, in which the tracklet flow found no better explanation
RESIGNED_AFTER_S = 3.0  # the same, if it does not look like itself: people do take off their coats
FRESH_S = 3.0

NEVER = math.inf
LIFE = np.dtype(
    [
        ("confirmed_s", "f8"),  # or NEVER
        ("doubt_since_s", "f8"),  # when it was last surely itself, if it has been touched or hidden since; or NEVER
        ("anchor_s", "f8"),  # since when it has been lingering, or NEVER; and where
        ("anchor_x", "f8"),
        ("anchor_y", "f8"),
        ("piece_due_s", "f8"),
        ("fresh", "?"),  # it may yet turn out to be the return of a hidden track
        ("entered", "?"),  # it was first seen at the edge of the frame
        ("stopped", "?"),
        ("occluded", "?"),
        ("over", "?"),  # it is to be cleared away
    ],
    align=True,
)
BLANK = (NEVER, NEVER, NEVER, 0.0, 0.0, -math.inf, True, False, False, False, False)


class Turn(IntEnum):
    """What a frame does to a track."""

    NONE = auto()
    STARTED = auto()
    OCCLUDED = auto()
    RESUMED = auto()
    STOPPED = auto()
    MOVED = auto()
    LEFT = auto()
    LOST = auto()
    ABSORBED = auto()


@kernel
def is_confirmed(life: Record) -> bool:
    return bool(life.confirmed_s < NEVER)


@kernel
def is_doubted(life: Record) -> bool:
    return bool(life.doubt_since_s < NEVER)


@kernel
def teaches(life: Record, body: Record, step: Record) -> bool:
    """Whether its patch at `step` is fit to learn. A new track has nothing to spoil."""
    return bool(bodies.is_real(body) and step.weight >= CLEAR_SUPPORT) if life.fresh else not is_doubted(life)


@kernel
def record(life: Record, body: Record, past: Record, shelves: Records, moment: Moment, view: Record) -> None:
    """Add a step to the trail `past`. Its shelf must have room."""
    life.entered |= view.leaving and past.count == 0
    bodies.record(body, view, moment.elapsed_s)
    if is_confirmed(life) and not body.clear_s and not is_doubted(life):
        life.doubt_since_s = shelves[past.shelf, past.count - 1].offset_s
    step = shelves[past.shelf, past.count]
    step.offset_s, step.time, step.number = moment.offset_s, moment.time, moment.number
    step.x, step.y, step.width, step.height = view.x, view.y, view.width, view.height
    step.weight, step.upright, step.inside = view.support, view.upright, view.inside >= WELL_INSIDE
    trail.advance(past, shelves)
    if not is_confirmed(life):
        trail.start_at(past, shelves, trail.index(trail.steps_of(past, shelves), moment.offset_s - MAX_BACKFILL_S))


@kernel
def ending(life: Record, body: Record, view: Record, now_s: float) -> Turn:
    if not is_confirmed(life):
        patience_s = min(TENTATIVE_GAP_S + body.seen_s / 2, MAX_TENTATIVE_GAP_S)
        return Turn.LOST if body.missing_s > patience_s else Turn.NONE
    if view.inside < LEAST_INSIDE or (view.leaving and not view.support):
        return Turn.LEFT
    # What is left of a vehicle on its way out is easily mistaken for the nose of one that is coming in.
    going = body.since_driving_off_s < U_TURN_S and body.seen_s > ARRIVING_S
    if going and (view.support < CLEAR_SUPPORT or not view.leaving):
        return Turn.LEFT
    return Turn.LOST if body.missing_s > LOST_AFTER_S or _is_scenery(life, body, view, now_s) else Turn.NONE


@kernel
def _is_scenery(life: Record, body: Record, view: Record, now_s: float) -> bool:
    """Whether it has slipped off its target, onto something that stays where it is."""
    on_a_ghost = now_s - life.anchor_s > GHOST_S and body.ghostly_s > GHOST_S
    speck = max(view.width, view.height) < min(SPECK_PX, SMALL_SHARE * view.usual_height)
    return bool(body.hollow_s > HOLLOW_S or on_a_ghost or (life.stopped and speck and not view.vouched))


@kernel
def mature(life: Record, body: Record, now_s: float, like_itself: bool) -> None:
    life.fresh &= now_s - life.confirmed_s < FRESH_S
    if body.clear_s >= (TRUSTED_AFTER_S if like_itself else RESIGNED_AFTER_S):
        life.doubt_since_s = NEVER


@kernel
def change(life: Record, body: Record, step: Record) -> Turn:
    """Move on to the state that the last `step` shows."""
    if life.occluded:
        life.occluded = step.weight < RESUMED_ABOVE
        return Turn.NONE if life.occluded else Turn.RESUMED
    if body.faint_s >= OCCLUDED_AFTER_S:
        life.occluded = True
        return Turn.OCCLUDED
    strayed = math.hypot(step.x - life.anchor_x, FORESHORTENING * (step.y - life.anchor_y)) / step.height
    goes = life.anchor_s == NEVER or strayed > (MOVED_BEYOND if life.stopped else STOPPED_WITHIN)
    if not goes and (life.stopped or step.offset_s - life.anchor_s < STOPPED_AFTER_S):
        return Turn.NONE
    turn = Turn.STOPPED if not goes else Turn.MOVED if life.stopped else Turn.NONE
    life.stopped, life.anchor_s, life.anchor_x, life.anchor_y = not goes, step.offset_s, step.x, step.y
    return turn
