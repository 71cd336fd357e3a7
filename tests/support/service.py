"""A real `hebbtrack serve` process, and clients for it."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

HEBBTRACK = str(Path(sys.executable).with_name("hebbtrack"))
TOKEN = "token-for-tests"
READ_ONLY_TOKEN = "token-for-reading"
# Only ever reached by a failing test. The first start on a machine also compiles the kernels.
PATIENCE_S = 180.0

Found = TypeVar("Found")
Json = dict[str, Any]


def eventually(look: Callable[[], Found | None]) -> Found:
    """The first true value that `look` returns."""
    deadline = time.monotonic() + PATIENCE_S
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def environment(**variables: str) -> dict[str, str]:
    """This process's, without any settings of the person who runs the tests."""
    return {name: value for name, value in os.environ.items() if not name.startswith("HEBBTRACK_")} | variables


def run(*arguments: object, **variables: str) -> subprocess.CompletedProcess[str]:
    command = [HEBBTRACK, *map(str, arguments)]
    return subprocess.run(command, env=environment(**variables), capture_output=True, text=True, timeout=PATIENCE_S)


def processes() -> dict[int, tuple[int, str]]:
    """The parent and the command line of every living process, as any user of this machine can see them."""
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True, errors="replace")
    rows = (line.split(maxsplit=3) for line in listing.splitlines())
    return {int(pid): (int(parent), args) for pid, parent, state, args in rows if not state.startswith("Z")}


class Stream:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.seen: list[Json] = []

    @property
    def events(self) -> list[Json]:
        return [message for message in self.seen if "seq" in message]

    def until(self, kind: str, where: Callable[[Json], object] = lambda _: True) -> Json:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            assert time.monotonic() < deadline, f"no such {kind} came"
            message: Json = json.loads(self.socket.recv(PATIENCE_S))
            self.seen.append(message)
            if message["type"] == kind and where(message):
                return message

    def until_closed(self) -> int | None:
        """Returns the close code."""
        with suppress(ConnectionClosed):
            self.until("no message has this type")
        return self.socket.close_code


@dataclass(frozen=True)
class Served:
    process: subprocess.Popen[bytes]
    url: str
    http: httpx.Client
    """Sends the token."""
    output: Path

    def get(self, path: str, **params: Any) -> Json:
        answer: Json = self.http.get(path, params=params).raise_for_status().json()
        return answer

    def items(self, path: str, **params: Any) -> list[Json]:
        """Of all pages."""
        page = self.get(path, **params)
        rest = self.items(path, **params | {"cursor": page["next_cursor"]}) if page["next_cursor"] else []
        return [*page["items"], *rest]

    def camera_when(self, camera: str, state: str) -> Json:
        return eventually(lambda: shown if (shown := self.get(f"/v1/cameras/{camera}"))["state"] == state else None)

    def metrics(self) -> dict[str, float]:
        """By name and labels, as in `hebbtrack_clients{kind="waiting"}`."""
        lines = self.http.get("/metrics").raise_for_status().text.splitlines()
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}

    @contextmanager
    def stream(self, query: str = "", token: str | None = TOKEN, **options: Any) -> Iterator[Stream]:
        """`options` are for `websockets.sync.client.connect`."""
        headers = {} if token is None else {"Authorization": f"Bearer {token}"}
        url = f"ws{self.url.removeprefix('http')}v1/stream?{query}"
        with connect(url, additional_headers=headers, proxy=None, **{"max_queue": None} | options) as socket:
            yield Stream(socket)

    def hosts(self) -> list[int]:
        return [pid for pid, (parent, _) in processes().items() if parent == self.process.pid]

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(PATIENCE_S)


@contextmanager
def started(
    output: Path, *arguments: object, variables: Mapping[str, str], program: Sequence[str] = (HEBBTRACK,)
) -> Iterator[Served]:
    """Runs `hebbtrack ARGUMENTS` on a free port. All that it and its hosts print goes to `output`."""
    command = [*program, *map(str, arguments)]
    env = environment(**{"HEBBTRACK_PORT": "0", **variables})
    with output.open("wb") as log, subprocess.Popen(command, env=env, stdout=log, stderr=log) as process:

        def link() -> re.Match[str] | None:
            assert process.poll() is None, output.read_text()
            return re.search(r"Open (\S+) ", output.read_text())

        try:
            url = eventually(link)[1]
            headers = {"Authorization": f"Bearer {TOKEN}"}
            with httpx.Client(base_url=url, headers=headers, timeout=PATIENCE_S, trust_env=False) as http:
                yield Served(process, url, http, output)
        finally:
            process.terminate()
    assert "Traceback" not in output.read_text(), output.read_text()


def serving(
    folder: Path, *arguments: object, program: Sequence[str] = (HEBBTRACK,), **variables: str
) -> AbstractContextManager[Served]:
    """`hebbtrack serve`, with its data in `folder / "data"`."""
    command = ("serve", "--data-dir", folder / "data", *arguments)
    return started(folder / "output.txt", *command, variables={"HEBBTRACK_TOKEN": TOKEN} | variables, program=program)
