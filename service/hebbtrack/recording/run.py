"""Track recordings side by side, as cameras that started together, and write the results."""

import heapq
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.progress import Progress

from hebbtrack.looking.looks import Looks
from hebbtrack.recording.ledger import Ledger
from hebbtrack.recording.log import write_log
from hebbtrack.recording.mot import write_mot
from hebbtrack.recording.outputs import Outputs
from hebbtrack.recording.overlay import Overlay
from hebbtrack.recording.totals import Totals
from hebbtrack.recording.video import write_video
from hebbtrack.tracking import play, readable
from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.hosting.pacing import Throttle
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import Frame
from hebbtrack_workers.sources.address import Address
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.source import ASSUMED_FPS, Source

PROGRESS_RATE = 4.0  # a second; drawing the bar costs as much as tracking a frame or two


@dataclass(slots=True)
class Recording:
    address: Address
    pipeline: Pipeline
    ledger: Ledger
    totals: Totals
    max_fps: float | None
    looks: Looks
    frame_count: int = 0
    fault: SourceError | None = None
    """Why it stopped early. What came before is still written."""


class Run:
    def __init__(self, recordings: Sequence[Recording], outputs: Outputs, progress: Progress) -> None:
        self.interrupted = False
        """Once it is set, the pass under way ends as if its sources had, and no other begins."""
        self._recordings = recordings
        self._outputs = outputs
        self._progress = progress

    def complete(self, start_time: float, *, warm: bool) -> None:
        with self._sources(start_time) as sources:
            for recording, source in zip(self._recordings, sources, strict=True):
                recording.looks.fit(source.info)
            if warm:
                self._study()
            if not self.interrupted:
                self._track(sources)
        for recording, path in zip(self._recordings, self._outputs.videos, strict=False):
            if not self.interrupted:
                self._draw(recording, path, start_time)

    def _study(self) -> None:
        with self._sources() as sources:
            for recording, source in zip(self._recordings, sources, strict=True):
                recording.pipeline.study(readable(self._read(recording, source, "Learning the scene")))

    def _track(self, sources: Sequence[Source]) -> None:
        self._outputs.make_folders()
        frames = heapq.merge(*map(self._frames, self._recordings, sources), key=lambda frame: frame.time)
        if self._outputs.events:
            write_log(self._outputs.events, frames)
        else:
            deque(frames, maxlen=0)
        for recording, path in zip(self._recordings, self._outputs.mot, strict=False):
            write_mot(path, recording.ledger.rows())

    def _draw(self, recording: Recording, path: Path, start_time: float) -> None:
        with open_source(recording.address, start_time) as source:
            pictures = readable(self._read(recording, source, "Drawing"))
            fps = source.info.fps or ASSUMED_FPS
            rows, labels = recording.ledger.rows(), recording.ledger.labels(recording.totals.labels)
            write_video(path, pictures, rows, labels, fps, Overlay(recording.totals))

    @contextmanager
    def _sources(self, start_time: float = 0.0) -> Iterator[list[Source]]:
        """All at once, so that one that cannot be read is found before any time is spent or any file is touched."""
        with ExitStack() as stack:
            yield [stack.enter_context(open_source(one.address, start_time)) for one in self._recordings]

    def _frames(self, recording: Recording, source: Source) -> Iterator[Frame]:
        try:
            for frame in play(recording.pipeline, self._read(recording, source, "Tracking"), recording.looks):
                recording.ledger.add(frame)
                recording.totals.add(frame.events)
                recording.frame_count += 1
                yield frame
        except SourceError as error:
            recording.fault = error

    def _read(self, recording: Recording, source: Source, activity: str) -> Iterator[Picture]:
        task = self._progress.add_task(f"{activity} {recording.address}", total=source.info.frame_count)
        throttle, showing = Throttle(), Throttle()
        try:
            for count, picture in enumerate(source, 1):
                if throttle.admits(picture.offset_s, recording.max_fps):
                    yield picture
                if showing.admits(time.monotonic(), PROGRESS_RATE):
                    self._progress.update(task, completed=count)
                if self.interrupted:
                    return
        finally:
            self._progress.remove_task(task)
