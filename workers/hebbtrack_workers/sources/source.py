"""What every kind of source gives once it is open."""

from collections.abc import Iterator
from dataclasses import dataclass

from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.picture import Picture

MAX_SIDE_PX = 8192  # above 8K video, and 100 MB a frame
ASSUMED_FPS = 25.0  # for a source that states no rate; FFmpeg assumes the same


class LoginError(SourceError):
    """The camera refused the user name and password."""


class SilenceError(SourceError):
    """Nothing came from the camera, not even a refusal."""


@dataclass(frozen=True, slots=True)
class SourceInfo:
    """The size is that of the first picture. The rate and the count are what the source claims, if anything."""

    codec: str
    width: int
    height: int
    fps: float | None
    frame_count: int | None


@dataclass(frozen=True, slots=True)
class Source:
    """Iterate over it once for its pictures. A fault on the way raises `SourceError`, after the last good one."""

    info: SourceInfo
    pictures: Iterator[Picture]

    def __iter__(self) -> Iterator[Picture]:
        return self.pictures


def check_size(name: str, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX:
        raise SourceError(f"{name}: the picture is {width}x{height}, over the limit of {MAX_SIDE_PX} pixels a side")
