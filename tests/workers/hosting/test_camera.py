"""One camera on its thread, with the test reading its outbox."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hebbtrack.store import log, tracks
from hebbtrack.store.database import Database
from hebbtrack_workers.hosting import camera as camera_module
from hebbtrack_workers.hosting.camera import Camera, Commons
from hebbtrack_workers.hosting.messages import CameraStatus, Delivery, Report, RunCamera, SceneMemory
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.sources.address import parse_address
from tests.support.records import started, store
from tests.support.service import PATIENCE_S

PLAZA = RunCamera("plaza", parse_address("sim://plaza"), Setup())


class Listener:
    def __init__(self) -> None:
        self.outbox = Outbox(epoch=1)
        self.records = []

    def until(self, kind: type, where: Callable[[Report], object] = lambda _: True) -> Report:
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            reports = self.outbox.take()
            for delivery in (report for report in reports if isinstance(report, Delivery)):
                self.records += delivery.records
                self.outbox.acknowledge(delivery.last_n)
            if found := [report for report in reports if isinstance(report, kind) and where(report)]:
                return found[0]
        raise AssertionError(f"no such {kind.__name__} came")


@contextmanager
def running(listener: Listener, predecessor: Camera | None = None) -> Iterator[Camera]:
    now = threading.Event()
    now.set()
    camera = Camera(PLAZA, Commons(listener.outbox), now, predecessor)
    try:
        yield camera
    finally:
        camera.stop()
        assert camera.finished.wait(PATIENCE_S)


def test_a_fault_in_the_pipeline_ends_that_cameras_tracks_and_tracking_goes_on(monkeypatch, caplog, tmp_path):
    step, tracking, faults = Pipeline.step, [], [ZeroDivisionError] * 2  # the first replacement fails too

    def failing_step(pipeline, picture):
        if tracking and faults:
            raise faults.pop()
        frame = step(pipeline, picture)
        tracking.extend(frame.tracks)
        return frame

    monkeypatch.setattr(Pipeline, "step", failing_step)
    listener = Listener()
    with running(listener):
        assert "ZeroDivisionError" in listener.until(CameraStatus, lambda status: status.error).error
        listener.until(CameraStatus, lambda status: status.state == "online" and status.error is None)
    assert [record.getMessage() for record in caplog.records] == ["tracking failed on camera plaza"]

    database = Database(tmp_path / "hebbtrack.db")
    store(database, [started("elsewhere", camera="hall"), *listener.records])
    with database.transaction() as connection:
        types = [entry.type for entry in log.entries_after(connection, 0, log.Selection(["plaza"]), 100)]
        stored = tracks.search(connection, tracks.TrackFilter(), None, 100)
    database.close()
    offline = types.index("camera.offline")
    assert types[offline - 1 : offline + 2] == ["track.ended", "camera.offline", "camera.online"]
    reasons = {track.id: track.reason for track in stored}
    assert (reasons[tracking[0].id], reasons["elsewhere"]) == ("interrupted", None)


def test_a_camera_sends_its_memory_as_it_runs_and_as_it_stops_and_a_successor_starts_from_the_last(monkeypatch):
    monkeypatch.setattr(camera_module, "FIRST_MEMORY_S", 0.5)
    listener = Listener()
    with running(listener) as first:
        early = listener.until(SceneMemory)
        listener.until(CameraStatus)
    last = listener.until(SceneMemory)
    assert (last.camera, last.view) == ("plaza", early.view)
    assert last.data == first.memory != early.data

    monkeypatch.undo()
    with running(listener, predecessor=first) as second:
        listener.until(CameraStatus)
        assert second.memory == last.data
