"""An entry of the event log."""

from dataclasses import fields

from hebbtrack.schemas.base import Box, Duration, Fraction, Metres, Output
from hebbtrack.schemas.times import Time
from hebbtrack_workers import results
from hebbtrack_workers.results import Direction, EndReason, EventType, TrackState


class Summary(Output):
    started_at: Time
    ended_at: Time
    duration_s: Duration


class Span(Output):
    start: Time
    end: Time


class Event(Output):
    """Something that happened. Fields that do not apply to the `type` are left out."""

    seq: int
    type: EventType
    time: Time | None = None
    """Every event has it, and `camera`, but a `redacted` one."""
    camera: str | None = None
    track: str | None = None
    identity: str | None = None
    box: Box | None = None
    started_at: Time | None = None
    """`track.started`: the first sighting, a little before the track was sure enough to announce."""
    state: TrackState | None = None
    """The state that the track is in from now on."""
    reason: EndReason | None = None
    """Why the track ended, or why the service itself stopped watching the camera."""
    summary: Summary | None = None
    into: str | None = None
    """`track.merged`: the track that goes on, of which `track` is now an alias."""
    span: Span | None = None
    """`track.revised`: the part of the path that changed."""
    swapped_with: str | None = None
    """`track.revised`: the track that had been following this one's target during `span`."""
    previous: str | None = None
    """`identity.matched`: the identity that the track had until now."""
    score: Fraction | None = None
    """`identity.matched`: how sure the match is, from 0 to 1."""
    label: str | None = None
    """The label that `track` has by now. `track.labelled` says that it has changed."""
    line: str | None = None
    direction: Direction | None = None
    direction_name: str | None = None
    """`line.crossed`: what the user calls that direction, if anything."""
    zone: str | None = None
    dwell_s: Duration | None = None
    """`zone.exited` and `zone.loitering`: for how long it has been in the zone."""
    speed: Metres | None = None
    """`zone.exited`, on a calibrated camera: its mean speed in the zone, in metres a second."""
    key: str | None = None
    """Names a line or zone event. An `event.retracted` has the key of the one that it undoes."""
    undoes: EventType | None = None
    """`event.retracted`: the type of that event. Its line, direction, zone, dwell and speed are repeated too."""
    target: int | None = None
    """`event.retracted`: the `seq` of that event."""
    moved: bool | None = None
    """`scene.changed`: true if the camera was moved, false if only the light changed."""
    width: int | None = None
    height: int | None = None
    """`camera.online`: the size of its pictures, in pixels."""
    error: str | None = None
    """`camera.offline` and `log.gap`: the cause."""
    dropped: int | None = None
    """`log.gap`: how many events could not be stored, if that is known."""


def event_json(event: results.Event, seq: int) -> str:
    """The one line of JSON that stands for `event` in the log, on the stream and in event files."""
    values = {field.name: getattr(event, field.name) for field in fields(event)}
    return Event(seq=seq, **values).model_dump_json(exclude_none=True)
