import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.ports import free_port
from tests.support.rtsp import PASSWORD, USERNAME, publishing
from tests.support.video import colour_card, write_video


def probe(*arguments, **variables):
    command = [Path(sys.executable).with_name("hebbtrack"), "probe", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, timeout=120)


def test_a_file(tmp_path):
    path = write_video(tmp_path / "hall.mp4", colour_card(30), 7)
    assert probe(path).stdout.splitlines() == [
        f"Source  {path}",
        "Codec   h264",
        "Size    96x64",
        "Rate    7.0 fps measured, 7 stated",
        "Frames  30",
    ]


@pytest.mark.parametrize("from_file", [False, True])
def test_a_camera_whose_password_is_in_a_variable_or_a_file(mediamtx, tmp_path, from_file):
    url = mediamtx.url(protected=True)
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    arguments = [url, "--username", USERNAME, "--seconds", "0.5"]
    with publishing(url, colour_card(10, fps=30), loop=True):
        if from_file:
            result = probe(*arguments, "--password-file", tmp_path / "password")
        else:
            result = probe(*arguments, HEBBTRACK_PASSWORD=PASSWORD)
    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(r"h264\nSize +96x64\nRate +[\d.]+ fps measured", result.stdout)


def test_a_failure_is_one_line_without_the_password():
    place = f"127.0.0.1:{free_port()}/main"
    result = probe(f"rtsp://admin:canary@{place}")
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert line.startswith(f"hebbtrack: rtsp://{place}: cannot reach the camera")
    assert "canary" not in line
