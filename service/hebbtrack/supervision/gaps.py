"""Losses that the log is still to be told of."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hebbtrack.store.files import OWNER_ONLY_FILE
from hebbtrack_workers.results import Event, EventType

PREFIX = ".gap-"  # a name that no file of the user's has, as these are deleted
CAUSE = "the store took no writes, and the camera's host ended before what it held could be stored"


def gap(camera: str, since: float) -> Event:
    return Event(EventType.LOG_GAP, since, camera, error=CAUSE)


class GapNotes:
    """They outlast the service. Each is an empty file dated to the gap's start, which a full disk mostly takes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, gaps: Iterable[Event]) -> None:
        for event in gaps:
            with suppress(OSError):  # the service's log has the loss too
                self._path(event).touch(OWNER_ONLY_FILE)
                os.utime(self._path(event), (event.time, event.time))

    def read(self) -> list[Event]:
        paths = sorted(self._folder.glob(f"{PREFIX}*"))
        return [gap(path.name.removeprefix(PREFIX), path.stat().st_mtime) for path in paths]

    def remove(self, gaps: Iterable[Event]) -> None:
        for event in gaps:
            self._path(event).unlink(missing_ok=True)

    def _path(self, event: Event) -> Path:
        return self._folder / f"{PREFIX}{event.camera}"
