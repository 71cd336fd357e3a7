"""A camera's settings, as the config file and REST take them, and its state."""

from typing import Annotated

from pydantic import Field, SecretStr

from hebbtrack.schemas.base import Output
from hebbtrack.schemas.calibration import CalibrationSettings
from hebbtrack.schemas.layout import Line, Zone
from hebbtrack.schemas.setup import SetupOptions
from hebbtrack.schemas.stream import Frame
from hebbtrack_workers.counting.layout import Polygon
from hebbtrack_workers.hosting.messages import CameraState

# Far above what one machine can track, and low enough to stop a script that adds cameras in a loop.
MAX_CAMERAS = 256


CameraId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=64)]
Url = Annotated[str, Field(min_length=1, max_length=2048)]
Username = Annotated[str, Field(max_length=256)]
Password = Annotated[SecretStr, Field(max_length=256)]


class CameraOptions(SetupOptions):
    """The settings of a camera. In a change, a field that is left out stays as it is, and null clears it."""

    url: Url | None = Field(default=None, repr=False)
    name: Annotated[str, Field(max_length=200)] | None = None
    """For people to read."""
    username: Username | None = None
    password: Password | None = None
    """As typed, not percent-encoded. It is never shown again."""
    enabled: bool = True
    max_fps: Annotated[float, Field(ge=0.1, le=1000)] | None = None
    """Analyse at most this many frames a second."""


class NewCamera(CameraOptions):
    """A camera to add."""

    id: CameraId
    url: Url = Field(repr=False)


class Camera(Output):
    id: str
    name: str | None
    url: str
    """Without credentials."""
    username: str | None
    has_password: bool
    enabled: bool
    max_fps: float | None
    classifier: str
    htm_core: bool
    masks: tuple[Polygon, ...]
    lines: tuple[Line, ...]
    zones: tuple[Zone, ...]
    calibration: CalibrationSettings | None
    """One from a file is shown as it would be written inline."""
    remember_s: float
    labels: tuple[str, ...]
    """Empty if every track is reported."""
    read_only: list[str]
    """The fields that the config file or the command line sets."""
    state: CameraState
    error: str | None
    """Why it is offline."""
    fps: float
    """Frames analysed a second, lately."""
    frames_processed: int
    frames_dropped: int
    """Frames skipped because analysis fell behind the camera. Those thinned by `max_fps` do not count."""
    lag_s: float
    """From a frame's arrival to its result, at worst in the last 5 s."""
    overloaded: bool
    """The machine cannot keep up with its cameras, so `fps` is lower than it should be."""
    snapshot_url: str
    """Works without the token, in an `<img>`, until it expires."""


class Preview(Output):
    """The newest analysed picture, with the tracks found in that very picture."""

    frame: Frame
    jpeg: str
    """In base64."""
