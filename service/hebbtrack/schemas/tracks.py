"""Stored tracks and their paths."""

from typing import Annotated

from hebbtrack.schemas.base import OMITTED_IF_NONE, Box, Duration, GroundPoint, Output
from hebbtrack.schemas.times import Time
from hebbtrack_workers.results import EndReason, TrackState


class Track(Output):
    """One continuous visit of one target to one camera."""

    id: str
    camera: str
    identity: str
    label: str | None
    """What a detector mostly took it for. Null if none has said."""
    state: TrackState
    started_at: Time
    ended_at: Time | None
    duration_s: Duration
    """So far, if the track has not ended."""
    reason: EndReason | None
    """Why it ended."""
    thumbnail_url: str | None
    """Works without the token, in an `<img>`, until it expires. Null while there is no picture."""


class PathPoint(Output):
    time: Time
    frame: int
    box: Box
    occluded: bool
    """The target was hidden, and the box is an estimate."""
    world: Annotated[GroundPoint | None, OMITTED_IF_NONE] = None
