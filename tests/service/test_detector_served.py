"""The real service with a real detector, which is then stopped, killed and given pictures that it cannot take."""

import json
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import pytest

from hebbtrack.config import load_settings
from hebbtrack.supervision.detector import SLOW_S
from hebbtrack_workers.errors import SettingError
from tests.support.graphs import write_constant, write_picky
from tests.support.service import Served, eventually, processes, run, serving
from tests.support.video import colour_card, write_video

STANDING = [[40, 150, 76, 250, 0.99, 1]]  # a person, in pixels of 640 x 360
PLAZA_FPS = 15
FRAMES = 'hebbtrack_camera_frames_total{camera="plaza"}'
LOOKS = 'hebbtrack_detector_looks_total{camera="plaza"}'
RESTARTS = "hebbtrack_detector_restarts_total"


def detector_of(served: Served) -> int:
    def find():
        children = (
            pid for pid, (parent, args) in processes().items() if parent == served.process.pid and ".detection" in args
        )
        return next(children, None)

    return eventually(find)


def rises(served: Served, metric: str, by: float = 1) -> None:
    before = served.metrics()[metric]
    eventually(lambda: served.metrics()[metric] >= before + by)


def site(folder: Path, cameras: list[str], labels: Sequence[str] = (), **detector) -> tuple[str, Path]:
    """The arguments for simulated cameras, with a detector that sees one person standing in each."""
    entries = [{"id": camera, "url": "sim://plaza", "labels": labels} for camera in cameras]
    model = write_constant(folder / "model.onnx", STANDING)
    (folder / "site.yaml").write_text(json.dumps({"cameras": entries, "detector": {"model": str(model), **detector}}))
    return "--config", folder / "site.yaml"


def labelled(frame):
    return [track for track in frame["tracks"] if track.get("label") == "person"]


def test_it_labels_someone_who_never_moves_on_every_camera_and_is_missed_when_slow(tmp_path):
    with serving(tmp_path, *site(tmp_path, ["plaza", "other"], every_s=0.2)) as served, served.stream() as stream:
        for camera in ("plaza", "other"):
            frame = stream.until("frame", lambda frame, camera=camera: frame["camera"] == camera and labelled(frame))
            assert labelled(frame)[0]["box"]["x"] == pytest.approx(40 / 640, abs=0.03)
        detector = detector_of(served)
        if sys.platform == "linux":
            assert os.sched_getscheduler(detector) == os.SCHED_IDLE

        os.kill(detector, signal.SIGSTOP)
        rises(served, FRAMES, (SLOW_S + 1.5) * PLAZA_FPS)
        os.kill(detector, signal.SIGCONT)
        eventually(lambda: served.metrics()["hebbtrack_detector_slow_answers_total"])
        assert "the detector is slow" in served.output.read_text()
        assert served.metrics()[RESTARTS] == 0
        assert served.stop() == 0
    assert detector not in processes()


def test_one_that_dies_or_hangs_is_restarted_and_none_outlives_the_service(tmp_path):
    model = tmp_path / "model.onnx"
    with serving(tmp_path, *site(tmp_path, ["plaza"], ["people"], timeout_s=1)) as served:
        rises(served, LOOKS)
        assert "'people', a label that the detector never gives" in served.output.read_text()
        os.kill(detector_of(served), signal.SIGSTOP)
        model.rename(tmp_path / "away")
        eventually(lambda: "is no file or folder" in served.output.read_text())
        assert "the detector has not answered for 1 s" in served.output.read_text()
        assert served.metrics()["hebbtrack_detector_up"] == 0
        assert served.http.get("/readyz").status_code == 200
        rises(served, FRAMES)

        (tmp_path / "away").rename(model)
        rises(served, LOOKS)
        os.kill(detector_of(served), signal.SIGKILL)
        eventually(lambda: "the detector died with status -9" in served.output.read_text())
        rises(served, LOOKS)
        assert served.metrics()[RESTARTS] >= 3
        assert served.metrics()["hebbtrack_host_restarts_total"] == 0

        os.kill(detector := detector_of(served), signal.SIGSTOP if sys.platform == "linux" else signal.SIGCONT)
        served.process.kill()
        eventually(lambda: detector not in processes())


def test_a_picture_that_the_model_fails_on_is_logged_and_counted(tmp_path):
    square = write_video(tmp_path / "square.mp4", colour_card(900, 64, 64))
    with serving(
        tmp_path, square, "--detector", write_picky(tmp_path / "m.onnx"), HEBBTRACK_DETECTOR_EVERY_S="0.1"
    ) as served:
        eventually(lambda: served.metrics()[RESTARTS])
        assert served.metrics()["hebbtrack_detector_failures_total"] >= 3
        assert served.output.read_text().count("failed at 640x640 pixels") == 1


def test_a_wrong_model_stops_the_start_with_one_line(tmp_path):
    done = run("serve", "--port", 0, "--data-dir", tmp_path / "data", "--detector", tmp_path / "absent.onnx")
    assert done.returncode != 0
    assert "absent.onnx' is no file or folder" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_the_flag_and_the_variables_lie_over_the_file(tmp_path, monkeypatch):
    (config := tmp_path / "site.yaml").write_text("detector: {model: a, cpu_share: 0.2, threads: 2, layout: YOLOX}")
    monkeypatch.setenv("HEBBTRACK_DETECTOR_THREADS", "3")
    monkeypatch.setenv("HEBBTRACK_DETECTOR_KEEP", "person,teddy bear")
    detector = load_settings(config, "b").detector
    assert (detector.model, detector.cpu_share, detector.threads, detector.layout) == ("b", 0.2, 3, "yolox")
    assert detector.keep == ("person", "teddy bear")
    config.write_text("detector: a")
    assert load_settings(config).detector.model == "a"
    with pytest.raises(SettingError, match="HEBBTRACK_DETECTOR_MODEL is required"):
        load_settings(None)
    monkeypatch.setenv("HEBBTRACK_DETECTOR_CPU_SHARE", "0")
    with pytest.raises(SettingError, match="HEBBTRACK_DETECTOR_CPU_SHARE must be"):
        load_settings(config)
