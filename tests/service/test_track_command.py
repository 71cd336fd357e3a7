"""`hebbtrack track` and `hebbtrack develop`. Most run in this process, which has the kernels loaded already."""

import json
import os
import pty
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from hebbtrack_workers.classifiers.features import SHIPPED_WEIGHTS
from hebbtrack_workers.pipeline import Pipeline
from tests.support.calibration import pairs
from tests.support.service import HEBBTRACK, PATIENCE_S, environment, eventually, run
from tests.support.visits import CAMERA, FPS, FRAME_COUNT, WHOLE_FRAME, there_and_back


def rows(path: Path | str) -> np.ndarray:
    return np.loadtxt(path, delimiter=",", ndmin=2)


def events(path: Path | str) -> list[dict]:
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def persons(found: np.ndarray) -> list[int]:
    """For each id in the rows, in order, the simulated person whose box most of its rows are centred in."""
    truth = list(there_and_back().truth(min_in_frame=0))
    votes = np.zeros((int(found[:, 1].max()) + 1, 3), int)
    for frame, number, left, top, width, height in found[:, :6]:
        x, y = left + width / 2, top + height / 2
        inside = [t.id for t in truth if t.frame == frame and 0 < x - t.left < t.width and 0 < y - t.top < t.height]
        votes[int(number), inside or 0] += 1
    return votes[np.unique(found[:, 1]).astype(int)].argmax(axis=1).tolist()


def assert_every_track_is_ended(log: list[dict]) -> None:
    started = {event["track"] for event in log if event["type"] == "track.started"}
    assert started
    assert started == {event["track"] for event in log if event["type"] in ("track.ended", "track.merged")}


def test_rows_events_and_video_are_written_into_new_folders(hebbtrack, visits, capsys):
    outputs = ["--mot", "out/rows.txt", "--events", "out/log.jsonl", "--video", "out/seen/video.mp4"]
    assert hebbtrack("track", visits, *outputs, "--start-time", "2026-05-01T14:00:00+02:00") == 0
    assert capsys.readouterr() == ("", f"{visits}: 3 tracks in {FRAME_COUNT} frames\n")
    found, log = rows("out/rows.txt"), events("out/log.jsonl")
    assert persons(found) == [1, 2, 1]
    assert found[:, :2].tolist() == sorted(found[:, :2].tolist())
    assert (found[:, 6:] == (1, -1, -1, -1)).all()
    assert [event["seq"] for event in log] == list(range(1, len(log) + 1))
    assert all(event["time"].startswith("2026-05-01T12:00:") for event in log)
    assert_every_track_is_ended(log)

    with av.open("out/seen/video.mp4") as drawn, av.open(visits) as plain:
        changes = [
            cv2.absdiff(*(frame.to_ndarray(format="rgb24") for frame in pair)).max()
            for pair in zip(drawn.decode(), plain.decode(), strict=True)
        ]
    assert changes[0] < 60 < changes[int(np.median(found[found[:, 1] == 1, 0]))]


def test_live_rows_begin_only_once_a_track_is_announced(hebbtrack, visits):
    assert hebbtrack("track", visits, "--mot", "final.txt") == 0
    assert hebbtrack("track", visits, "--mot", "live.txt", "--events", "log.jsonl", "--live") == 0
    announced = next(event for event in events("log.jsonl") if event["type"] == "track.started")
    final, live = rows("final.txt"), rows("live.txt")
    assert live[0, 0] == round(float(announced["time"][17:-1]) * FPS) + 1
    leads = [live[live[:, 1] == track][0, 0] - final[final[:, 1] == track][0, 0] for track in set(final[:, 1])]
    assert 0 <= min(leads) < max(leads)


def test_with_identities_someone_who_comes_back_keeps_their_number(hebbtrack, visits):
    assert hebbtrack("track", visits, "--mot", "rows.txt", "--ids", "identity") == 0
    assert persons(rows("rows.txt")) == [1, 2]


def test_warm_studies_the_whole_source_and_carries_no_track_over(hebbtrack, visits, monkeypatch):
    study, studied = Pipeline.study, []
    monkeypatch.setattr(Pipeline, "study", lambda self, pictures: study(self, studied.extend(pictures) or studied))
    assert hebbtrack("track", visits, "--mot", "rows.txt", "--warm") == 0
    assert len(studied) == FRAME_COUNT
    assert persons(rows("rows.txt")) == [1, 2, 1]


def test_several_sources_get_their_own_settings_cameras_and_numbers(hebbtrack, visits, capsys):
    Path("site.yaml").write_text(json.dumps({"cameras": [{"id": "blind", "masks": [WHOLE_FRAME]}, {"max_fps": 5}]}))
    Path("marks.json").write_text(json.dumps(pairs(CAMERA)))
    settings = ["--config", "site.yaml", "--calibration", "marks.json"]
    assert hebbtrack("track", visits, visits, visits, *settings, "--mot", "rows", "--events", "log.jsonl") == 0
    assert Path("rows/1.txt").read_text() == ""
    assert not set(rows("rows/2.txt")[:, 1]) & set(rows("rows/3.txt")[:, 1])
    log = events("log.jsonl")
    assert len({event["camera"] for event in log if "track" in event}) == 2
    assert [event["time"] for event in log] == sorted(event["time"] for event in log)
    counts = [int(line.split()[-2]) for line in capsys.readouterr().err.splitlines()]
    assert counts == [FRAME_COUNT, pytest.approx(FRAME_COUNT / 2, abs=1), FRAME_COUNT]


def test_a_motchallenge_folder(hebbtrack, visits):
    Path("clip/img1").mkdir(parents=True)
    Path("clip/seqinfo.ini").write_text(f"[Sequence]\nimDir=img1\nframeRate={FPS}\n")
    with av.open(visits) as video:
        for number, frame in enumerate(video.decode(), 1):
            cv2.imwrite(f"clip/img1/{number:06}.jpg", frame.to_ndarray(format="bgr24"))
    assert hebbtrack("track", "clip", "--mot", "rows.txt") == 0
    assert persons(rows("rows.txt")) == [1, 2, 1]


def test_what_comes_before_the_cut_in_a_truncated_file_is_kept(hebbtrack, visits, capsys):
    Path("cut.mp4").write_bytes(visits.read_bytes()[: visits.stat().st_size * 3 // 4])
    outputs = ["--mot", "rows.txt", "--events", "log.jsonl", "--video", "seen.mp4"]
    assert hebbtrack("track", "cut.mp4", *outputs, "--warm") == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("hebbtrack: cut.mp4")
    assert persons(rows("rows.txt"))[0] == 1
    assert_every_track_is_ended(events("log.jsonl"))
    with av.open("seen.mp4") as video:
        assert rows("rows.txt")[-1, 0] <= video.streams[0].frames < FRAME_COUNT


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("clip.mp4 missing.mp4 --warm --mot new/rows", "missing.mp4: no such file"),
        ("old.txt --mot new/rows.txt", "old.txt: "),
        ("clip.mp4 --config typo.yaml", "cameras[0].mask is not a known key; did you mean 'masks'?"),
        ("clip.mp4 --config calibrated.yaml", "cannot read the calibration file missing.xml"),
        ("clip.mp4 --calibration old.txt --calibration old.txt", "given 2 times"),
        ("clip.mp4 --classifier magic", "--classifier must be one of"),
        ("clip.mp4 --start-time noon", "neither RFC 3339"),
        ("clip.mp4 --mot new/rows.txt --video clip.mp4", "is read by this command"),
        ("clip.mp4 --mot log.jsonl", "is given for two outputs"),
        ("clip.mp4 --mot new --video new/seen.mp4", "is a folder"),
        ("clip.mp4 clip.mp4 --mot old.txt", "old.txt, which is not a folder"),
        ("clip.mp4 --video seen.gif", "--video must end in"),
        ("rtsp://me:hunter2@127.0.0.1/door", "rtsp://127.0.0.1/door is a camera"),
    ],
)
def test_a_refusal_is_one_line_and_touches_no_file(hebbtrack, visits, tmp_path, arguments, cause):
    Path("clip.mp4").write_bytes(visits.read_bytes())
    Path("typo.yaml").write_text("cameras: [{mask: []}]")
    Path("calibrated.yaml").write_text("cameras: [{calibration: missing.xml}]")
    for name in ("old.txt", "log.jsonl"):
        Path(name).write_text("an earlier result\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    [line] = hebbtrack("track", *arguments.split(), "--events", "log.jsonl").splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_real_program_prints_a_refusal_and_nothing_else():
    result = run("track", __file__)
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert line.startswith(f"hebbtrack: {__file__}: ")


def test_a_terminal_shows_progress_and_ctrl_c_leaves_whole_files(tmp_path):
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    shown = bytearray()

    def look() -> bytearray:
        with suppress(OSError):
            shown.extend(os.read(screen, 65536))
        return shown

    command = [HEBBTRACK, "track", "sim://plaza?seconds=3600", "--mot", "rows.txt", "--events", "log.jsonl"]
    env = environment(TERM="xterm", COLUMNS="120", NO_COLOR="1")
    with subprocess.Popen(command, cwd=tmp_path, env=env, stderr=terminal) as process:
        try:
            eventually(lambda: re.search(rb"Tracking sim://plaza.* \d{3,}/54000", look()))
            process.send_signal(signal.SIGINT)
            eventually(lambda: b"Interrupted" in look())
            assert process.wait(PATIENCE_S) == 130
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
    assert len(rows(tmp_path / "rows.txt"))
    assert_every_track_is_ended(events(tmp_path / "log.jsonl"))


def test_develop_gives_the_features_that_ship(hebbtrack):
    """Rounding differs between processors and can change the winner of an update, so each need only be near."""
    assert hebbtrack("develop", "weights") == 0
    developed, shipped = np.load("weights"), np.load(SHIPPED_WEIGHTS)
    assert developed.shape == shipped.shape
    spacing = np.sort(np.linalg.norm(shipped[:, None] - shipped, axis=-1))[:, 1]
    assert np.median(np.linalg.norm(developed - shipped, axis=-1)) < np.median(spacing) / 2
