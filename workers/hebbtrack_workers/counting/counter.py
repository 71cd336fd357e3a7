"""Adds the events of lines and zones to a camera's frames."""

from collections.abc import Collection

from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.results import Frame
from hebbtrack_workers.setup import Setup


class Counter:
    def __init__(self, setup: Setup) -> None:
        self._calibration = setup.calibration

    def follow(self, frame: Frame, layout: Layout) -> Frame:
        """`layout` may be another from one frame to the next."""
        return frame

    def erase(self, identities: Collection[str]) -> None:
        """The tracks of erased people end with no event."""
