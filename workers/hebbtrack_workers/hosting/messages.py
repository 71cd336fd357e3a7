"""What the service and a camera host say to each other."""

from dataclasses import dataclass
from enum import StrEnum

from hebbtrack_workers.results import Event, Frame, PathPiece
from hebbtrack_workers.sources.address import Address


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
    classifier: str
    max_fps: float | None = None

    def continues(self, old: "RunCamera") -> bool:
        """Whether the camera can change over without a restart, which costs its tracks and what it has learned."""
        return (self.address, self.classifier) == (old.address, old.classifier)


@dataclass(frozen=True, slots=True)
class StopCamera:
    camera: str


@dataclass(frozen=True, slots=True)
class TakeSnapshot:
    request: int
    camera: str
    max_width_px: int | None


@dataclass(frozen=True, slots=True)
class Stored:
    """Every record up to number `n` is on disk."""

    n: int


@dataclass(frozen=True, slots=True)
class Shutdown:
    """End every track, deliver every record, and exit."""


Command = RunCamera | StopCamera | TakeSnapshot | Stored | Shutdown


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


Report = Ready | Delivery | Frame | CameraStatus | SnapshotTaken
"""A `Frame` is for live viewers only: it holds no events or paths, and a newer one may take its place."""
