"""One track's life, in seconds: tentative until it has travelled, then moving, stopped or occluded, then ended."""

import math
import secrets
from dataclasses import dataclass, field
from typing import NamedTuple

from hebbtrack_workers.association.trail import Step, Trail
from hebbtrack_workers.results import EndReason, EventType, TrackState

CONFIRM_S, CONFIRM_SIGHTINGS = 0.2, 3
CONFIRM_TRAVEL = 0.2  # heights: flicker and ghosts stay where they are
TENTATIVE_GAP_S = 0.35
GHOST_LIVENESS = 0.38
LIVENESS_MEMORY_S = 0.7

OCCLUDED_BELOW, RESUMED_ABOVE = 0.35, 0.55  # support
OCCLUDED_AFTER_S = 0.25
STOPPED_WITHIN, STOPPED_AFTER_S = 0.2, 2.0  # heights
MOVED_BEYOND = 0.5  # heights
LOST_AFTER_S = 4.0
COVERED_PATIENCE = 2.5  # times longer, while another target stands where it should be
LEAST_INSIDE = 0.5

CLEAR_SUPPORT, CLEAR_OVERLAP = 0.5, 0.1


def new_id() -> str:
    """64 random bits: unique across cameras, machines and restarts, with no counter to share."""
    return secrets.token_hex(8)


class View(NamedTuple):
    """What one frame says of a track."""

    step: Step
    overlap: float
    covered: float
    liveness: float
    inside: float
    """The share of its box that is in the frame."""
    part_of: int
    at_edge: bool
    typical_height: float
    """Of a person at its place; 0 if unknown."""


@dataclass(slots=True, eq=False)
class Life:
    label: int
    """Its class in the learner."""
    first: Step
    id: str = field(default_factory=new_id)
    identity: str = field(default_factory=new_id)
    trail: Trail = field(default_factory=Trail)
    confirmed: bool = False
    stopped: bool = False
    occluded: bool = False
    anchor: Step | None = None
    """Where it has been lingering."""
    sightings: int = 0
    liveness: float = 0.5
    faint_s: float = 0.0
    part_s: float = 0.0
    missing_s: float = 0.0
    doubt_since_s: float | None = None
    """When it was last surely itself, if it has been touched or hidden since."""
    clear_s: float = 0.0
    """For how long it has been in full view and alone."""
    fresh: bool = True
    """It may yet turn out to be the return of a hidden track."""
    piece_due_s: float = 0.0
    confirmed_s: float = 0.0

    @property
    def state(self) -> TrackState:
        return TrackState.OCCLUDED if self.occluded else TrackState.STOPPED if self.stopped else TrackState.MOVING

    def record(self, view: View, elapsed_s: float) -> None:
        step = view.step
        if step.weight:
            self.sightings += 1
            self.missing_s = 0.0
            self.liveness += min(max(elapsed_s / LIVENESS_MEMORY_S, 1 / self.sightings), 1) * (
                view.liveness - self.liveness
            )
        else:
            self.missing_s += elapsed_s / (COVERED_PATIENCE if view.covered > 0.5 else 1)
        self.part_s = max(self.part_s + (elapsed_s if view.part_of >= 0 else -elapsed_s), 0.0)
        self.faint_s = self.faint_s + elapsed_s if step.weight < OCCLUDED_BELOW else 0.0
        if step.weight >= CLEAR_SUPPORT and view.overlap < CLEAR_OVERLAP:
            self.clear_s += elapsed_s
        else:
            self.clear_s = 0.0
            if self.doubt_since_s is None and self.confirmed:
                self.doubt_since_s = self.trail.steps[-1].offset_s
        self.trail.add(step)

    def take_body(self, other: "Life") -> None:
        """Exchange with `other` all that describes the present."""
        for name in ("faint_s", "missing_s", "clear_s", "liveness"):
            mine, theirs = getattr(self, name), getattr(other, name)
            setattr(self, name, theirs)
            setattr(other, name, mine)

    def is_real(self, view: View) -> bool:
        """Whether a tentative track has shown itself to be a target."""
        step, first = view.step, self.first
        if not step.weight or self.sightings < CONFIRM_SIGHTINGS or step.offset_s - first.offset_s < CONFIRM_S:
            return False
        # A blob that only grows moves its centre by half of its growth.
        across = max(abs(step.x - first.x) - abs(step.width - first.width) / 2, 0)
        down = max(abs(step.y - first.y) - abs(step.height - first.height) / 2, 0)
        needed = CONFIRM_TRAVEL * step.height
        if step.height < 0.6 * view.typical_height:
            needed = view.typical_height
        return math.hypot(across, down) >= max(needed, 6.0) and self.liveness > 0.5 and view.inside > 0.8

    def ending(self, view: View) -> EndReason | None:
        if not self.confirmed:
            return EndReason.LOST if self.missing_s > TENTATIVE_GAP_S else None
        if view.inside < LEAST_INSIDE or (view.at_edge and not view.step.weight and view.covered < 0.3):
            return EndReason.LEFT
        if self.missing_s > LOST_AFTER_S or (self.stopped and self.liveness < GHOST_LIVENESS):
            return EndReason.LOST
        return None

    def change(self, step: Step) -> EventType | None:
        """Move on to the state that `step` shows."""
        if self.occluded:
            self.occluded = step.weight < RESUMED_ABOVE
            return None if self.occluded else EventType.TRACK_RESUMED
        if self.faint_s >= OCCLUDED_AFTER_S:
            self.occluded = True
            return EventType.TRACK_OCCLUDED
        anchor = self.anchor = self.anchor or step
        strayed = math.hypot(step.x - anchor.x, 2 * (step.y - anchor.y)) / step.height
        if strayed > (MOVED_BEYOND if self.stopped else STOPPED_WITHIN):
            was_stopped, self.stopped, self.anchor = self.stopped, False, step
            return EventType.TRACK_MOVED if was_stopped else None
        if not self.stopped and step.offset_s - anchor.offset_s >= STOPPED_AFTER_S:
            self.stopped, self.anchor = True, step
            return EventType.TRACK_STOPPED
        return None
