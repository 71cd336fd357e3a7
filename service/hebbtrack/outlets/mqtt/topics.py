"""The names of our topics."""

from typing import NamedTuple
from urllib.parse import quote

ONLINE, OFFLINE = "online", "offline"
# No camera's id starts so.
NO_CAMERA = "_"


class Topics(NamedTuple):
    """A user's name is percent-encoded, so that it is one level, holds no wildcard, and is no other name's topic."""

    prefix: str

    @property
    def status(self) -> str:
        return f"{self.prefix}/status"

    def event(self, camera: str, kind: str) -> str:
        return f"{self.prefix}/events/{camera or NO_CAMERA}/{kind}"

    def state(self, camera: str) -> str:
        return f"{self.prefix}/cameras/{camera}/state"

    def targets(self, camera: str) -> str:
        return f"{self.prefix}/cameras/{camera}/targets"

    def zone(self, camera: str, name: str) -> str:
        return f"{self.prefix}/cameras/{camera}/zones/{quote(name, safe='')}"

    def line(self, camera: str, name: str) -> str:
        return f"{self.prefix}/cameras/{camera}/lines/{quote(name, safe='')}"
