"""A camera's pipeline, from its first picture until the camera stops or tracking fails."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from hebbtrack_models.arrays import Bytes
from hebbtrack_workers.hosting.looks import Looks
from hebbtrack_workers.hosting.messages import Answer, RunCamera, Shot, Snapshot, Still, live_view
from hebbtrack_workers.hosting.pictures import Photographer, snapshot_jpeg
from hebbtrack_workers.hosting.reporter import Reporter
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import EndReason, Frame

if TYPE_CHECKING:
    from hebbtrack_workers.detection.fit import Fit


class Analysis:
    """For the camera's own thread, but for `snapshot`, `still` and `receive`."""

    def __init__(self, settings: RunCamera, memory: bytes | None, reporter: Reporter) -> None:
        self._pipeline = Pipeline(settings.camera, settings.setup, memory)
        self._reporter = reporter
        self._photographer = Photographer()
        self._newest: tuple[Picture, Frame, Bytes] | None = None
        self._looks = Looks(reporter)

    @property
    def stage_s(self) -> Mapping[str, float]:
        return self._pipeline.stage_s

    def memory(self) -> bytes | None:
        return self._pipeline.memory()

    def step(self, picture: Picture, settings: RunCamera) -> None:
        self._pipeline.layout = settings.setup.layout
        frame = self._pipeline.step(picture, self._looks.take())
        self._newest = (picture, frame, self._pipeline.foreground())
        self._reporter.show(frame, self._photographer.thumbnails(picture, frame) if settings.thumbnails else ())
        self._photographer.follow(frame.events)
        if settings.has_detector:
            self._looks.report(self._pipeline, picture.offset_s)

    def snapshot(self, shot: Shot) -> Snapshot | None:
        newest = self._newest
        if newest is None:
            return None
        picture, frame, foreground = newest
        return Snapshot(live_view(frame), snapshot_jpeg(foreground if shot.foreground else picture, shot.max_width_px))

    def still(self, fit: "Fit") -> Still | None:
        looks, newest = self._looks, self._newest  # in this order, no old picture gets a new timeline
        return Still(looks.timeline, fit.reduce(newest[0])) if newest and looks.is_new(newest[0]) else None

    def receive(self, answer: Answer) -> None:
        self._looks.receive(answer)

    def erase(self, identities: frozenset[str]) -> None:
        self._photographer.erase(identities)
        if self._newest and any(track.identity in identities for track in self._newest[1].tracks):
            self._newest = None
        self._pipeline.erase(identities)

    def end_tracks(self, reason: EndReason) -> None:
        self._newest = None
        self._looks = Looks(self._reporter)
        if self._reporter.is_online and (last := self._pipeline.close(reason)):
            self._reporter.keep(last)
            self._photographer.follow(last.events)
