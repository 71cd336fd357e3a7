"""`hebbtrack track` on a recording with a damaged stretch. One that is cut short is in `test_track_command.py`."""

import json

import av
import numpy as np

from tests.support.service import run
from tests.support.video import write_video
from tests.support.visits import FPS, FRAME_COUNT, there_and_back


def test_the_tracks_on_both_sides_of_the_damage_are_kept_and_one_line_counts_the_lost_frames(tmp_path):
    options = {"g": "10", "bf": "0", "sc_threshold": "0", "preset": "veryfast"}
    video = write_video(tmp_path / "damaged.mp4", there_and_back().pictures(), FPS, options=options)
    with av.open(video) as container:
        packets = list(container.demux())
    with video.open("r+b") as file:
        file.seek(packets[60].pos)
        file.write(np.random.default_rng(0).bytes(packets[68].pos - packets[60].pos))

    result = run("track", video, "--mot", tmp_path / "rows.txt", "--events", tmp_path / "log.jsonl")

    assert result.returncode == 0
    assert result.stderr.count(f"damaged.mp4: skipped 10 of {FRAME_COUNT} frames as damaged") == 1
    frames = np.loadtxt(tmp_path / "rows.txt", delimiter=",")[:, 0]
    assert frames.min() < 30
    assert frames.max() > 100
    types = [json.loads(line)["type"] for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert types.count("track.started") == types.count("track.ended") + types.count("track.merged")
