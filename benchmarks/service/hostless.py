"""The `hebbtrack` command with no camera hosts: the real store, hub and server, but no camera URL is ever opened.

Three things see to that. The supervisor is replaced by one that never looks at a camera's address. The process may not
connect, look up a name or start another process. And FFmpeg, which could do those unseen by Python, cannot be loaded.
"""

import asyncio
import itertools
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import AsyncMock, patch

from hebbtrack import cli
from hebbtrack.hub import Hub
from hebbtrack.schemas.probe import ProbeResult
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer
from hebbtrack_workers.hosting.messages import CameraState, CameraStatus, RunCamera
from hebbtrack_workers.results import Event, EventType, Frame, Track, TrackState, Velocity
from tests.support.records import BOX, started
from tests.support.service import Served, serving

CHECKOUT = Path(__file__).parents[2]
# Python's audit events.
FORBIDDEN = (
    *("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostby", "socket.getnameinfo"),
    *("subprocess.Popen", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system"),
)
TRACKS_IN_VIEW = 10


class Script:
    """In place of the supervisor. With `events_a_frame`, each camera makes up frames and events at its `max_fps`."""

    ready = True
    host_restarts = 0

    def __init__(self, events_a_frame: int, writer: Writer, hub: Hub, *_: object, **__: object) -> None:
        self._events_a_frame = events_a_frame
        self._writer = writer
        self._hub = hub
        self._playing: dict[str, asyncio.Task[None]] = {}

    def run(self, settings: RunCamera) -> None:
        self.stop(settings.camera)
        if self._events_a_frame and settings.max_fps:
            self._playing[settings.camera] = asyncio.create_task(self._play(settings.camera, settings.max_fps))

    def stop(self, camera: str) -> None:
        if playing := self._playing.pop(camera, None):
            playing.cancel()

    def erase(self, identities: frozenset[str]) -> None:
        pass

    def status(self, camera: str) -> CameraStatus:
        return CameraStatus(camera, CameraState.OFFLINE)

    async def snapshot(self, camera: str, max_width_px: int | None) -> None:
        return None

    async def close(self) -> None:
        for camera in list(self._playing):
            self.stop(camera)

    async def _play(self, camera: str, fps: float) -> None:
        """As with a host, what falls due while the service is busy comes in the next delivery."""
        began_s = time.time()
        ids = [f"{round(began_s * 1000):014x}{n:02x}" for n in range(TRACKS_IN_VIEW)]
        tracks = tuple(Track(name, f"who-{name}", TrackState.MOVING, BOX, Velocity(0.1, 0.1), 0.9) for name in ids)
        await self._log([started(name, began_s, camera) for name in ids])
        turns, shown = itertools.cycle(tracks), 0
        while True:
            await asyncio.sleep(began_s + (shown + 1) / fps - time.time())
            due = int((time.time() - began_s) * fps)
            self._hub.show(Frame(camera, began_s + due / fps, due, None, 640, 360, tracks, (), ()))
            times_s = [began_s + number / fps for number in range(shown + 1, due + 1)]
            await self._log([event for time_s in times_s for event in self._moves(camera, time_s, turns)])
            shown = due

    def _moves(self, camera: str, time_s: float, turns: Iterator[Track]) -> Iterator[Event]:
        for track in itertools.islice(turns, self._events_a_frame):
            yield Event(EventType.TRACK_MOVED, time_s, camera, track.id, track.identity, BOX, state=track.state)

    async def _log(self, events: list[Event]) -> None:
        def append(transaction: Transaction) -> None:
            for event in events:
                transaction.append(event)

        await self._writer.write(append)


def serving_hostless(folder: Path, events_a_frame: int = 0, **variables: str) -> AbstractContextManager[Served]:
    program = (sys.executable, "-m", __name__, str(events_a_frame))
    return serving(folder, program=program, PYTHONPATH=str(CHECKOUT), **variables)


def seal() -> None:
    """From now on, this process reaches nothing outside itself but files and the clients that it accepts."""

    def refuse(event: str, _: object) -> None:
        if event.startswith(FORBIDDEN):
            raise SystemExit(f"{event} is forbidden in a service without hosts")

    if sys.modules.setdefault("av", None) is not None:  # type: ignore[arg-type]  # None stops an import
        raise SystemExit("FFmpeg is loaded already")
    sys.addaudithook(refuse)


if __name__ == "__main__":
    seal()
    with (
        patch("hebbtrack.service.Supervisor", partial(Script, int(sys.argv.pop(1)))),
        patch("hebbtrack.supervision.head_start.head_start", lambda _: nullcontext()),
        patch("hebbtrack.probes.probe", AsyncMock(return_value=ProbeResult(ok=False, error="no hosts"))),
    ):
        cli.main()
