"""Track recordings side by side, as cameras that started together, and write the results."""

import heapq
import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from rich.progress import Progress

from hebbtrack.recording.ledger import Ledger
from hebbtrack.recording.mot import write_mot
from hebbtrack.recording.outputs import Outputs
from hebbtrack.recording.video import write_video
from hebbtrack.schemas import event_json
from hebbtrack.tracking import play
from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.hosting.pacing import Throttle
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import Frame
from hebbtrack_workers.sources.address import Address
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.source import ASSUMED_FPS, Source


@dataclass(slots=True)
class Recording:
    address: Address
    pipeline: Pipeline
    ledger: Ledger
    max_fps: float | None
    frame_count: int = 0
    fault: SourceError | None = None
    """Why it stopped early. What came before is still written."""


class Run:
    def __init__(self, recordings: Sequence[Recording], outputs: Outputs, progress: Progress) -> None:
        self._recordings = recordings
        self._outputs = outputs
        self._progress = progress

    def study(self) -> None:
        for recording in self._recordings:
            with open_source(recording.address) as source:
                recording.pipeline.study(self._reread(recording, source, "Learning the scene"))

    def track(self, start_time: float) -> None:
        """The rows are written even if the user interrupts it."""
        with ExitStack() as stack:
            sources = [stack.enter_context(open_source(one.address, start_time)) for one in self._recordings]
            log = stack.enter_context((self._outputs.events or Path(os.devnull)).open("w", encoding="utf-8"))
            stack.callback(self._write_rows)
            seqs = itertools.count(1)
            for frame in heapq.merge(*map(self._frames, self._recordings, sources), key=lambda frame: frame.time):
                log.writelines(f"{event_json(event, next(seqs))}\n" for event in frame.events)

    def draw(self) -> None:
        for recording, path in zip(self._recordings, self._outputs.videos, strict=False):
            with open_source(recording.address) as source:
                pictures = self._reread(recording, source, "Drawing")
                write_video(path, pictures, recording.ledger.rows(), source.info.fps or ASSUMED_FPS)

    def _write_rows(self) -> None:
        for recording, path in zip(self._recordings, self._outputs.mot, strict=False):
            write_mot(path, recording.ledger.rows())

    def _frames(self, recording: Recording, source: Source) -> Iterator[Frame]:
        try:
            for frame in play(recording.pipeline, self._read(recording, source, "Tracking")):
                recording.ledger.add(frame)
                recording.frame_count += 1
                yield frame
        except SourceError as error:
            recording.fault = error

    def _reread(self, recording: Recording, source: Source, activity: str) -> Iterator[Picture]:
        """A fault on the way is the tracking pass's to report."""
        with suppress(SourceError):
            yield from self._read(recording, source, activity)

    def _read(self, recording: Recording, source: Source, activity: str) -> Iterator[Picture]:
        task = self._progress.add_task(f"{activity} {recording.address}", total=source.info.frame_count)
        throttle = Throttle()
        for picture in source:
            if throttle.admits(picture.offset_s, recording.max_fps):
                yield picture
            self._progress.advance(task)
        self._progress.remove_task(task)
