from itertools import islice, pairwise
from urllib.parse import quote

import numpy as np
import pytest

from hebbtrack_workers.colour import to_bgr
from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.sources import container, video
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.publishing import publish
from tests.support.loopback import Cable, answering, mjpeg_camera, serving, stay_silent
from tests.support.ports import free_port
from tests.support.rtsp import PASSWORD, USERNAME, publishing
from tests.support.video import colour_card, write_video

CANARY = "canary:p@ss/#?% +é"
CARDS = colour_card(10, fps=50)


def first_pictures(address, count):
    with open_source(address) as source:
        return source.info, list(islice(source, count))


def failure(url, username="admin", password=CANARY):
    """The message, once it is known that nothing attached to the error could show the password."""
    with pytest.raises(SourceError) as raised:
        first_pictures(parse_address(url, username, password), 1000)
    assert raised.value.__context__ is None
    assert "canary" not in repr(raised.value)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("in_url", [False, True])
def test_rtsp_with_a_password_of_awkward_characters(mediamtx, in_url):
    url = mediamtx.url(protected=True)
    encoded = url.replace("//", f"//{USERNAME}:{quote(PASSWORD, safe='')}@")
    with publishing(url, CARDS, loop=True):
        info, pictures = first_pictures(
            parse_address(encoded) if in_url else parse_address(url, USERNAME, PASSWORD), 12
        )
    assert (info.codec, info.width, info.height, info.frame_count) == ("h264", 96, 64, None)
    assert np.diff([picture.offset_s for picture in pictures[1:]]) == pytest.approx(0.02, abs=1e-3)
    np.testing.assert_allclose(to_bgr(pictures[0])[8, 8], (30, 30, 200), atol=6)


def test_rtsp_refusals(mediamtx, capfd):
    url = mediamtx.url(protected=True)
    assert failure(url) == f"{url}: the camera refused the user name or password"
    assert failure(url, None, None) == f"{url}: the camera needs a user name and password"
    assert failure(url, USERNAME, PASSWORD) == f"{url}: the camera has no stream at this path"
    assert capfd.readouterr().err == ""


def test_a_camera_that_ends_its_stream(mediamtx):
    url = mediamtx.url()
    with publishing(url, colour_card(100, fps=50)):
        assert failure(url, None, None).endswith("the camera ended the stream")


def test_mjpeg_over_http_is_timed_by_arrival_not_by_an_assumed_rate():
    with serving(mjpeg_camera(CARDS, 5, login=f"admin:{CANARY}")) as host:
        info, pictures = first_pictures(parse_address(f"http://{host}/video", "admin", CANARY), 6)
    assert (info.codec, info.width, info.fps) == ("mjpeg", 96, None)
    assert pictures[-1].offset_s == pytest.approx(pictures[-1].time - pictures[0].time, abs=0.3)


@pytest.mark.parametrize("name", ["live.flv", "live.ts", "live.mkv"])
def test_h264_over_http(tmp_path, name):
    body = write_video(tmp_path / name, colour_card(30), 10).read_bytes()
    with serving(answering(body, header="Content-Type: application/octet-stream")) as host:
        info, pictures = first_pictures(parse_address(f"http://{host}/{name}"), 30)
    assert (info.codec, info.width) == ("h264", 96)
    assert np.diff([picture.offset_s for picture in pictures]) == pytest.approx(0.1)


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_an_unreachable_camera(scheme):
    assert "cannot reach the camera" in failure(f"{scheme}://127.0.0.1:{free_port()}/main?token=canary")


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_camera_that_accepts_the_connection_and_says_nothing(scheme, monkeypatch):
    monkeypatch.setattr(container, "CONNECT_S", 0.3)
    with serving(stay_silent) as host:
        assert "did not answer" in failure(f"{scheme}://{host}/main")


def test_a_camera_that_falls_silent(monkeypatch):
    monkeypatch.setattr(container, "SILENCE_S", 0.5)
    with serving(mjpeg_camera(CARDS * 3, 100, then=stay_silent)) as host:
        assert "sent nothing for 0.5 s" in failure(f"http://{host}/video")


def test_silence_is_reported_after_one_deadline_though_the_parser_still_holds_a_frame(monkeypatch, mediamtx):
    monkeypatch.setattr(container, "SILENCE_S", 1.0)
    url, cable, given = mediamtx.url(), Cable(mediamtx.port), []
    with (
        publishing(url, CARDS, loop=True),
        serving(cable) as host,
        open_source(parse_address(url.replace(f"127.0.0.1:{mediamtx.port}", host))) as source,
    ):
        cable.flowing.clear()
        with pytest.raises(SourceError, match="sent nothing"):
            given.extend(source)
    assert all(later.time - earlier.time < 1.0 for earlier, later in pairwise(given))


def test_a_camera_that_sends_only_rubbish_after_a_while(monkeypatch):
    def rubbish(connection):
        while True:
            connection.sendall(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: 4\r\n\r\noops\r\n")

    monkeypatch.setattr(video, "PICTURE_DEADLINE_S", 0.3)
    with serving(mjpeg_camera(CARDS, 100, then=rubbish)) as host:
        assert "no whole picture" in failure(f"http://{host}/video")


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        (answering(b"<html>Welcome</html>"), "not a video stream"),
        (answering(b"", "404 Not Found"), "no stream at this path"),
        (answering(b"", "503 Busy"), "refused the request"),
        (mjpeg_camera(CARDS, 10, login="admin:other"), "refused the user name or password"),
    ],
)
def test_http_refusals(behaviour, cause):
    with serving(behaviour) as host:
        assert cause in failure(f"http://{host}/video")


def test_publishing_to_no_server_keeps_the_password_too():
    with pytest.raises(SourceError, match="cannot publish") as raised:
        publish(CARDS, parse_address(f"rtsp://127.0.0.1:{free_port()}/main", "admin", CANARY))
    assert raised.value.__context__ is None
    assert "canary" not in str(raised.value)
