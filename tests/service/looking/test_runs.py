"""`hebbtrack track` and `hebbtrack.track` with a file of boxes, and with a model."""

import json
import re
import shutil
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import hebbtrack as library
from hebbtrack.looking.looks import ModelLooks, aside
from hebbtrack.recording import video
from hebbtrack_workers.colour import from_rgb
from hebbtrack_workers.detection.model import Model, load_model
from tests.service.test_track_command import events, persons, rows
from tests.support.graphs import red_box_picture, write_yolo
from tests.support.rtsp import publishing
from tests.support.service import PATIENCE_S, eventually, serving
from tests.support.video import write_video

DOOR = {"name": "door", "from": [0.5, 0], "to": [0.5, 1]}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_yolo(tmp_path_factory.mktemp("model") / "red.onnx", "yolov8")


@pytest.fixture(scope="module")
def red_walker(tmp_path_factory):
    """Four seconds in which a red figure, which the model takes for a person, crosses the middle."""
    pictures = []
    for n in range(40):
        rgb = np.full((240, 320, 3), 90, np.uint8)
        rgb[80:200, 40 + 5 * n : 80 + 5 * n] = (255, 0, 0) if n > 2 else 90
        pictures.append(from_rgb(rgb, n + 1, n / 10, n / 10))
    return write_video(tmp_path_factory.mktemp("red") / "red.mp4", pictures, 10, options={"g": "10", "bf": "0"})


def test_a_files_label_is_in_the_events_the_video_and_the_tables(hebbtrack, visits, boxes_file, capsys, monkeypatch):
    drawn = set()
    monkeypatch.setattr(video, "draw_label", lambda _, text, *place: drawn.add(text))
    Path("site.yaml").write_text(json.dumps({"cameras": [{"lines": [DOOR], "max_fps": 7}]}))
    flags = "--detections", boxes_file, "--detect-every", 0.5, "--detections-label", "[Cook]", "--labels", "[COOK]"
    outputs = "--mot", "rows.txt", "--events", "log.jsonl", "--video", "seen.mp4"
    assert hebbtrack("track", visits, *flags, *outputs, "--config", "site.yaml", "--warm") == 0
    assert set(persons(rows("rows.txt"))) == {1}
    assert {event["label"] for event in events("log.jsonl")} == {"[cook]"}
    assert drawn == {f"[cook] {number:.0f}" for number in rows("rows.txt")[:, 1]}
    assert re.search(r"\[cook\] +\d\n.*door +1 +1\s+\[cook\] +1 +1", capsys.readouterr().err, re.DOTALL)


def test_several_sources_take_a_folder_which_no_output_may_replace(hebbtrack, visits, boxes_file, tmp_path):
    (tmp_path / "boxes").mkdir()
    shutil.copy(boxes_file, "boxes/1.txt")
    (tmp_path / "boxes/2.txt").touch()
    command = "track", visits, visits, "--detections", "boxes", "--detections-label", "cook", "--labels", "cook"
    assert "is read by this command" in hebbtrack(*command, "--mot", "boxes")
    assert (tmp_path / "boxes/1.txt").read_text() == boxes_file.read_text()
    assert hebbtrack(*command, "--mot", "out") == 0
    assert (set(persons(rows("out/1.txt"))), (tmp_path / "out/2.txt").read_text()) == ({1}, "")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--detections none.txt", "cannot read none.txt"),
        ("--detections large.txt", "the video is 320x288"),
        ("--detections det.txt --detections det.txt", "once for each source"),
        ("--detections det.txt --detector red.onnx", "not both"),
        ("--detections det.txt --labels person", "have none unless you give one"),
        ("--detections det.txt --detect-every -1", "0 or more seconds"),
        ("--detections det.txt --detect-every nan", "0 or more seconds"),
        ("--detections-label person", "no such file"),
        ("--detect-every 1", "no effect without a detector"),
        ("--labels person", "no effect without a detector"),
        ("--detector red.onnx --labels persn", "'persn', which the detector never gives: it gives"),
        ("--detector red.onnx --events red.onnx", "is read by this command"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(hebbtrack, visits, boxes_file, model, tmp_path, flags, cause):
    shutil.copy(boxes_file, "det.txt")
    shutil.copy(model, "red.onnx")
    (tmp_path / "large.txt").write_text("1,-1,900,500,80,200,0.9")
    assert cause in hebbtrack("track", visits, *flags.split(), "--mot", "out/rows.txt")
    assert not (tmp_path / "out").exists()


def test_a_model_labels_a_recording_alike_from_the_command_and_from_python(hebbtrack, red_walker, model):
    assert hebbtrack("track", red_walker, "--detector", model, "--events", "log.jsonl") == 0
    frames = library.track(red_walker, detector={"model": str(model), "every_s": 9}, detect_every_s=1)
    told = [(event.type, event.label) for frame in frames for event in frame.events]
    assert [(event["type"], event.get("label")) for event in events("log.jsonl")] == told
    assert told[-1] == ("track.ended", "person")


def test_python_takes_a_file_only_for_a_recording(visits, boxes_file):
    frames = library.track(visits, detections=boxes_file, detections_label="Cook", labels=["cook"])
    assert {track.label for frame in frames for track in frame.tracks} == {"cook"}
    for source, detections in (("rtsp://127.0.0.1:9/", boxes_file), (visits, [[1, 2, 3, 4, 0.5]])):
        with pytest.raises(library.SettingError, match="must name a file"):
            library.track(source, detections=detections)


def test_a_camera_is_labelled_from_python(mediamtx, red_walker, model):
    url = mediamtx.url()
    with publishing(url, red_walker, loop=True), closing(library.track(url, detector=model)) as frames:
        assert eventually(lambda: [track.label for track in next(frames).tracks if track.label]) == ["person"]


def test_a_camera_does_not_wait_for_a_model_that_is_slow_or_fails(model, monkeypatch, caplog):
    go_on, detect, faults = threading.Event(), Model.detect, [library.SettingError("it broke")] * 2

    def slow_and_shaky(self, picture):
        assert go_on.wait(PATIENCE_S)
        if faults:
            raise faults.pop()
        return detect(self, picture)

    monkeypatch.setattr(Model, "detect", slow_and_shaky)
    picture = red_box_picture((0.2, 0.2, 0.4, 0.8), 320, 240)
    with aside(ModelLooks(load_model(str(model)), 0)) as looks:
        assert [looks.at(picture) for _ in range(3)] == [None] * 3
        go_on.set()
        assert eventually(lambda: looks.at(picture)).labels[0] == "person"
    assert caplog.text.count("it broke; tracking goes on") == 1


def test_a_services_labels_reach_its_frames_events_and_counts(tmp_path, mediamtx, red_walker, model):
    (tmp_path / "site.yaml").write_text(json.dumps({"detector": {"model": str(model), "every_s": 0.2}}))
    camera = {"id": "hall", "url": mediamtx.url(), "lines": [DOOR], "labels": ["Person"]}
    with (
        publishing(camera["url"], red_walker, loop=True),
        serving(tmp_path, "--config", tmp_path / "site.yaml") as served,
        served.stream() as stream,
    ):
        assert served.http.post("/v1/cameras", json=camera).json()["labels"] == ["person"]
        stream.until("frame", lambda frame: any(track["label"] == "person" for track in frame["tracks"]))
        crossed = stream.until("line.crossed", lambda event: event.get("label") == "person")
        assert served.get(f"/v1/tracks/{crossed['track']}")["label"] == "person"
        eventually(lambda: served.items("/v1/counts", label="person")[0]["in"])
        assert served.items("/v1/counts", label="dog")[0]["in"] == 0
