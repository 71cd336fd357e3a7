"""One camera in a host: the thread that takes its feed's pictures to their analysis, and outlives any fault in that."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol, TypeVarTuple

from hebbtrack_workers.classifiers.drill import drill
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.hosting.analysis import Analysis
from hebbtrack_workers.hosting.looks import rehearse
from hebbtrack_workers.hosting.messages import Answer, RunCamera, Shot, Snapshot, Still, view_of
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.hosting.pacing import Backoff, Throttle
from hebbtrack_workers.hosting.reporter import Reporter
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.results import EndReason
from hebbtrack_workers.sources.address import Address
from hebbtrack_workers.sources.feed import Feed, Offline
from hebbtrack_workers.sources.work import PATIENCE_S, Turns, Work

if TYPE_CHECKING:
    from hebbtrack_workers.detection.fit import Fit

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

Arguments = TypeVarTuple("Arguments")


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
        self.stopping = False
        self._reporter = Reporter(settings.camera, commons.outbox)
        self._open_feed = commons.open_feed
        self._feed: Supply | None = None
        self._work, self._decoding = Work(commons.analysis), Work(commons.decoding)
        self._earlier_stage_s: Mapping[str, float] = {}
        self._erasures: deque[frozenset[str]] = deque()
        self._analysis: Analysis | None = None
        self._memory_due_s = math.inf
        self._backoff = Backoff()
        self._resume_at_s = -math.inf
        self._analysing, self._reporting = Throttle(), Throttle()
        name = f"camera {settings.camera}"
        threading.Thread(target=self._run, args=(turn, predecessor), name=name, daemon=True).start()

    @property
    def is_gone(self) -> bool:
        """Whether none of its threads can hang any more."""
        return self.finished.is_set() and not (self._feed and self._feed.is_reading)

    def has_hung(self, passed_s: float) -> bool:
        return self._work.has_hung(passed_s) or self._decoding.has_hung(passed_s)

    def stop(self) -> None:
        self.stopping = True
        self._reporter.resign()

    def erase(self, identities: frozenset[str]) -> None:
        """Done before the next picture is analysed, or within `POLL_S` if none comes."""
        self._erasures.append(identities)

    def snapshot(self, shot: Shot) -> Snapshot | None:
        analysis = self._analysis
        return analysis.snapshot(shot) if analysis else None

    def still(self, fit: "Fit") -> Still | None:
        analysis = self._analysis
        return analysis.still(fit) if analysis else None

    def receive(self, answer: Answer) -> None:
        if analysis := self._analysis:
            analysis.receive(answer)

    def _run(self, turn: threading.Event, predecessor: "Camera | None") -> None:
        turn.wait()
        if predecessor is not None:
            self.memory = predecessor.memory or self.memory
        if self.stopping:  # replaced while it waited
            self.finished.set()
            return
        self._contain(drill, self.settings.setup.classifier)  # outside any turn: no camera waits for the compiler
        if self.settings.has_detector:
            self._contain(rehearse)
        with closing(self._open_feed(self.settings.address, self._decoding)) as feed:
            self._feed = feed
            while not self.stopping:
                feed.wait(POLL_S)
                with self._work:
                    self._take_next(feed)  # only now, as the turn may have been long in coming
            with self._work:
                self._finish()  # before the feed is closed, which can take as long as a dead connection's timeout

    def _take_next(self, feed: Supply) -> None:
        while self._erasures:
            identities = self._erasures.popleft()
            if self._analysis:
                self._contain(self._analysis.erase, identities)
        match feed.next(0):
            case Picture() as picture if self._wants(picture):
                self._contain(self._analyse, picture, feed)
            case Offline(error=error):
                self._end_tracks(EndReason.CAMERA_OFFLINE)
                self._reporter.go_offline(error)

    def _wants(self, picture: Picture) -> bool:
        now_s = time.monotonic()
        return (
            now_s >= self._resume_at_s
            and self._reporter.progress.admits(now_s, time.time() - picture.time)
            and self._analysing.admits(picture.offset_s, self.settings.max_fps)
        )

    def _analyse(self, picture: Picture, feed: Supply) -> None:
        if self._analysis is None:
            self._work.allow(PATIENCE_S)  # a classifier may be slow to build
            self._memory_due_s = picture.offset_s + FIRST_MEMORY_S
            self._analysis = Analysis(self.settings, self.memory, self._reporter)
        self._analysis.step(picture, self.settings)
        if picture.offset_s >= self._memory_due_s:
            self._memory_due_s = picture.offset_s + MEMORY_EVERY_S
            self._send_memory()
        now_s = time.monotonic()
        self._reporter.progress.count_frame(now_s, time.time() - picture.time)
        if self._reporting.admits(now_s, STATUS_RATE):
            self._reporter.count(feed.dropped, {"decode": self._decoding.spent_s, **self._stage_s()})

    def _stage_s(self) -> Mapping[str, float]:
        """With the time of the pipelines that failed, so that it never falls."""
        if self._analysis is None:
            return self._earlier_stage_s
        return {name: spent_s + self._earlier_stage_s.get(name, 0) for name, spent_s in self._analysis.stage_s.items()}

    def _finish(self) -> None:
        self._contain(self._send_memory)
        self._end_tracks(EndReason.SHUTDOWN)
        self._reporter.sign_off()
        self._analysis = None  # a successor keeps this object
        self.finished.set()

    def _end_tracks(self, reason: EndReason) -> None:
        if self._analysis:
            self._contain(self._analysis.end_tracks, reason)

    def _send_memory(self) -> None:
        if self._analysis and (memory := self._analysis.memory()):
            self.memory = memory
            self._reporter.remember(view_of(self.settings.address), memory)

    def _contain(self, action: Callable[[*Arguments], None], *arguments: *Arguments) -> None:
        """A fault costs this camera its pipeline, and the host's other cameras nothing.

        A broken pipeline cannot be asked to end its tracks, so the store does that when it reads `interrupted`.
        """
        try:
            action(*arguments)
        except Exception as fault:
            now_s = time.monotonic()
            if self._backoff.is_repeat(now_s):
                self.memory = None  # it may be the cause
            elif not isinstance(fault, SettingError):
                logger.exception("tracking failed on camera %s", self.settings.camera)
            self._resume_at_s = now_s + self._backoff.pause_s(now_s)
            self._earlier_stage_s, self._analysis = self._stage_s(), None
            cause = f"tracking failed ({type(fault).__name__}) and is being restarted"
            self._reporter.go_offline(str(fault) if isinstance(fault, SettingError) else cause, EndReason.INTERRUPTED)
