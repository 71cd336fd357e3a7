"""All that one camera tells the service."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from hebbtrack_workers.detections import Curiosity
from hebbtrack_workers.hosting.messages import CameraState, CameraStatus, Interest, SceneMemory, Thumbnail
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.hosting.progress import Progress
from hebbtrack_workers.results import EndReason, Event, EventType, Frame


class Reporter:
    """It knows what it has said of the camera, so that only a change becomes an event."""

    def __init__(self, camera: str, outbox: Outbox) -> None:
        self.progress = Progress()
        self._camera = camera
        self._outbox = outbox
        self._status = CameraStatus(camera)
        self._has_resigned = False

    @property
    def is_online(self) -> bool:
        return self._status.state is CameraState.ONLINE

    def show(self, frame: Frame, thumbnails: Sequence[Thumbnail]) -> None:
        if not self.is_online:
            online = Event(EventType.CAMERA_ONLINE, frame.time, self._camera, width=frame.width, height=frame.height)
            self._outbox.keep(self._camera, [online])
            self._report(replace(self._status, state=CameraState.ONLINE, error=None))
        self.keep(frame, thumbnails)
        self._outbox.show(frame)

    def keep(self, frame: Frame, thumbnails: Sequence[Thumbnail] = ()) -> None:
        if frame.events or frame.paths or thumbnails:
            self._outbox.keep(self._camera, (*frame.events, *frame.paths, *thumbnails))

    def remember(self, view: str, memory: bytes) -> None:
        self._outbox.post((SceneMemory, self._camera), SceneMemory(self._camera, view, memory))

    def wonder(self, curiosity: Curiosity) -> None:
        self._outbox.post((Interest, self._camera), Interest(self._camera, curiosity))

    def count(self, dropped: int, stage_s: Mapping[str, float]) -> None:
        self._report(self.progress.running(self._status, dropped, stage_s), is_urgent=False)

    def go_offline(self, error: str, reason: EndReason | None = None) -> None:
        # Each failed attempt to come back lands here, but only the first is news.
        if self._status.state is not CameraState.OFFLINE:
            self._announce_offline(reason, error)
        self._report(self.progress.halted(self._status, error))

    def resign(self) -> None:
        """Send no more statuses: they would be taken for those of the camera that replaces this one."""
        self._has_resigned = True
        self._outbox.withdraw((CameraStatus, self._camera))

    def sign_off(self) -> None:
        if self.is_online:
            self._announce_offline(EndReason.SHUTDOWN)

    def _announce_offline(self, reason: EndReason | None, error: str | None = None) -> None:
        offline = Event(EventType.CAMERA_OFFLINE, time.time(), self._camera, reason=reason, error=error)
        self._outbox.keep(self._camera, [offline])

    def _report(self, status: CameraStatus, *, is_urgent: bool = True) -> None:
        self._status = status
        if not self._has_resigned:
            self._outbox.post((CameraStatus, self._camera), status, is_urgent=is_urgent)
