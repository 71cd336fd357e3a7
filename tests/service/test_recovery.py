"""Stopping and killing real processes."""

import os
import signal
import socket
from contextlib import ExitStack, closing

from hebbtrack.schemas.times import to_ms
from hebbtrack.store import paths, tracks
from hebbtrack.store.database import Database
from hebbtrack.store.filters import TrackFilter
from hebbtrack_workers.results import Event, EventType
from tests.support.disk import linux_only
from tests.support.records import NOON, logged, store
from tests.support.service import TOKEN, Stream, eventually, processes, serving


def tracks_in_view(stream: Stream) -> set[str]:
    return {track["id"] for track in stream.until("frame", lambda frame: frame["tracks"])["tracks"]}


def ended_as(stream: Stream, reason: str) -> set[str]:
    return {event["track"] for event in stream.events if event["type"] == "track.ended" and event["reason"] == reason}


def test_sigterm_to_every_process_at_once_ends_the_tracks_tells_the_subscribers_and_loses_nothing(tmp_path):
    with serving(tmp_path, "sim://plaza") as served, served.stream("since=0") as stream:
        in_view, (host,) = tracks_in_view(stream), served.hosts()
        os.kill(host, signal.SIGTERM)
        assert served.stop() == 0
        assert stream.until_closed() == 1001
    assert in_view & ended_as(stream, "shutdown")
    assert stream.events[-1]["type"] == "camera.offline"
    assert host not in processes()
    with closing(Database(tmp_path / "data/hebbtrack.db")) as database, database.transaction() as connection:
        assert logged(database) == stream.events
        for track in tracks.search(connection, TrackFilter(), None, 100):
            path = paths.points_after(connection, track.number, -1, 10_000)
            first_ms, last_ms = map(to_ms, path["time"][[0, -1]])
            assert (track.state, first_ms, last_ms) == ("ended", track.started_ms, track.started_ms + track.duration_ms)


def test_clients_that_have_stalled_are_dropped_at_shutdown_without_an_error(tmp_path, database):
    store(database, [Event(EventType.CAMERA_OFFLINE, NOON, "hall", error="x" * 10_000)] * 1000)
    upgrade = (
        f"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}=="
    )
    requests = [("GET /v1/stream?since=0", upgrade), ("GET /v1/events?limit=1000", "Accept: */*")]
    with serving(tmp_path, "--data-dir", tmp_path) as served, ExitStack() as stack:
        for line, headers in requests:
            client = stack.enter_context(socket.create_connection(("127.0.0.1", served.http.base_url.port)))
            client.sendall(f"{line} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n{headers}\r\n\r\n".encode())
            assert client.recv(12) in (b"HTTP/1.1 101", b"HTTP/1.1 200")
        assert served.stop() == 0
    assert "ERROR" not in served.output.read_text()


def test_a_dead_host_has_its_tracks_ended_and_is_replaced(tmp_path):
    with serving(tmp_path, "sim://plaza") as served, served.stream() as stream:
        in_view, (host,) = tracks_in_view(stream), served.hosts()
        os.kill(host, signal.SIGKILL)
        assert stream.until("camera.offline")["reason"] == "interrupted"
        assert in_view & ended_as(stream, "interrupted")
        stream.until("camera.online")
        assert served.camera_when("plaza", "online")["error"] is None


def test_a_killed_service_leaves_no_orphan_and_its_successor_carries_the_log_on(tmp_path):
    with serving(tmp_path, "sim://plaza") as served, served.stream("since=0") as before:
        in_view, (host,) = tracks_in_view(before), served.hosts()
        served.process.kill()
        eventually(lambda: host not in processes())

    with serving(tmp_path) as served, served.stream(f"since={before.events[-1]['seq']}") as after:
        log = served.items("/v1/events")
        after.until("track.ended", lambda event: event == log[-1])
        assert {track["state"] for track in served.items("/v1/tracks")} == {"ended"}
    assert before.seen[0]["log_id"] == after.seen[0]["log_id"]
    assert before.events + after.events == log
    assert [event["seq"] for event in log] == list(range(1, len(log) + 1))
    assert in_view & ended_as(after, "interrupted")


@linux_only
def test_cameras_share_hosts_once_every_core_has_one(tmp_path):
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:2])  # the service inherits it
    try:
        with serving(tmp_path, *(f"sim://plaza?seed={seed}" for seed in range(3))) as served:
            eventually(lambda: [camera["state"] for camera in served.items("/v1/cameras")] == ["online"] * 3)
            assert len(served.hosts()) == len(cores[:2])
    finally:
        os.sched_setaffinity(0, cores)
