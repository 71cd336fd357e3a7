"""What a camera's pipeline reports. Boxes are fractions of the frame and times are Unix seconds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Box(NamedTuple):
    """The origin is the top left corner of the frame."""

    x: float
    y: float
    width: float
    height: float


class Velocity(NamedTuple):
    """Of the foot point, in frame widths and frame heights a second."""

    x: float
    y: float


class World(NamedTuple):
    """The foot point on a calibrated camera's ground, in metres, and its speed in metres a second."""

    x: float
    y: float
    speed: float


class TrackState(StrEnum):
    MOVING = "moving"
    STOPPED = "stopped"
    OCCLUDED = "occluded"
    ENDED = "ended"


class EndReason(StrEnum):
    LEFT = "left"
    LOST = "lost"
    CAMERA_OFFLINE = "camera_offline"
    SHUTDOWN = "shutdown"
    INTERRUPTED = "interrupted"


class Direction(StrEnum):
    IN = "in"
    OUT = "out"


class EventType(StrEnum):
    TRACK_STARTED = "track.started"
    TRACK_OCCLUDED = "track.occluded"
    TRACK_RESUMED = "track.resumed"
    TRACK_STOPPED = "track.stopped"
    TRACK_MOVED = "track.moved"
    TRACK_ENDED = "track.ended"
    TRACK_MERGED = "track.merged"
    TRACK_REVISED = "track.revised"
    TRACK_LABELLED = "track.labelled"
    ZONE_ENTERED = "zone.entered"
    ZONE_EXITED = "zone.exited"
    ZONE_LOITERING = "zone.loitering"
    LINE_CROSSED = "line.crossed"
    EVENT_RETRACTED = "event.retracted"
    IDENTITY_MATCHED = "identity.matched"
    SCENE_CHANGED = "scene.changed"
    CAMERA_ONLINE = "camera.online"
    CAMERA_OFFLINE = "camera.offline"
    LOG_GAP = "log.gap"
    IDENTITY_DELETED = "identity.deleted"
    REDACTED = "redacted"


class Track(NamedTuple):
    """One target in one frame. The box of an occluded track is predicted."""

    id: str
    identity: str
    state: TrackState
    box: Box
    velocity: Velocity
    confidence: float
    """From 0 to 1: how much of the target the frame showed."""
    world: World | None = None
    zones: tuple[str, ...] = ()
    """The names of the zones that it is in."""
    label: str | None = None
    """What a detector mostly takes it for."""


@dataclass(frozen=True, slots=True)
class Summary:
    """A whole track, from its first sighting to its last."""

    started_at: float
    ended_at: float
    duration_s: float


class Span(NamedTuple):
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened. A field that does not apply to the `type` is None."""

    type: EventType
    time: float
    camera: str
    track: str | None = None
    identity: str | None = None
    box: Box | None = None
    started_at: float | None = None
    """`track.started`: the first sighting, a little before the track was sure enough to announce."""
    state: TrackState | None = None
    """Track events: the state that the track is in from now on."""
    reason: EndReason | None = None
    summary: Summary | None = None
    into: str | None = None
    """`track.merged`: the track that goes on. This one was a stretch or a part of its target, and stays an alias."""
    span: Span | None = None
    swapped_with: str | None = None
    """`track.revised`: the track that had been following this one's target during `span`."""
    previous: str | None = None
    """`identity.matched`: the identity that the track had until now."""
    score: float | None = None
    """`identity.matched`: how sure the match is, from 0 to 1."""
    label: str | None = None
    """The label that `track` has by now. `track.labelled` says that it has changed."""
    line: str | None = None
    direction: Direction | None = None
    direction_name: str | None = None
    """`line.crossed`: what the user calls that direction, if anything."""
    zone: str | None = None
    dwell_s: float | None = None
    """`zone.exited` and `zone.loitering`: for how long it has been in the zone."""
    speed: float | None = None
    """`zone.exited`, on a calibrated camera: its mean speed in the zone, in metres a second."""
    key: str | None = None
    """Names a line or zone event. An `event.retracted` has the key of the one that it undoes."""
    undoes: EventType | None = None
    """`event.retracted`: the type of that event. Its time, line, direction, zone, dwell and speed are repeated too."""
    target: int | None = None
    """`event.retracted`: the `seq` of that event. It is filled in by whatever numbers the events."""
    moved: bool | None = None
    """`scene.changed`: true if the camera was moved, false if only the light changed."""
    width: int | None = None
    height: int | None = None
    """`camera.online`: the size of its pictures, in pixels."""
    error: str | None = None
    """`camera.offline` and `log.gap`: the cause."""
    dropped: int | None = None
    """`log.gap`: how many events could not be stored."""


PATH_POINT = np.dtype(
    [("time", "<f8"), ("frame", "<i8"), ("box", "<f4", (4,)), ("occluded", "?"), ("world", "<f4", (2,))]
)
"""`world` is the foot point in metres, or NaN without a calibration."""


@dataclass(frozen=True, slots=True)
class PathPiece:
    """The newest part of a track's path. It replaces every point of that track from `start` on.

    A running track sends one every second or two. Pieces reach back in time: to fill in the steps taken before
    `track.started`, to correct boxes that were predicted, or, with no points, to cut off a tail that was never seen.
    """

    track: str
    start: float
    points: NDArray[np.void]
    """Of dtype `PATH_POINT`, oldest first."""


@dataclass(frozen=True, slots=True)
class Frame:
    """The outcome of one picture. Apply `events` before `paths`: a track's `track.started` precedes its points."""

    camera: str
    time: float
    number: int
    pts: int | None
    width: int
    height: int
    tracks: tuple[Track, ...]
    events: tuple[Event, ...]
    paths: tuple[PathPiece, ...]
