"""What a camera, or whoever names one, cannot make this machine do."""

import re
import struct
import subprocess
import sys

import pytest

from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.opening import open_source
from tests.support.loopback import Behaviour, answering, serving
from tests.support.video import colour_card, write_video

HLS = "Content-Type: application/vnd.apple.mpegurl"
CHALLENGE = '401 Unauthorized\r\nWWW-Authenticate: Basic realm="camera"'


def playlist(segment: str, more: str = "") -> bytes:
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{more}#EXTINF:1,\n{segment}\n#EXT-X-ENDLIST\n".encode()


def replying(reply, heard: list[bytes]) -> Behaviour:
    """An RTSP or HTTP server. `reply` gives a request's status line, with any headers."""

    def behave(connection):
        while request := connection.recv(4096):
            heard.append(request)
            sequence = re.search(r"CSeq: \d+", request.decode())
            status = "200 OK" if request.startswith(b"OPTIONS") else reply(request)
            head = f"RTSP/1.0 {status}\r\n{sequence[0]}" if sequence else f"HTTP/1.1 {status}\r\nContent-Length: 0"
            connection.sendall(f"{head}\r\n\r\n".encode())

    return behave


def first_picture(url, *login):
    with open_source(parse_address(url, *login)) as source:
        return next(iter(source))


@pytest.fixture
def private(tmp_path):
    return write_video(tmp_path / "private.ts", colour_card(10))


def test_a_playlist_of_network_segments_plays(private):
    """So the refusals below are for where their segments are, not for how they are written."""
    with (
        serving(answering(private.read_bytes(), header="Content-Type: video/mp2t")) as store,
        serving(answering(playlist(f"http://{store}/a.ts"), header=HLS)) as host,
    ):
        assert first_picture(f"http://{host}/live.m3u8").width == 96


@pytest.mark.parametrize(
    "place",
    ["file:{}", "file://{}", "concat:{}", "crypto:file:{}", "cache:file:{}", "async:file:{}", "subfile,,end,0,,:{}"],
)
def test_no_answer_leads_to_a_local_file(private, place):
    local = place.format(private)
    answers = [
        ("live.m3u8", answering(playlist(local), header=HLS)),
        ("live.m3u8", answering(playlist(local, f'#EXT-X-MAP:URI="{local}"\n'), header=HLS)),
        ("list.ffconcat", answering(f"ffconcat version 1.0\nfile '{local}'\n".encode())),
        ("video", answering(b"", "302 Found", f"Location: {local}")),
        ("a.sdp", answering(f"v=0\r\nc=IN IP4 127.0.0.1\r\nm=video 0 RTP/AVP 26\r\na=control:{local}\r\n".encode())),
    ]
    for path, behaviour in answers:
        with serving(behaviour) as host, pytest.raises(SourceError):
            first_picture(f"http://{host}/{path}")
    with serving(replying(lambda _: f"302 Found\r\nLocation: {local}", [])) as host, pytest.raises(SourceError):
        first_picture(f"rtsp://{host}/main")


@pytest.mark.parametrize(("scheme", "prefix"), [("rtsp", "rtsp:"), ("http", "http:"), ("http", "")])
@pytest.mark.parametrize("asks_first", [False, True])
def test_a_redirect_does_not_take_the_password_to_another_server(scheme, prefix, asks_first):
    first, second = [], []

    def redirect(request):
        is_let_in = b"Authorization" in request or not asks_first
        return f"302 Found\r\nLocation: {prefix}//{other}/main" if is_let_in else CHALLENGE

    with (
        serving(replying(lambda _: CHALLENGE, second)) as other,
        serving(replying(redirect, first)) as host,
        pytest.raises(SourceError, match="redirects" if scheme == "rtsp" else "password"),
    ):
        first_picture(f"{scheme}://{host}/main", "admin", "canary")
    assert (b"Authorization" in b"".join(first)) == asks_first
    assert bool(second) == (scheme == "http")
    assert not re.search(b"Authorization|canary", b"".join(second))


def test_a_picture_that_grows_past_the_limit_ends_the_video(tmp_path):
    parts = [write_video(tmp_path / f"{width}.h264", colour_card(3, width, 16)) for width in (96, 8208)]
    (tmp_path / "joined.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    with (
        pytest.raises(SourceError, match="8208x16, over the limit"),
        open_source(parse_address(str(tmp_path / "joined.h264"))) as source,
    ):
        list(source)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's record of peak memory")
def test_a_huge_picture_is_refused_before_it_is_allocated(tmp_path):
    jpeg = bytearray(
        write_video(tmp_path / "a.mjpeg", colour_card(1), codec="mjpeg", pixel_format="yuvj420p").read_bytes()
    )
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 16_000, 16_000)  # 384 MB
    jpeg[-2:] = bytes(3_000_000) + b"\xff\xd9"  # FFmpeg refuses by itself a file that is too short for its size
    measure = (
        "import atexit; from hebbtrack.cli import main;"
        "atexit.register(lambda: print(open('/proc/self/status').read())); main()"
    )
    with serving(answering(bytes(jpeg) * 2, header="Content-Type: video/x-motion-jpeg")) as host:
        probe = subprocess.run(
            [sys.executable, "-c", measure, "probe", f"http://{host}/"], capture_output=True, text=True
        )
    assert probe.returncode == 1
    assert int(re.search(r"VmHWM:\s*(\d+) kB", probe.stdout)[1]) < 250_000
