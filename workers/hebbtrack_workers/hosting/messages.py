"""What the service and a camera host say to each other."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Self

from hebbtrack_workers.detections import Curiosity, Detections
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.results import Event, Frame, PathPiece
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.sources.address import Address

if TYPE_CHECKING:
    from hebbtrack_workers.detection.fit import Fit


def view_of(address: Address) -> str:
    """Names what an address shows, whoever logs in. It is a digest, as a URL may hold a secret."""
    return hashlib.sha256(os.fsencode(address.location)).hexdigest()


def live_view(frame: Frame) -> Frame:
    """Without the events and paths, which go to the store."""
    return replace(frame, events=(), paths=()) if frame.events or frame.paths else frame


class CameraState(StrEnum):
    CONNECTING = "connecting"
    ONLINE = "online"
    OFFLINE = "offline"


# From the service


@dataclass(frozen=True, slots=True)
class RunCamera:
    """Start this camera, or bring a running one in line with these settings."""

    camera: str
    address: Address
    setup: Setup
    max_fps: float | None = None
    thumbnails: bool = True
    memory: bytes | None = field(default=None, repr=False)
    """The data of the camera's last `SceneMemory`."""
    has_detector: bool = False

    def continues(self, old: "RunCamera") -> bool:
        """Whether the camera can change over without a restart, which ends its tracks."""
        return (self.address, self.setup) == (old.address, old.setup)


@dataclass(frozen=True, slots=True)
class StopCamera:
    camera: str


@dataclass(frozen=True, slots=True)
class Shot:
    """What kind of snapshot is wanted."""

    max_width_px: int | None = None
    foreground: bool = False
    """What differs from the background, in white on black, in place of the picture."""


@dataclass(frozen=True, slots=True)
class TakeSnapshot:
    request: int
    camera: str
    shot: Shot


@dataclass(frozen=True, slots=True)
class TakeStill:
    request: int
    camera: str
    fit: "Fit"


@dataclass(frozen=True, slots=True)
class Answer:
    """What the detector saw in a `Still`."""

    camera: str
    timeline: int
    detections: Detections


@dataclass(frozen=True, slots=True)
class Erase:
    """Every camera is to forget these identities."""

    identities: frozenset[str]


@dataclass(frozen=True, slots=True)
class Watch:
    """Send the frames of these cameras alone, as nobody would see the others'."""

    cameras: frozenset[str] | None
    """None for all."""


@dataclass(frozen=True, slots=True)
class Check:
    """Is all well? The next is not sent until this one is answered."""

    passed_s: float
    """Since the last one, at least."""


@dataclass(frozen=True, slots=True)
class Stored:
    """Every record up to number `n` is on disk."""

    n: int


@dataclass(frozen=True, slots=True)
class Shutdown:
    """End every track, deliver every record, and exit."""


Command = RunCamera | StopCamera | TakeSnapshot | TakeStill | Answer | Erase | Watch | Check | Stored | Shutdown


# From the host


@dataclass(frozen=True, slots=True)
class Thumbnail:
    """The best view of a track so far."""

    track: str
    jpeg: bytes


Record = Event | PathPiece | Thumbnail


@dataclass(frozen=True, slots=True)
class Delivery:
    """Records to store, numbered from `first_n`. They are sent again until the service answers `Stored`."""

    epoch: int
    """Names one life of one host, in which numbers count from 1."""
    first_n: int
    records: tuple[Record, ...]

    @property
    def last_n(self) -> int:
        return self.first_n + len(self.records) - 1


@dataclass(frozen=True, slots=True)
class Ready:
    """The kernels are compiled."""


@dataclass(frozen=True, slots=True)
class CameraStatus:
    camera: str
    state: CameraState = CameraState.CONNECTING
    error: str | None = None
    fps: float = 0.0
    frames_processed: int = 0
    frames_dropped: int = 0
    lag_s: float = 0.0
    """From a frame's arrival to its result, at worst in the last seconds."""
    overloaded: bool = False
    """Its host cannot keep up, so fewer frames are analysed."""
    stage_s: Mapping[str, float] = field(default_factory=dict)
    """By name, the time spent in each stage since the camera started."""

    def offline(self, error: str) -> Self:
        return replace(self, state=CameraState.OFFLINE, error=error, fps=0.0, lag_s=0.0, overloaded=False)


@dataclass(frozen=True, slots=True)
class SceneMemory:
    """What a camera has learned of its scene, for its next start."""

    camera: str
    view: str
    """The `view_of` its address."""
    data: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A picture, and what was found in it."""

    frame: Frame
    jpeg: bytes


@dataclass(frozen=True, slots=True)
class SnapshotTaken:
    request: int
    snapshot: Snapshot | None
    """None if the camera has no picture."""


@dataclass(frozen=True, slots=True)
class Still:
    """The last picture that a camera analysed, no larger than the detector needs."""

    timeline: int
    """Names the run of pictures that it is of. In another, its `offset_s` would mean some other moment."""
    picture: Picture


@dataclass(frozen=True, slots=True)
class StillTaken:
    request: int
    still: Still | None


@dataclass(frozen=True, slots=True)
class Interest:
    """A camera's curiosity has changed."""

    camera: str
    curiosity: Curiosity


@dataclass(frozen=True, slots=True)
class Checked:
    hung: str | None
    """A camera with a thread that has hung. Only the end of the process frees it."""


@dataclass(frozen=True, slots=True)
class LogLine:
    """For the service's log, which knows the level and the format that the user chose."""

    logger: str
    level: int
    text: str


News = Frame | CameraStatus | SceneMemory | Interest
"""A `Frame` is for live viewers only: it holds no events or paths, and a newer one may take its place."""
Report = News | Ready | Delivery | SnapshotTaken | StillTaken | Checked | LogLine
