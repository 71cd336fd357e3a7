"""A camera's pipeline, from its first picture until the camera stops or tracking fails."""

from collections.abc import Mapping

from hebbtrack_models.arrays import Bytes
from hebbtrack_workers.hosting.messages import RunCamera, Shot, Snapshot, live_view
from hebbtrack_workers.hosting.pictures import Photographer, snapshot_jpeg
from hebbtrack_workers.hosting.reporter import Reporter
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import EndReason, Frame


class Analysis:
    """For the camera's own thread, but for `snapshot`."""

    def __init__(self, settings: RunCamera, memory: bytes | None, reporter: Reporter) -> None:
        self._pipeline = Pipeline(settings.camera, settings.setup, memory)
        self._reporter = reporter
        self._photographer = Photographer()
        self._newest: tuple[Picture, Frame, Bytes] | None = None

    @property
    def stage_s(self) -> Mapping[str, float]:
        return self._pipeline.stage_s

    def memory(self) -> bytes | None:
        return self._pipeline.memory()

    def step(self, picture: Picture, settings: RunCamera) -> None:
        self._pipeline.layout = settings.setup.layout
        frame = self._pipeline.step(picture)
        self._newest = (picture, frame, self._pipeline.foreground())
        self._reporter.show(frame, self._photographer.thumbnails(picture, frame) if settings.thumbnails else ())
        self._photographer.follow(frame.events)

    def snapshot(self, shot: Shot) -> Snapshot | None:
        newest = self._newest
        if newest is None:
            return None
        picture, frame, foreground = newest
        return Snapshot(live_view(frame), snapshot_jpeg(foreground if shot.foreground else picture, shot.max_width_px))

    def erase(self, identities: frozenset[str]) -> None:
        self._photographer.erase(identities)
        if self._newest and any(track.identity in identities for track in self._newest[1].tracks):
            self._newest = None
        self._pipeline.erase(identities)

    def end_tracks(self, reason: EndReason) -> None:
        self._newest = None
        if self._reporter.is_online and (last := self._pipeline.close(reason)):
            self._reporter.keep(last)
            self._photographer.follow(last.events)
