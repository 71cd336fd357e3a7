"""One camera in a host: its feed, through its pipeline, into the outbox."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

from hebbtrack_models.arrays import Bytes
from hebbtrack_workers.classifiers.drill import drill
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.hosting.messages import (
    CameraState,
    CameraStatus,
    RunCamera,
    SceneMemory,
    Shot,
    Snapshot,
    Thumbnail,
    view_of,
)
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.hosting.pacing import Backoff, Throttle
from hebbtrack_workers.hosting.pictures import Photographer, snapshot_jpeg
from hebbtrack_workers.hosting.progress import Progress
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import EndReason, Event, EventType, Frame
from hebbtrack_workers.sources.address import Address
from hebbtrack_workers.sources.feed import Feed, Offline
from hebbtrack_workers.sources.work import PATIENCE_S, Turns, Work

logger = logging.getLogger(__name__)

# How soon a camera that sends nothing notices that it was told to stop.
POLL_S = 0.2
STATUS_RATE = 2.0
# By then the first people have walked off their ghosts. After that a scene changes slowly, and a memory is large.
FIRST_MEMORY_S = 20.0
MEMORY_EVERY_S = 300.0
# Analysis can skip any frame, and decoding only whole runs of them. So when time is short, two threads decode for
# each one that analyses.
DECODING_LANES = 2


class Supply(Protocol):
    """What a camera needs of a `Feed`."""

    @property
    def dropped(self) -> int: ...
    @property
    def is_reading(self) -> bool: ...
    def wait(self, timeout_s: float) -> None: ...
    def next(self, timeout_s: float) -> Picture | Offline | None: ...
    def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Commons:
    """What the cameras of a host share."""

    outbox: Outbox
    open_feed: Callable[[Address, Work], Supply] = Feed
    analysis: Turns = field(default_factory=Turns)
    decoding: Turns = field(default_factory=lambda: Turns(DECODING_LANES))


class Camera:
    """Runs on a thread of its own, from when `turn` is set until `stop` is called.

    A `predecessor` is the same view under older settings. It knows the scene better than the service's copy does.
    """

    def __init__(
        self, settings: RunCamera, commons: Commons, turn: threading.Event, predecessor: "Camera | None" = None
    ) -> None:
        self.settings = settings
        self.finished = threading.Event()
        """Its last record is in the outbox."""
        self.memory = settings.memory
        self._id = settings.camera
        self._outbox = commons.outbox
        self._open_feed = commons.open_feed
        self._feed: Supply | None = None
        self._work, self._decoding = Work(commons.analysis), Work(commons.decoding)
        self._earlier_stage_s: dict[str, float] = {}
        self._stopping = threading.Event()
        self._erasures: deque[frozenset[str]] = deque()
        self._pipeline: Pipeline | None = None
        self._memory_due_s = math.inf
        self._backoff = Backoff()
        self._resume_at_s = -math.inf
        self._photographer = Photographer()
        self._analysis = Throttle()
        self._reporting = Throttle()
        self._progress = Progress()
        self._status = CameraStatus(settings.camera)
        self._newest: tuple[Picture, Frame, Bytes] | None = None
        threading.Thread(target=self._run, args=(turn, predecessor), name=f"camera {self._id}", daemon=True).start()

    @property
    def stopping(self) -> bool:
        return self._stopping.is_set()

    @property
    def is_gone(self) -> bool:
        """Whether none of its threads can hang any more."""
        return self.finished.is_set() and not (self._feed and self._feed.is_reading)

    def has_hung(self, passed_s: float) -> bool:
        return self._work.has_hung(passed_s) or self._decoding.has_hung(passed_s)

    def stop(self) -> None:
        self._stopping.set()

    def erase(self, identities: frozenset[str]) -> None:
        """Done before the next picture is analysed, or within `POLL_S` if none comes."""
        self._erasures.append(identities)

    def snapshot(self, shot: Shot) -> Snapshot | None:
        newest = self._newest
        if newest is None:
            return None
        picture, frame, foreground = newest
        return Snapshot(frame, snapshot_jpeg(foreground if shot.foreground else picture, shot.max_width_px))

    def _run(self, turn: threading.Event, predecessor: "Camera | None") -> None:
        turn.wait()
        if predecessor is not None:
            self.memory = predecessor.memory or self.memory
        if self.stopping:  # replaced while it waited
            self.finished.set()
            return
        with self._faults_contained():
            drill(self.settings.setup.classifier)  # outside any turn, so that no camera waits for the compiler
        with closing(self._open_feed(self.settings.address, self._decoding)) as feed:
            self._feed = feed
            while not self.stopping:
                feed.wait(POLL_S)
                with self._work.step():
                    self._erase()
                    self._take_next(feed)  # only now, as the turn may have been long in coming
            with self._work.step():
                self._finish()  # before the feed is closed, which can take as long as a dead connection's timeout

    def _take_next(self, feed: Supply) -> None:
        match feed.next(0):
            case Picture() as picture if self._wants(picture):
                with self._faults_contained():
                    self._analyse(picture)
                    self._count_frame(picture, feed.dropped)
            case Offline(error=error):
                self._end_tracks(EndReason.CAMERA_OFFLINE)
                self._go_offline(error)

    def _erase(self) -> None:
        while self._erasures:
            identities = self._erasures.popleft()
            self._photographer.erase(identities)
            if self._newest and any(track.identity in identities for track in self._newest[1].tracks):
                self._newest = None
            with self._faults_contained():
                if self._pipeline:
                    self._pipeline.erase(identities)

    def _wants(self, picture: Picture) -> bool:
        now_s = time.monotonic()
        return (
            now_s >= self._resume_at_s
            and self._progress.admits(now_s, time.time() - picture.time)
            and self._analysis.admits(picture.offset_s, self.settings.max_fps)
        )

    def _analyse(self, picture: Picture) -> None:
        if self._pipeline is None:
            self._work.allow(PATIENCE_S)  # a classifier may be slow to build
            self._memory_due_s = picture.offset_s + FIRST_MEMORY_S
            self._pipeline = Pipeline(self._id, self.settings.setup, self.memory)
        self._pipeline.layout = self.settings.setup.layout
        frame = self._pipeline.step(picture)
        view = replace(frame, events=(), paths=())
        self._newest = (picture, view, self._pipeline.foreground())
        if self._status.state is not CameraState.ONLINE:
            self._announce(Event(EventType.CAMERA_ONLINE, picture.time, self._id))
            self._report(replace(self._status, state=CameraState.ONLINE, error=None))
        self._keep(frame, *self._photographer.thumbnails(picture, frame) if self.settings.thumbnails else ())
        self._outbox.post((Frame, self._id), view)
        if picture.offset_s >= self._memory_due_s:
            self._memory_due_s = picture.offset_s + MEMORY_EVERY_S
            self._send_memory()

    def _count_frame(self, picture: Picture, dropped: int) -> None:
        now_s = time.monotonic()
        self._progress.count_frame(now_s, time.time() - picture.time)
        if self._reporting.admits(now_s, STATUS_RATE):
            stage_s = {"decode": self._decoding.spent_s, **self._stage_s()}
            self._report(self._progress.running(self._status, dropped, stage_s))

    def _stage_s(self) -> dict[str, float]:
        """With the time of the pipelines that failed, so that it never falls."""
        if self._pipeline is None:
            return self._earlier_stage_s
        return {name: spent_s + self._earlier_stage_s.get(name, 0) for name, spent_s in self._pipeline.stage_s.items()}

    def _finish(self) -> None:
        with self._faults_contained():
            self._send_memory()
        self._end_tracks(EndReason.SHUTDOWN)
        if self._status.state is CameraState.ONLINE:
            self._announce(Event(EventType.CAMERA_OFFLINE, time.time(), self._id, reason=EndReason.SHUTDOWN))
        self._pipeline = None  # a successor keeps this object
        self.finished.set()

    @contextmanager
    def _faults_contained(self) -> Iterator[None]:
        """A fault costs this camera its pipeline, and the host's other cameras nothing.

        A broken pipeline cannot be asked to end its tracks, so the store does that when it reads `interrupted`.
        """
        try:
            yield
        except Exception as fault:
            now_s = time.monotonic()
            if self._backoff.is_repeat(now_s):
                self.memory = None  # it may be the cause
            elif not isinstance(fault, SettingError):
                logger.exception("tracking failed on camera %s", self._id)
            self._resume_at_s = now_s + self._backoff.pause_s(now_s)
            self._earlier_stage_s = self._stage_s()
            self._pipeline, self._newest, self._photographer = None, None, Photographer()
            cause = f"tracking failed ({type(fault).__name__}) and is being restarted"
            self._go_offline(str(fault) if isinstance(fault, SettingError) else cause, EndReason.INTERRUPTED)

    def _go_offline(self, error: str, reason: EndReason | None = None) -> None:
        # Each failed attempt to come back lands here, but only the first is news.
        if self._status.state is not CameraState.OFFLINE:
            self._announce(Event(EventType.CAMERA_OFFLINE, time.time(), self._id, reason=reason, error=error))
        self._report(self._progress.halted(self._status, error))

    def _end_tracks(self, reason: EndReason) -> None:
        self._newest = None
        with self._faults_contained():
            if self._pipeline and self._status.state is CameraState.ONLINE and (last := self._pipeline.close(reason)):
                self._keep(last)

    def _send_memory(self) -> None:
        if self._pipeline and (memory := self._pipeline.memory()):
            self.memory = memory
            self._outbox.post((SceneMemory, self._id), SceneMemory(self._id, view_of(self.settings.address), memory))

    def _keep(self, frame: Frame, *thumbnails: Thumbnail) -> None:
        self._outbox.keep(self._id, (*frame.events, *frame.paths, *thumbnails))
        self._photographer.follow(frame.events)

    def _announce(self, event: Event) -> None:
        self._outbox.keep(self._id, (event,))

    def _report(self, status: CameraStatus) -> None:
        self._status = status
        if not self.stopping:  # or it would be taken for the status of the camera that replaces this one
            self._outbox.post((CameraStatus, self._id), status)
