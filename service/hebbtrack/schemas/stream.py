"""The messages of the stream that are not events."""

from typing import Annotated, Literal

from pydantic import SecretStr

from hebbtrack.schemas.base import OMITTED_IF_NONE, Box, Fraction, GroundPoint, Input, Metres, Output
from hebbtrack.schemas.times import Time
from hebbtrack_workers.results import TrackState


class Login(Input, extra="ignore"):
    """The first message of a client that cannot send headers."""

    token: SecretStr


class Hello(Output):
    """The first message. The log holds the events from `first_seq` to `last_seq`."""

    type: Literal["hello"] = "hello"
    log_id: str
    first_seq: int
    last_seq: int


class Heartbeat(Output):
    """Every wanted event up to `last_seq` has been sent."""

    type: Literal["heartbeat"] = "heartbeat"
    log_id: str
    last_seq: int


class Velocity(Output):
    """Of the foot point, in frame widths and frame heights a second."""

    x: Fraction
    y: Fraction


class World(GroundPoint):
    """The foot point on a calibrated camera's ground, in metres, and its speed in metres a second."""

    speed: Metres


class FrameTrack(Output):
    """One target in one frame. The box of an occluded track is predicted."""

    id: str
    identity: str
    state: TrackState
    box: Box
    velocity: Velocity
    confidence: Fraction
    """From 0 to 1: how much of the target the frame showed."""
    label: str | None
    """What a detector mostly takes it for. Null until one has said."""
    zones: tuple[str, ...]
    """The names of the zones that it is in."""
    world: Annotated[World | None, OMITTED_IF_NONE] = None


class Frame(Output):
    type: Literal["frame"] = "frame"
    camera: str
    time: Time
    number: int
    pts: int | None
    width: int
    height: int
    tracks: list[FrameTrack]
