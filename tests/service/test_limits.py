"""Clients that are too many, too slow or too large, against a real service."""

import asyncio
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import psutil
import pytest

from benchmarks.service.light_client import LightClient
from hebbtrack.api import body_limit
from hebbtrack.network import connections
from hebbtrack.network.limits import Limits, claim_open_files
from hebbtrack.network.listener import listen
from tests.support.service import HEBBTRACK, PATIENCE_S, TOKEN, Served, eventually, serving

FEW_FILES = 500
# What is left of the limits with so few.
SUBSCRIBERS, REQUESTS, WAITING = 55, 12, 31
POST = f"POST /v1/cameras HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {TOKEN}\r\n".encode()


def under_ulimit(options: str) -> list[str]:
    return ["sh", "-c", f'ulimit {options} && exec "$@"', "sh", HEBBTRACK]


@pytest.fixture(scope="module")
def cramped(tmp_path_factory) -> Iterator[Served]:
    with serving(tmp_path_factory.mktemp("cramped"), program=under_ulimit(f"-n {FEW_FILES}")) as served:
        assert f"takes {SUBSCRIBERS} subscribers and {REQUESTS} requests" in served.output.read_text()
        yield served


@pytest.fixture
def stack() -> Iterator[ExitStack]:
    claim_open_files()  # for the clients' ends
    with ExitStack() as stack:
        yield stack


def opened(served: Served, stack: ExitStack, sending: bytes) -> socket.socket:
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(served.url).port), PATIENCE_S))
    connection.sendall(sending)
    return connection


def subscribed(served: Served, stack: ExitStack, count: int) -> list[LightClient]:
    clients = [LightClient(f"ws{served.url.removeprefix('http')}v1/stream") for _ in range(count)]
    for client in clients:
        stack.enter_context(client.socket)
    for client in clients:
        while not client.messages:
            assert client.read(), "it was cut off"
    return clients


def test_the_stated_number_of_subscribers_fit_under_the_usual_ulimit_and_no_more(tmp_path, stack):
    with serving(tmp_path, program=under_ulimit("-Sn 1024")) as served:
        subscribed(served, stack, Limits().subscribers)
        for _ in range(200):
            opened(served, stack, b"")
        with served.stream() as one_more:
            assert one_more.until_closed() == 1013
        assert psutil.Process(served.process.pid).num_fds() > 1024
        assert served.metrics()["hebbtrack_refused_clients_total"] == 1


def test_connections_that_show_no_token_give_way_and_take_few_files(cramped, stack):
    unfinished = [b"", b"GET /v1/cam", b"POST /v1/cameras HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{"]
    service = psutil.Process(cramped.process.pid)
    with cramped.stream() as subscriber:
        subscriber.until("hello")
        files = service.num_fds()
        idlers = [opened(cramped, stack, unfinished[n % 3]) for n in range(3 * WAITING)]
        assert opened(cramped, stack, b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n").recv(12) == b"HTTP/1.1 200"
        assert service.num_fds() - files < 1.5 * WAITING
        assert idlers[0].recv(1) == b""
        assert subscriber.socket.ping().wait(PATIENCE_S)


def test_slow_requests_leave_room_for_subscribers_and_probes_and_then_time_out(cramped, stack):
    eventually(lambda: cramped.metrics()['hebbtrack_clients{kind="requests"}'] == 1)
    slow = [opened(cramped, stack, POST + b"Content-Length: 9\r\n\r\n{") for _ in range(REQUESTS + 1)]
    with cramped.stream() as subscriber:
        subscriber.until("hello")
    assert cramped.http.get("/healthz").is_success
    assert sorted(connection.recv(12) for connection in slow) == [b"HTTP/1.1 408"] * REQUESTS + [b"HTTP/1.1 503"]
    assert cramped.http.get("/v1/cameras").is_success


def test_a_body_over_the_limit_is_refused_whether_or_not_its_size_is_declared(cramped, stack):
    assert opened(cramped, stack, POST + b"Content-Length: 1000000000\r\n\r\n").recv(12) == b"HTTP/1.1 413"
    chunks = iter([b" " * body_limit.MAX_BODY_BYTES, b"{}"])
    assert cramped.http.post("/v1/cameras", content=chunks).status_code == 413


@pytest.mark.parametrize(("masks", "corners"), [(1, 129), (33, 3)])
def test_too_many_polygon_points_are_refused(cramped, masks, corners):
    mask = [[n / corners, n % 2] for n in range(corners)]
    response = cramped.http.patch("/v1/cameras/a", json={"masks": [mask] * masks})
    assert (response.status_code, "must have at most" in response.text) == (422, True)


def test_what_is_not_http_gets_400_and_no_line_in_the_log(cramped, stack):
    assert opened(cramped, stack, b"\x16\x03\x01\r\n\r\n").recv(12) == b"HTTP/1.1 400"
    assert "Invalid" not in cramped.output.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the kernel holds more")
def test_pongs_do_not_pile_up_for_a_client_that_never_reads(cramped, stack):
    (client,) = subscribed(cramped, stack, 1)
    pings = (b"\x89\xfd" + bytes(4 + 125)) * 20_000
    client.socket.sendall(pings + b"\x88\x80" + bytes(4))  # and goodbye
    eventually(lambda: cramped.metrics()['hebbtrack_clients{kind="subscribers"}'] == 0)
    with suppress(ConnectionError):
        while data := client.socket.recv(2**20):
            client.read_bytes += len(data)
    assert 0 < client.read_bytes < len(pings) / 2


def test_an_idle_connection_is_cut_in_the_end_even_if_there_is_room(monkeypatch):
    async def idle() -> bytes:
        with listen("127.0.0.1", 0) as listener:
            accepting = connections.Connections(Limits()).accept(listener, lambda _: asyncio.Protocol(), None)
            task = asyncio.create_task(accepting)
            reader, writer = await asyncio.open_connection(*listener.getsockname())
            received = await reader.read()
            writer.close()
            task.cancel()
            await asyncio.wait([task])
            return received

    monkeypatch.setattr(connections, "MAX_WAIT_S", 0.1)
    assert asyncio.run(idle()) == b""
