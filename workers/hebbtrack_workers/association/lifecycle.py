"""One track's life, in seconds: tentative until it has travelled, then moving, stopped or occluded, then ended."""

import math
import secrets
from dataclasses import dataclass, field

from hebbtrack_models.views import SMALL_SHARE, View
from hebbtrack_models.windows import NOBODY
from hebbtrack_workers.association.trail import Step, Trail
from hebbtrack_workers.messages import Moment, Visit
from hebbtrack_workers.results import EndReason, EventType, TrackState

# Flicker and ghosts stay where they are, so a target must travel. Distances are in its own heights.
CONFIRM_S, CONFIRM_SIGHTINGS = 0.25, 3
CONFIRM_TRAVEL, LEAST_TRAVEL_PX, MAX_TRAVEL_PX = 0.2, 6.0, 15.0
# Someone who walks towards the camera hardly travels, but goes on having a person's size.
STEADY_S, STEADY_TRAVEL, STEADY_SIZE = 0.8, 0.06, 0.2
TINY_PX, TINY_S, TINY_TRAVEL_PX = 24.0, 0.7, 9.0  # noise and weather make many small blobs, but few that last
TENTATIVE_GAP_S, MAX_TENTATIVE_GAP_S = 0.2, 1.0  # the longer it has been seen, the longer it is waited for
MAX_BACKFILL_S = 8.0  # a scrap that lay there before a target came by is not where that target started
REAL_LIVENESS = 0.5
GHOST_RIM, GHOST_S = 0.45, 1.0  # a track that stands on a ghost would keep it from clearing for ever
HOLLOW_RIM, HOLLOW_S = 0.2, 0.3  # the same where there is no doubt: all of the outline is in the background
SPECK_PX = 12.0  # what stops, and is this small and far smaller than a person, is a glint or litter
LIVENESS_MEMORY_S = 0.7
PART_S = 0.4

OCCLUDED_BELOW, RESUMED_ABOVE = 0.35, 0.55  # support
OCCLUDED_AFTER_S = 0.25
STOPPED_WITHIN, STOPPED_AFTER_S = 0.2, 2.0
MOVED_BEYOND = 0.5
FORESHORTENING = 2.0  # a step in depth shows about this many times smaller than a step across
LOST_AFTER_S = 5.0
COVERED_PATIENCE = 1.8  # times longer, while something stands where it should be; its path is settled after 10 s
U_TURN_S, ARRIVING_S = 0.4, 1.0  # nothing turns round faster; and while it is coming in, its box jumps about
LEAST_INSIDE, WELL_INSIDE = 0.5, 0.8

CLEAR_SUPPORT, CLEAR_OVERLAP = 0.5, 0.1
TRUSTED_AFTER_S = 0.6  # of clear view, in which the tracklet flow found no better explanation
RESIGNED_AFTER_S = 3.0  # the same, if it does not look like itself: people do take off their coats
FRESH_S = 3.0


def new_id() -> str:
    """64 random bits: unique across cameras, machines and restarts, with no counter to share."""
    return secrets.token_hex(8)


@dataclass(slots=True)
class Body:
    """How what a track follows has lately appeared. It goes with the body when a revision swaps two tracks."""

    sightings: int = 0
    seen_s: float = 0.0
    liveness: float = 0.0
    clear_s: float = 0.0
    """For how long it has been in full view and alone."""
    faint_s: float = 0.0
    missing_s: float = 0.0
    ghostly_s: float = 0.0
    hollow_s: float = 0.0
    since_driving_off_s: float = math.inf
    part_s: float = 0.0
    """For how long it has been a mere part of another."""

    def record(self, view: View, elapsed_s: float) -> None:
        if view.support:
            self.sightings += 1
            self.seen_s += elapsed_s
            self.missing_s = 0.0
            rate = min(max(elapsed_s / LIVENESS_MEMORY_S, 1 / self.sightings), 1.0)
            self.liveness += rate * (min(view.rim, view.substance) - self.liveness)
        else:
            self.missing_s += elapsed_s / (COVERED_PATIENCE if view.covered else 1)
        self.part_s = max(self.part_s + (-elapsed_s if view.part_of == NOBODY else elapsed_s), 0.0)
        self.since_driving_off_s = 0.0 if view.driving_off else self.since_driving_off_s + elapsed_s
        self.faint_s = self.faint_s + elapsed_s if view.support < OCCLUDED_BELOW else 0.0
        clear = view.support >= CLEAR_SUPPORT and view.overlap < CLEAR_OVERLAP
        self.clear_s = self.clear_s + elapsed_s if clear else 0.0
        if clear:
            self.ghostly_s = max(self.ghostly_s + (elapsed_s if view.rim < GHOST_RIM else -2 * elapsed_s), 0.0)
        if view.support:
            self.hollow_s = self.hollow_s + elapsed_s if view.rim < HOLLOW_RIM and view.overlap < CLEAR_OVERLAP else 0.0

    @property
    def is_real(self) -> bool:
        return self.sightings >= CONFIRM_SIGHTINGS and self.liveness > REAL_LIVENESS


@dataclass(slots=True, eq=False)
class Life:
    label: int
    """Its class in the learner."""
    id: str = ""
    identity: str = ""
    """Both are given when it is confirmed."""
    trail: Trail = field(default_factory=Trail)
    body: Body = field(default_factory=Body)
    entered: bool = False
    """It was first seen at the edge of the frame."""
    stopped: bool = False
    occluded: bool = False
    anchor: Step | None = None
    """Where it has been lingering."""
    doubt_since_s: float | None = None
    """When it was last surely itself, if it has been touched or hidden since."""
    fresh: bool = True
    """It may yet turn out to be the return of a hidden track."""
    confirmed_s: float = math.inf
    piece_due_s: float = -math.inf

    @property
    def confirmed(self) -> bool:
        return bool(self.id)

    @property
    def state(self) -> TrackState:
        return TrackState.OCCLUDED if self.occluded else TrackState.STOPPED if self.stopped else TrackState.MOVING

    @property
    def teaches(self) -> bool:
        """Whether its patch in this frame is fit to learn. A new track has nothing to spoil."""
        if self.fresh:
            return self.body.is_real and self.trail.steps[-1].weight >= CLEAR_SUPPORT
        return self.doubt_since_s is None

    @property
    def is_part(self) -> bool:
        return self.confirmed and self.body.part_s > PART_S

    def visit(self) -> Visit:
        return Visit(self.label, self.identity, self.trail.first.offset_s, self.trail.steps[-1].offset_s)

    def record(self, moment: Moment, view: View) -> None:
        self.entered |= view.leaving and not self.trail.steps
        self.body.record(view, moment.elapsed_s)
        if self.confirmed and not self.body.clear_s and self.doubt_since_s is None:
            self.doubt_since_s = self.trail.steps[-1].offset_s
        box = view.x, view.y, view.width, view.height
        self.trail.add(
            Step(
                moment.offset_s,
                moment.time,
                moment.number,
                *box,
                view.support,
                view.upright,
                view.inside >= WELL_INSIDE,
            )
        )
        if not self.confirmed:
            self.trail.forget_before(moment.offset_s - MAX_BACKFILL_S)

    def confirm(self, view: View) -> bool:
        """Make a tentative track a real one, if it has shown itself to be a target."""
        whole = view.support and view.inside >= WELL_INSIDE and view.part_of == NOBODY and not view.driving_off
        least_s = TINY_S if max(view.width, view.height) < TINY_PX else CONFIRM_S
        if not (
            whole and self.body.is_real and self.body.seen_s > least_s and self._travel() >= self._needed_travel(view)
        ):
            return False
        self.id, self.identity, self.confirmed_s = new_id(), new_id(), self.trail.steps[-1].offset_s
        self.trail.trim_start()
        return True

    def _travel(self) -> float:
        first, last = self.trail.first, self.trail.steps[-1]
        # A blob that only grows moves its centre by half of its growth. At the edge, that is how things come in.
        discount = 0.0 if self.entered else 0.5
        across = abs(last.x - first.x) - discount * abs(last.width - first.width)
        down = abs(last.y - first.y) - discount * abs(last.height - first.height)
        return math.hypot(max(across, 0.0), max(down, 0.0))

    def _needed_travel(self, view: View) -> float:
        person_sized = view.upright and abs(view.height - view.usual_height) < STEADY_SIZE * view.height
        if person_sized and self.body.seen_s > STEADY_S:
            return max(STEADY_TRAVEL * view.height, LEAST_TRAVEL_PX / 2)
        size = max(view.height, view.width)
        if size < TINY_PX:
            return (
                max(TINY_TRAVEL_PX, view.usual_height * (size < SMALL_SHARE * view.usual_height))
                if self._is_steady()
                else math.inf
            )
        if size < SMALL_SHARE * view.usual_height:
            return view.usual_height
        return min(max(CONFIRM_TRAVEL * view.height, LEAST_TRAVEL_PX), MAX_TRAVEL_PX)

    def _is_steady(self) -> bool:
        """Whether it has glided along. Flicker hops from one scrap to the next."""
        places = [(step.x, step.y) for step in self.trail.steps if step.weight]
        marks = [places[round(quarter * (len(places) - 1) / 4)] for quarter in range(5)]
        return min(map(math.dist, marks, marks[1:])) > math.dist(marks[0], marks[-1]) / 10

    def ending(self, view: View) -> EndReason | None:
        body = self.body
        if not self.confirmed:
            patience_s = min(TENTATIVE_GAP_S + body.seen_s / 2, MAX_TENTATIVE_GAP_S)
            return EndReason.LOST if body.missing_s > patience_s else None
        if view.inside < LEAST_INSIDE or (view.leaving and not view.support):
            return EndReason.LEFT
        # What is left of a vehicle on its way out is easily mistaken for the nose of one that is coming in.
        going = body.since_driving_off_s < U_TURN_S and body.seen_s > ARRIVING_S
        if going and (view.support < CLEAR_SUPPORT or not view.leaving):
            return EndReason.LEFT
        return EndReason.LOST if body.missing_s > LOST_AFTER_S or self._is_scenery(view) else None

    def _is_scenery(self, view: View) -> bool:
        """Whether it has slipped off its target, onto something that stays where it is."""
        lingering = self.anchor is not None and self.trail.steps[-1].offset_s - self.anchor.offset_s > GHOST_S
        speck = max(view.width, view.height) < min(SPECK_PX, SMALL_SHARE * view.usual_height)
        return (
            self.body.hollow_s > HOLLOW_S or (lingering and self.body.ghostly_s > GHOST_S) or (self.stopped and speck)
        )

    def mature(self, now_s: float, like_itself: bool) -> None:
        self.fresh &= now_s - self.confirmed_s < FRESH_S
        if self.body.clear_s >= (TRUSTED_AFTER_S if like_itself else RESIGNED_AFTER_S):
            self.doubt_since_s = None

    def change(self) -> EventType | None:
        """Move on to the state that the last step shows."""
        step = self.trail.steps[-1]
        if self.occluded:
            self.occluded = step.weight < RESUMED_ABOVE
            return None if self.occluded else EventType.TRACK_RESUMED
        if self.body.faint_s >= OCCLUDED_AFTER_S:
            self.occluded = True
            return EventType.TRACK_OCCLUDED
        anchor = self.anchor = self.anchor or step
        strayed = math.hypot(step.x - anchor.x, FORESHORTENING * (step.y - anchor.y)) / step.height
        if strayed > (MOVED_BEYOND if self.stopped else STOPPED_WITHIN):
            was_stopped, self.stopped, self.anchor = self.stopped, False, step
            return EventType.TRACK_MOVED if was_stopped else None
        if not self.stopped and step.offset_s - anchor.offset_s >= STOPPED_AFTER_S:
            self.stopped, self.anchor = True, step
            return EventType.TRACK_STOPPED
        return None
