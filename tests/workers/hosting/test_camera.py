"""One camera on its thread, with the test reading its outbox."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from hebbtrack.store import log, tracks
from hebbtrack.store.database import Database
from hebbtrack_workers.hosting import camera as camera_module
from hebbtrack_workers.hosting.camera import Camera, Commons
from hebbtrack_workers.hosting.messages import CameraStatus, Delivery, Report, RunCamera, SceneMemory, Thumbnail
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import Frame
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.video import _Decoder
from hebbtrack_workers.sources.work import HUNG_S
from tests.support.loopback import mjpeg_camera, serving
from tests.support.records import started, store
from tests.support.service import PATIENCE_S, eventually
from tests.support.video import colour_card, write_video

PLAZA = RunCamera("plaza", parse_address("sim://plaza"), Setup())


class Listener:
    def __init__(self) -> None:
        self.outbox = Outbox(epoch=1)
        self.commons = Commons(self.outbox)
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
def running(listener: Listener, predecessor: Camera | None = None, settings: RunCamera = PLAZA) -> Iterator[Camera]:
    now = threading.Event()
    now.set()
    camera = Camera(settings, listener.commons, now, predecessor)
    try:
        yield camera
    finally:
        camera.stop()
        assert camera.finished.wait(PATIENCE_S)


def test_a_fault_in_the_pipeline_ends_that_cameras_tracks_and_tracking_goes_on(monkeypatch, caplog, tmp_path):
    step, tracking, faults = Pipeline.step, [], [ZeroDivisionError] * 2  # the first replacement fails too

    def failing_step(pipeline, *arguments):
        if tracking and faults:
            raise faults.pop()
        frame = step(pipeline, *arguments)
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


def test_an_erased_person_in_view_is_tracked_anew_with_no_end_and_thumbnails_can_be_off():
    listener = Listener()
    with running(listener, settings=replace(PLAZA, thumbnails=False)) as camera:
        erased = listener.until(Frame, lambda frame: frame.tracks).tracks[0]
        camera.erase(frozenset({erased.identity}))
        listener.until(Frame, lambda frame: frame.tracks and erased.id not in [track.id for track in frame.tracks])
    listener.until(Delivery, lambda delivery: getattr(delivery.records[-1], "type", None) == "camera.offline")
    ended = [record.track for record in listener.records if getattr(record, "state", None) == "ended"]
    assert ended
    assert erased.id not in ended
    assert not [record for record in listener.records if isinstance(record, Thumbnail)]


def test_a_camera_that_is_offline_erases_too(monkeypatch, tmp_path):
    erased, listener = [], Listener()
    monkeypatch.setattr(Pipeline, "erase", lambda _, identities: erased.append(identities))
    address = parse_address(str(write_video(tmp_path / "short.mp4", colour_card(2))))
    with running(listener, settings=replace(PLAZA, address=address)) as camera:
        listener.until(CameraStatus, lambda status: status.state == "offline")
        camera.erase(frozenset({"someone"}))
        assert eventually(lambda: erased) == [{"someone"}]


def test_a_decoder_that_hangs_is_noticed_even_after_its_camera_is_stopped(monkeypatch):
    inside, freed = threading.Event(), threading.Event()
    monkeypatch.setattr(_Decoder, "decode", lambda *_: inside.set() or (freed.wait() and []))
    with serving(mjpeg_camera(colour_card(1), 50)) as host:
        with running(Listener(), settings=replace(PLAZA, address=parse_address(f"http://{host}/"))) as camera:
            assert inside.wait(PATIENCE_S)
        assert not camera.is_gone
        assert camera.has_hung(HUNG_S + 1)
        freed.set()
    eventually(lambda: camera.is_gone)


def test_cameras_that_are_too_much_for_their_host_slow_down_alike_and_say_so(monkeypatch):
    step, analysed, listener = Pipeline.step, [], Listener()

    def slow_step(pipeline, *arguments):
        analysed.append(pipeline.camera)
        time.sleep(0.04)
        return step(pipeline, *arguments)

    monkeypatch.setattr(Pipeline, "step", slow_step)
    with ExitStack() as stack:
        for fps in (20, 30, 60):
            address = parse_address(f"http://{stack.enter_context(serving(mjpeg_camera(colour_card(1), fps)))}/")
            stack.enter_context(running(listener, settings=RunCamera(str(fps), address, Setup())))
        statuses = [
            listener.until(CameraStatus, lambda status, name=name: status.camera == name and status.overloaded)
            for name in ("20", "30", "60")
        ]
        analysed.clear()
        eventually(lambda: len(analysed) >= 45)
        shares = [analysed[:45].count(status.camera) for status in statuses]
    assert max(shares) <= 1.5 * min(shares)
    for status in statuses:
        assert status.frames_dropped > 0
        assert status.lag_s > 0.04
        assert set(status.stage_s) == {"decode", "ingest", "classifier", "associator"}
        assert min(status.stage_s[stage] for stage in ("decode", "ingest", "associator")) > 0  # nobody to classify
