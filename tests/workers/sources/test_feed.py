import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import cv2

from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources import container, knocking, video
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.feed import Feed, Offline
from tests.support.loopback import Cable, mjpeg_camera, serving, stay_silent
from tests.support.ports import free_port
from tests.support.rtsp import publishing, replaying
from tests.support.video import colour_card, write_video

PATIENCE_S = 30.0
CARDS = colour_card(10, fps=50)


def read_to(feed, kind):
    """Everything up to and including the next item of that kind."""
    items = []
    while not items or not isinstance(items[-1], kind):
        items.append(feed.next(PATIENCE_S))
        assert items[-1] is not None
    return items


def test_a_file_plays_once_at_its_own_rate(tmp_path):
    path = write_video(tmp_path / "short.mp4", CARDS, 20)
    began = time.time()
    with Feed(parse_address(str(path))) as feed:
        *pictures, ending = read_to(feed, Offline)
        assert feed.next(0.1) is None
    assert ending == Offline(f"{path}: the video has ended")
    assert len(pictures) + feed.dropped == 10
    assert all(picture.time - began >= picture.offset_s for picture in pictures)


def test_a_reader_that_was_away_gets_the_newest_picture(tmp_path):
    with Feed(parse_address(str(write_video(tmp_path / "fast.mp4", colour_card(60), 200)))) as feed:
        deadline = time.monotonic() + PATIENCE_S
        while feed.dropped < 59 and time.monotonic() < deadline:
            time.sleep(0.01)
        assert feed.next(0).number == 60


def test_it_comes_back_after_the_camera_and_the_timeline_goes_on(mediamtx):
    url = mediamtx.url()
    with Feed(parse_address(url)) as feed:
        assert "no stream at this path" in feed.next(PATIENCE_S).error
        items = []
        for _ in range(2):
            with publishing(url, CARDS, loop=True):
                items += read_to(feed, Picture)
            items += read_to(feed, Offline)
    pictures = [item for item in items if isinstance(item, Picture)]
    assert all(a.number < b.number and a.offset_s < b.offset_s for a, b in pairwise(pictures))


def test_a_camera_that_dies_without_closing_is_reported_and_dialled_again(mediamtx, monkeypatch):
    monkeypatch.setattr(container, "SILENCE_S", 1.0)
    url, cable = mediamtx.url(), Cable(mediamtx.port)
    with (
        publishing(url, CARDS, loop=True),
        serving(cable) as host,
        Feed(parse_address(url.replace(f"127.0.0.1:{mediamtx.port}", host))) as feed,
    ):
        before = read_to(feed, Picture)[-1]
        cable.flowing.clear()
        assert "sent nothing" in read_to(feed, Offline)[-1].error
        cable.flowing.set()
        after = read_to(feed, Picture)[-1]
    assert after.offset_s - before.offset_s >= 1.0  # motion goes by the time that really passed


def test_a_silent_camera_is_knocked_at_with_no_login_and_dialled_once_it_answers(monkeypatch):
    monkeypatch.setattr(container, "CONNECT_S", 0.3)
    monkeypatch.setattr(knocking, "KNOCK_EVERY_S", 0.05)
    heard, back = [], threading.Event()

    def camera(connection):
        if back.is_set():
            return mjpeg_camera(CARDS, 50)(connection)
        heard.append(connection.recv(4096))
        if len(heard) > 2 * knocking.OPEN_KNOCKS:
            monkeypatch.undo()
            back.set()
        return stay_silent(connection)

    with serving(camera) as host, Feed(parse_address(f"http://{host}/video?key=canary", "admin", "canary")) as feed:
        assert "did not answer" in feed.next(PATIENCE_S).error
        read_to(feed, Picture)
    assert set(heard[1:]) == {b"HEAD / HTTP/1.0\r\n\r\n"}


def test_a_decoder_that_is_too_slow_skips_to_key_frames_and_gives_only_whole_pictures(mediamtx, monkeypatch, tmp_path):
    decode, cards = video._Decoder.decode, colour_card(40)
    monkeypatch.setattr(video._Decoder, "decode", lambda *arguments: time.sleep(0.06) or decode(*arguments))
    clip = write_video(tmp_path / "a.mp4", cards, 50, options={"g": "40", "bf": "0", "crf": "10", "sc_threshold": "0"})
    url = mediamtx.url()
    with replaying(url, clip), Feed(parse_address(url)) as feed:
        pictures = [read_to(feed, Picture)[-1]]
        while pictures[-1].offset_s < 2.5:
            pictures += read_to(feed, Picture)
    assert feed.dropped > len(pictures)
    for picture in pictures[1:]:  # the first stamp of an RTSP stream is unsure
        assert min(cv2.absdiff(picture.y, card.y).mean() for card in cards) < 5
        assert abs((picture.number - pictures[1].number) / 50 - (picture.offset_s - pictures[1].offset_s)) < 0.01


def test_the_same_fault_is_said_once():
    calls = threading.Semaphore(0)

    def hang_up(connection):
        connection.recv(4096)
        calls.release()

    with serving(hang_up) as host, Feed(parse_address(f"http://{host}/")) as feed:
        assert isinstance(feed.next(PATIENCE_S), Offline)
        assert all(calls.acquire(timeout=PATIENCE_S) for _ in range(3))
        assert feed.next(0) is None


def test_closing_wakes_a_waiting_reader():
    feed = Feed(parse_address(f"rtsp://127.0.0.1:{free_port()}/main"))
    assert "cannot reach the camera" in feed.next(PATIENCE_S).error
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(feed.next, 2 * PATIENCE_S)
        feed.close()
        assert waiting.result(PATIENCE_S) is None


def test_closing_hangs_up():
    hung_up = threading.Event()

    def camera(connection):
        try:
            mjpeg_camera(CARDS, 50)(connection)
        finally:
            hung_up.set()

    with serving(camera) as host:
        with Feed(parse_address(f"http://{host}/")) as feed:
            read_to(feed, Picture)
        assert hung_up.wait(PATIENCE_S)
        assert feed.next(0) is None
