"""One camera in a host: its feed, through its pipeline, into the outbox."""

import threading
import time
from dataclasses import replace

from hebbtrack_workers.hosting.messages import CameraState, CameraStatus, RunCamera, Snapshot, Thumbnail
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.hosting.pacing import RateMeter, Throttle
from hebbtrack_workers.hosting.pictures import Photographer, snapshot_jpeg
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import EndReason, Event, EventType, Frame
from hebbtrack_workers.sources.feed import Feed, Offline

# How soon a camera that sends nothing notices that it was told to stop.
POLL_S = 0.2
STATUS_RATE = 2.0


class Camera:
    """Runs on a thread of its own, from when `turn` is set until `stop` is called."""

    def __init__(self, settings: RunCamera, outbox: Outbox, turn: threading.Event) -> None:
        self.settings = settings
        self.finished = threading.Event()
        """Its last record is in the outbox."""
        self._id = settings.camera
        self._outbox = outbox
        self._stopping = threading.Event()
        self._pipeline = Pipeline(settings.camera, settings.classifier)
        self._photographer = Photographer()
        self._analysis = Throttle()
        self._reporting = Throttle()
        self._meter = RateMeter()
        self._status = CameraStatus(settings.camera)
        self._newest: tuple[Picture, Frame] | None = None
        threading.Thread(target=self._run, args=(turn,), name=f"camera {self._id}", daemon=True).start()

    @property
    def stopping(self) -> bool:
        return self._stopping.is_set()

    def stop(self) -> None:
        self._stopping.set()

    def snapshot(self, max_width_px: int | None) -> Snapshot | None:
        newest = self._newest
        if newest is None:
            return None
        picture, frame = newest
        return Snapshot(frame, snapshot_jpeg(picture, max_width_px))

    def _run(self, turn: threading.Event) -> None:
        turn.wait()
        with Feed(self.settings.address) as feed:
            while not self.stopping:
                match feed.next(POLL_S):
                    case Picture() as picture if self._analysis.admits(picture.offset_s, self.settings.max_fps):
                        self._analyse(picture)
                        self._count_frame(feed.dropped)
                    case Offline(error=error):
                        self._go_offline(error)
            # Before the feed is closed, which can take as long as a dead connection's timeout.
            self._end_tracks(EndReason.SHUTDOWN)
            if self._status.state is CameraState.ONLINE:
                self._announce(Event(EventType.CAMERA_OFFLINE, time.time(), self._id, reason=EndReason.SHUTDOWN))
            self.finished.set()

    def _analyse(self, picture: Picture) -> None:
        frame = self._pipeline.step(picture)
        view = replace(frame, events=(), paths=())
        self._newest = (picture, view)
        if self._status.state is not CameraState.ONLINE:
            self._announce(Event(EventType.CAMERA_ONLINE, picture.time, self._id))
            self._report(replace(self._status, state=CameraState.ONLINE, error=None))
        self._keep(frame, *self._photographer.thumbnails(picture, frame))
        self._outbox.post((Frame, self._id), view)

    def _count_frame(self, dropped: int) -> None:
        now_s = time.monotonic()
        self._meter.tick(now_s)
        self._status = replace(self._status, frames_processed=self._status.frames_processed + 1)
        if self._reporting.admits(now_s, STATUS_RATE):
            self._report(replace(self._status, fps=round(self._meter.rate, 1), frames_dropped=dropped))

    def _go_offline(self, error: str) -> None:
        # Each failed attempt to reconnect lands here, but only the first is news.
        if self._status.state is not CameraState.OFFLINE:
            self._end_tracks(EndReason.CAMERA_OFFLINE)
            self._announce(Event(EventType.CAMERA_OFFLINE, time.time(), self._id, error=error))
        self._meter.reset()
        self._report(replace(self._status, state=CameraState.OFFLINE, error=error, fps=0.0))

    def _end_tracks(self, reason: EndReason) -> None:
        self._newest = None
        if last := self._pipeline.close(reason):
            self._keep(last)

    def _keep(self, frame: Frame, *thumbnails: Thumbnail) -> None:
        self._outbox.keep(self._id, (*frame.events, *frame.paths, *thumbnails))
        self._photographer.forget_ended(frame.events)

    def _announce(self, event: Event) -> None:
        self._outbox.keep(self._id, (event,))

    def _report(self, status: CameraStatus) -> None:
        self._status = status
        if not self.stopping:  # or it would be taken for the status of the camera that replaces this one
            self._outbox.post((CameraStatus, self._id), status)
