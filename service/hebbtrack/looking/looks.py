"""When a detector is asked, and for which picture."""

import logging
import math
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hebbtrack.looking.file import DetectionFile
from hebbtrack_workers.detections import Detections
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.source import SourceInfo

if TYPE_CHECKING:
    from hebbtrack_workers.detection.model import Model

logger = logging.getLogger(__name__)

ROUNDING_S = 0.002  # some containers count in milliseconds


class Looks:
    """One camera's detector. This base class is none at all."""

    files: tuple[Path, ...] = ()
    """What it reads, which no output may replace."""

    def fit(self, video: SourceInfo) -> None:
        """Before a recording's first picture. Raises `SettingError` if the detections cannot be of it."""

    def at(self, picture: Picture) -> Detections | None:
        """Call it for each picture that is analysed. None unless there is a new answer."""
        return None


NO_LOOKS = Looks()


class _Pace:
    def __init__(self, every_s: float) -> None:
        if not 0 <= every_s < math.inf:
            raise SettingError(f"the time between looks must be 0 or more seconds, not {every_s}")
        self._every_s, self._due_s = every_s, -math.inf

    def admits(self, offset_s: float) -> bool:
        if is_due := offset_s >= self._due_s:
            self._due_s = offset_s + self._every_s - ROUNDING_S
        return is_due


class FileLooks(Looks):
    """A look at a frame that is not analysed is given with the next one that is."""

    def __init__(self, file: DetectionFile, every_s: float = 0.0) -> None:
        self._file, self._pace, self.files = file, _Pace(every_s), (file.path,)
        self._number, self._offset_s = 0, 0.0

    def fit(self, video: SourceInfo) -> None:
        self._file.fit(video)

    def at(self, picture: Picture) -> Detections | None:
        last, last_s = self._number, self._offset_s
        self._number, self._offset_s = picture.number, picture.offset_s
        if (number := self._file.newest(picture.number)) <= last:
            return None
        offset_s = picture.offset_s - (picture.offset_s - last_s) * (picture.number - number) / (picture.number - last)
        return self._file.look(number, offset_s, picture) if self._pace.admits(offset_s) else None


class ModelLooks(Looks):
    """A recording waits for each look, so that a run can be repeated."""

    def __init__(self, model: "Model", every_s: float) -> None:
        self._model, self._pace, self.files = model, _Pace(every_s), (model.path,)

    def at(self, picture: Picture) -> Detections | None:
        return self._model.detect(picture) if self._pace.admits(picture.offset_s) else None


class _LooksAside(Looks):
    def __init__(self, looks: Looks, thread: ThreadPoolExecutor) -> None:
        self._looks, self._thread = looks, thread
        self._asked: Future[Detections | None] | None = None
        self._failing = False

    def at(self, picture: Picture) -> Detections | None:
        if self._asked is not None and not self._asked.done():
            return None
        asked, self._asked = self._asked, self._thread.submit(self._look, picture)
        return asked.result() if asked else None

    def _look(self, picture: Picture) -> Detections | None:
        try:
            answer = self._looks.at(picture)
        except SettingError as fault:
            if not self._failing:
                logger.warning("%s; tracking goes on without it", fault)
            self._failing = True
            return None
        self._failing &= answer is None
        return None if answer is None else answer._replace(picture=picture)


@contextmanager
def aside(looks: Looks) -> Iterator[Looks]:
    """For a camera, which cannot wait: `looks` are taken in a thread, and each answer comes some pictures later."""
    with ThreadPoolExecutor(1, "detector") as thread:
        yield looks if looks is NO_LOOKS else _LooksAside(looks, thread)
