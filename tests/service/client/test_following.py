"""The clients' streams, against a real service behind a link that fails."""

import asyncio
import gc
import random
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import chain, islice, repeat

import pytest

from benchmarks.service.hostless import serving_hostless
from hebbtrack import AsyncClient, Client
from hebbtrack.client import AccessError, EventsLostError, GoneError, InvalidError, LogReplacedError
from hebbtrack.schemas.events import Event
from hebbtrack.schemas.stream import Frame
from hebbtrack.store.backup import back_up
from hebbtrack.store.database import Database
from tests.service.api.test_log_ends import trimmed  # noqa: F401
from tests.support import loopback
from tests.support.ports import free_port
from tests.support.records import started, store
from tests.support.service import PATIENCE_S, TOKEN, eventually


@pytest.fixture(scope="module")
def lively(tmp_path_factory):
    """Cameras `a` and `b` each make 50 frames and 50 events a second."""
    with serving_hostless(tmp_path_factory.mktemp("lively"), events_a_frame=1) as served:
        for camera in "ab":
            served.http.post("/v1/cameras", json={"id": camera, "url": "rtsp://camera.invalid/", "max_fps": 50})
        yield served


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr("hebbtrack.client.patience.FIRST_PAUSE_S", 0.001)
    for module in ("blocking", "asynchronous"):
        monkeypatch.setattr(f"hebbtrack.client.{module}.SILENCE_S", 0.5)


def subscribers(served):
    return served.metrics()['hebbtrack_clients{kind="subscribers"}']


def test_a_replay_that_is_cut_at_random_bytes_has_no_gap_or_repeat(archive, connect, quick):
    chance, connections = random.Random(0), []

    def cut_short(connection):
        connections.append(connection)
        with socket.create_connection(("127.0.0.1", archive.http.base_url.port)) as upstream:
            upstream.sendall(connection.recv(4096))
            left = chance.choice([20, 200, 5000, 30_000]) + chance.randrange(300)
            while left > 0 and (data := upstream.recv(left)):
                connection.sendall(data)
                left -= len(data)

    with loopback.serving(cut_short) as address:
        with connect(f"http://{address}").events(since=0) as events:
            assert [event.seq for event in islice(events, 1202)] == list(range(1, 1203))
        assert len(connections) > 10


def test_a_handshake_that_a_stopping_service_or_its_proxy_fails_is_tried_again(archive, connect, quick):
    failures = [loopback.answering(b"", status) for status in ("500 Internal Server Error", "502 Bad Gateway")]
    turns = chain(failures, repeat(loopback.Cable(archive.http.base_url.port)))
    with loopback.serving(lambda connection: next(turns)(connection)) as address:
        assert next(connect(f"http://{address}").events(since=1201)).seq == 1202


def test_a_silently_dead_connection_is_noticed_and_nothing_is_missed(lively, connect, quick, caplog):
    cable = loopback.Cable(lively.http.base_url.port)
    with loopback.serving(cable) as address, ExitStack() as stack:
        client = connect(f"http://{address}", timeout_s=2, patience_s=PATIENCE_S)
        events = stack.enter_context(client.events(camera="a"))
        since, seen = events.since, [next(events).seq]
        cable.flowing.clear()

        def mend():
            eventually(lambda: "silent for too long" in caplog.text)
            cable.flowing.set()

        mender = threading.Thread(target=mend)
        mender.start()
        while mender.is_alive():
            seen.append(next(events).seq)
        seen += [event.seq for event in islice(events, 50)]
    assert (
        seen
        == [event["seq"] for event in lively.get("/v1/events", since=since, camera="a", limit=1000)["items"]][
            : len(seen)
        ]
    )


def test_events_frames_and_both(lively, connect):
    client = connect(lively.url)
    assert all(isinstance(event, Event) for event in islice(client.events(), 30))
    with client.frames(camera="b", max_fps=25) as frames:
        assert {(frame.camera, len(frame.tracks)) for frame in islice(frames, 3)} == {("b", 10)}
        assert abs(next(frames).time - time.time()) < PATIENCE_S
    with client.messages(type=["frame", "track.moved"]) as messages:
        assert {isinstance(message, Frame) for message in islice(messages, 40)} == {True, False}


def test_a_stream_hangs_up_when_it_is_closed_or_dropped(lively, connect):
    client = connect(lively.url)
    for _ in client.events():
        break
    gc.collect()
    kept = client.events()
    next(kept)
    eventually(lambda: subscribers(lively) == 1)
    client.close()
    assert list(kept) == []
    eventually(lambda: subscribers(lively) == 0)


def test_a_wrong_token_or_filter_is_not_tried_again(archive, connect):
    with pytest.raises(AccessError, match="the token is wrong"):
        next(connect(archive.url, "wrong", patience_s=PATIENCE_S).events())
    with pytest.raises(InvalidError, match="must be frame or a type of event"):
        next(connect(archive.url, patience_s=PATIENCE_S).events(type="track.begun"))


def test_deleted_events_are_reported_and_redacted_ones_passed_on(trimmed, connect):  # noqa: F811
    client = connect(trimmed.url)
    events = client.events(since=2)
    for _ in range(2):  # reading on does not get round it
        with pytest.raises(EventsLostError, match="events 3 to 4 were deleted") as raised:
            next(events)
    with pytest.raises(GoneError):
        next(client.log(since=2))
    seen = [
        (event.seq, event.type, event.camera) for event in islice(client.events(since=raised.value.first_seq - 1), 3)
    ]
    assert seen == [(5, "redacted", None), (6, "redacted", None), (7, "track.started", "hall")]
    for place in ({"since": 10}, {"since": 6, "log_id": "another"}):
        with pytest.raises(LogReplacedError):
            next(client.events(**place))


def test_a_restart_is_waited_out_and_a_restored_backup_is_reported(tmp_path):
    path, port = tmp_path / "data/hebbtrack.db", str(free_port())
    path.parent.mkdir()
    with closing(Database(path)) as database:
        store(database, [started("anna")])
    events = Client(f"http://127.0.0.1:{port}", TOKEN, patience_s=0).events(since=0)
    with serving_hostless(tmp_path, HEBBTRACK_PORT=port):
        assert [event.type for event in islice(events, 2)] == ["track.started", "track.ended"]
    with closing(Database(path)) as database:
        store(database, [started("bert")], epoch=9)
    back_up(path, tmp_path / "backup.db", overwrite=False)
    with ThreadPoolExecutor() as pool, ExitStack() as later:
        starting = pool.submit(later.enter_context, serving_hostless(tmp_path, HEBBTRACK_PORT=port))
        assert [(event.seq, event.track) for event in islice(events, 2)] == [(3, "bert"), (4, "bert")]
        starting.result()
    shutil.rmtree(path.parent)
    path.parent.mkdir()
    shutil.copy(tmp_path / "backup.db", path)
    with serving_hostless(tmp_path, HEBBTRACK_PORT=port), pytest.raises(LogReplacedError) as raised:
        next(events)
    assert (raised.value.since, raised.value.last_seq) == (4, 4)  # only the log's id tells
    assert raised.value.log_id != events.log_id


def test_another_thread_can_end_a_blocked_read(archive):
    with Client(archive.url, TOKEN) as client, client.events() as events, ThreadPoolExecutor() as pool:
        reading = pool.submit(list, events)
        eventually(reading.running)
        client.close()
        assert reading.result(PATIENCE_S) == []


def test_silence_is_noticed_by_a_program_that_cancels_every_read(archive, quick, caplog):
    async def poll():
        async with AsyncClient(archive.url, TOKEN) as client, client.events() as events:
            while "silent for too long" not in caplog.text:
                with suppress(TimeoutError):
                    await asyncio.wait_for(anext(events), 0.05)

    asyncio.run(asyncio.wait_for(poll(), PATIENCE_S))


def test_cancelled_reads_lose_nothing(lively):
    async def read():
        seen, cancelled = [], 0
        async with AsyncClient(lively.url, TOKEN) as client, client.events() as events:
            while len(seen) < 50 or cancelled < 5:
                try:
                    seen.append((await asyncio.wait_for(anext(events), 0.002)).seq)
                except TimeoutError:
                    cancelled += 1
        return seen

    seen = asyncio.run(read())
    assert seen == list(range(seen[0], seen[-1] + 1))
