"""Many WebSocket subscribers at once, some of which never read."""

import selectors
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from benchmarks.service.hostless import TRACKS_IN_VIEW, serving_hostless
from benchmarks.service.light_client import LightClient
from benchmarks.table import Cell, Table
from tests.support.ports import free_port
from tests.support.service import Served

SECONDS = 60.0
FPS = 10
MB = 1e6


@dataclass(frozen=True, slots=True)
class Load:
    readers: int
    stalled: int
    events_a_frame: int
    frames: bool = True


LOADS = (Load(450, 50, 1, frames=False), Load(450, 50, 1), Load(450, 50, 20))


@dataclass(frozen=True, slots=True)
class Outcome:
    seconds: float
    events: int
    missed: int
    """By all readers: skipped, repeated, out of order, or never sent because the reader was cut off."""
    delays_s: list[float]
    cpu_s: float
    messages: int
    """To all readers."""
    memory_bytes: list[int]
    """The service's, each second."""
    read_bytes: int
    """By each reader, on average."""
    held_bytes: int
    """The most that had been sent to a client that never read."""


def subscribers_tables(seconds: float = SECONDS) -> Iterator[Table]:
    columns = ["Readers + stalled", "Events/s", "Frames/s", "Missed", "Delay ms, median", "p99", "CPU %"]
    columns += ["CPU µs a message", "MB at start", "Halfway", "At end", "MB to a reader", "To a stalled one"]
    note = (
        f"{seconds:g} s of made-up events, and frames of {TRACKS_IN_VIEW} tracks, through the real store and server. "
        "The delay runs from an event's time, over its commit, to its arrival. CPU (of one core) and memory are the "
        "service's. All clients are in one other process, on loopback."
    )
    yield Table("Subscribers", columns, [_row(load, seconds) for load in LOADS], note)


def measure(load: Load, seconds: float, folder: Path) -> Outcome:
    with serving_hostless(folder, load.events_a_frame) as served, ExitStack() as stack:
        url = f"ws{served.url.removeprefix('http')}v1/stream?since=0"
        url += "" if load.frames else "&type=track.started,track.moved"
        clients = []
        for _ in range(load.readers + load.stalled):
            clients.append(client := LightClient(url))
            stack.enter_context(client.socket)
            client.read()
        readers, stalled = clients[: load.readers], clients[load.readers :]
        selector = stack.enter_context(selectors.DefaultSelector())
        for reader in readers:
            selector.register(reader.socket, selectors.EVENT_READ, reader)
        service = psutil.Process(served.process.pid)
        began_s, idle_cpu_s = time.monotonic(), _cpu_s(service)
        memory_bytes = _play(served, selector, round(seconds * FPS * load.events_a_frame))
        events = served.get("/v1/events", limit=1)["as_of_seq"]
        while any(_awaiting(events, selector)):
            _read_for(selector, 0.1)
        return Outcome(
            time.monotonic() - began_s,
            events,
            sum(reader.missed + max(events - reader.last_seq, 0) for reader in readers),
            [delay_s for reader in readers for delay_s in reader.delays_s],
            _cpu_s(service) - idle_cpu_s,
            sum(reader.messages for reader in readers),
            memory_bytes,
            sum(reader.read_bytes for reader in readers) // len(readers),
            max(_held_bytes(served, stalled), default=0),
        )


def _play(served: Served, selector: selectors.BaseSelector, events: int) -> list[int]:
    """Until a reader has had so many events. Returns the service's memory, each second."""
    service = psutil.Process(served.process.pid)
    camera = {"id": "hall", "url": f"rtsp://127.0.0.1:{free_port()}/", "max_fps": FPS}
    served.http.post("/v1/cameras", json=camera).raise_for_status()
    memory_bytes = [service.memory_info().rss]
    while selector.get_map() and all(_awaiting(events, selector)):
        _read_for(selector, 1)
        memory_bytes.append(service.memory_info().rss)
    served.http.delete("/v1/cameras/hall").raise_for_status()
    return memory_bytes


def _awaiting(seq: int, selector: selectors.BaseSelector) -> list[bool]:
    """For each reader that is still connected, whether it has yet to hear of `seq`, if only by a heartbeat."""
    return [max(key.data.last_seq, key.data.told_seq) < seq for key in selector.get_map().values()]


def _cpu_s(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def _read_for(selector: selectors.BaseSelector, seconds: float) -> None:
    until_s = time.monotonic() + seconds
    while (left_s := until_s - time.monotonic()) > 0:
        for key, _ in selector.select(left_s):
            with suppress(ConnectionError):
                if key.data.read():
                    continue
            selector.unregister(key.fileobj)


def _held_bytes(served: Served, stalled: list[LightClient]) -> Iterator[int]:
    """With the service gone, what is left to read is what the kernel had taken at both ends."""
    served.stop()
    for client in stalled:
        held = 0
        with suppress(ConnectionError):
            while data := client.socket.recv(2**18):
                held += len(data)
        yield held


def _row(load: Load, seconds: float) -> list[Cell]:
    with tempfile.TemporaryDirectory() as folder:
        outcome = measure(load, seconds, Path(folder))
    memory_bytes = outcome.memory_bytes
    return [
        f"{load.readers} + {load.stalled}",
        round(outcome.events / outcome.seconds),
        FPS if load.frames else 0,
        outcome.missed,
        *(round(1000 * delay_s) for delay_s in np.percentile(outcome.delays_s, [50, 99])),
        round(100 * outcome.cpu_s / outcome.seconds),
        1e6 * outcome.cpu_s / outcome.messages,
        *(memory_bytes[at] / MB for at in (0, len(memory_bytes) // 2, -1)),
        outcome.read_bytes / MB,
        outcome.held_bytes / MB,
    ]
