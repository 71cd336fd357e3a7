"""A connection test, and what it found."""

from pydantic import Field

from hebbtrack.schemas.base import Input, Output
from hebbtrack.schemas.cameras import CameraId, Password, Url, Username


class Probe(Input):
    """Needs `url`, `camera` or both."""

    url: Url | None = Field(default=None, repr=False)
    username: Username | None = None
    password: Password | None = None
    camera: CameraId | None = None
    """Test this camera as a PATCH of the other fields would leave it, so that its password need not be sent again."""


class ProbeResult(Output):
    """If `ok`, it has all but `error`."""

    ok: bool
    error: str | None = None
    """Why the camera does not work."""
    codec: str | None = None
    width: int | None = None
    height: int | None = None
    fps: float | None = None
    """As measured. Null if too few frames came."""
    stated_fps: float | None = None
    """What the camera claims, if anything."""
    jpeg: str | None = None
    """A small picture, in base64."""
