"""Keeping one host alive."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from hebbtrack.hub import Hub
from hebbtrack.store.database import StoreError
from hebbtrack.store.writer import Writer
from hebbtrack.supervision.gaps import GapNotes, gap
from hebbtrack.supervision.head_start import Launched, launch_host
from hebbtrack.supervision.link import Link
from hebbtrack.supervision.memories import Memories
from hebbtrack_workers.detections import Curiosity
from hebbtrack_workers.hosting.messages import (
    Answer,
    CameraState,
    CameraStatus,
    Command,
    Erase,
    Interest,
    News,
    RunCamera,
    SceneMemory,
    Shot,
    Shutdown,
    Snapshot,
    Still,
    StopCamera,
    Watch,
)
from hebbtrack_workers.hosting.pacing import Backoff
from hebbtrack_workers.results import EndReason, Event, EventType, Frame

if TYPE_CHECKING:
    from hebbtrack_workers.detection.fit import Fit

logger = logging.getLogger(__name__)

STORE_RETRY_S = 1.0
# With the time given to clients, still inside the 10 s that Docker waits before it kills.
SHUTDOWN_S = 6.0
HOST_DIED = "the process that ran this camera died, and is being restarted"
HUNG = "decoding or tracking hung, and is being restarted"


class Keeper:
    """Runs a set of cameras in a host process, and in a new one whenever that dies.

    In between, `on_death` is told of the cameras that may have caused it, and can take any camera away.
    """

    def __init__(
        self,
        writer: Writer,
        hub: Hub,
        memories: Memories,
        gap_notes: GapNotes,
        on_death: Callable[["Keeper", list[str]], None],
        launched: Launched | None = None,
    ) -> None:
        self.statuses: dict[str, CameraStatus] = {}
        self._curiosities: dict[str, Curiosity] = {}
        self._cameras: dict[str, RunCamera] = {}
        self._writer = writer
        self._hub = hub
        self._memories = memories
        self._gap_notes = gap_notes
        self._on_death = on_death
        self._launched = launched
        self._link: Link | None = None
        self._closing = asyncio.Event()
        self._service_stopping = asyncio.Event()
        self._keeping = asyncio.create_task(self._keep())

    @property
    def ready(self) -> bool:
        return self._link is not None and self._link.ready

    def run(self, settings: RunCamera) -> None:
        old = self._cameras.get(settings.camera)
        if old is None or not settings.continues(old):
            self.statuses[settings.camera] = CameraStatus(settings.camera)
        self._cameras[settings.camera] = settings
        self._send(self._with_memory(settings))

    def stop(self, camera: str) -> None:
        del self._cameras[camera], self.statuses[camera]
        self._curiosities.pop(camera, None)
        self._send(StopCamera(camera))

    def hand_over(self, camera: str, other: "Keeper") -> None:
        """Only while no host runs, or the camera's events would come from two at once."""
        other.run(self._cameras.pop(camera))
        status = self.statuses.pop(camera)
        if status.error is not None:
            other.statuses[camera] = status

    def erase(self, identities: frozenset[str]) -> None:
        self._send(Erase(identities))

    async def snapshot(self, camera: str, shot: Shot) -> Snapshot | None:
        return await self._link.snapshot(camera, shot) if self._link else None

    def settings(self, camera: str) -> RunCamera:
        return self._cameras[camera]

    def curiosities(self) -> dict[str, Curiosity]:
        """Of the cameras that are online."""
        statuses = self.statuses
        return {
            camera: each for camera, each in self._curiosities.items() if statuses[camera].state is CameraState.ONLINE
        }

    async def still(self, camera: str, fit: "Fit") -> Still | None:
        return await self._link.still(camera, fit) if self._link else None

    def answer(self, answer: Answer) -> None:
        self._send(answer)

    async def retire(self) -> None:
        """Ends the host, however long the store takes over its last records. The cameras' settings stay here."""
        self._begin_closing()
        await asyncio.shield(self._keeping)

    async def close(self) -> None:
        self._begin_closing()
        self._service_stopping.set()
        await asyncio.wait([self._keeping], timeout=SHUTDOWN_S)
        if self._link is not None:
            logger.warning("a camera host did not stop within %g s and is killed", SHUTDOWN_S)
            self._link.kill()
        await self._keeping

    def _begin_closing(self) -> None:
        self._send(Shutdown())
        self._closing.set()

    def _with_memory(self, settings: RunCamera) -> RunCamera:
        return replace(settings, memory=self._memories.recall(settings.camera))

    def _send(self, command: Command) -> None:
        if self._link is not None and not self._closing.is_set():
            self._link.send(command)

    async def _keep(self) -> None:
        backoff = Backoff()
        while not self._closing.is_set():
            await self._run_one_host()
            await _pause(backoff.pause_s(time.monotonic()), unless=self._closing)

    async def _run_one_host(self) -> None:
        launched, self._launched = self._launched, None
        try:
            epoch, process = launched or await launch_host()
        except OSError as error:
            logger.error("cannot start a camera host: %s", error.strerror)
            return
        link = self._link = Link(process, self._writer)
        for command in [Shutdown()] if self._closing.is_set() else map(self._with_memory, self._cameras.values()):
            link.send(command)
        with self._hub.audience.telling(lambda cameras: link.send(Watch(cameras))):
            async for report in link.news():
                self._hear(report)
        self._link, self._curiosities = None, {}
        if link.process.returncode != 0:
            logger.error("camera host %d died with status %s", link.process.pid, link.process.returncode)
            await self._settle(epoch, link)
            started = self._cameras if link.ready else ()
            self._on_death(self, [camera for camera in started if link.hung in (None, camera)])
        else:
            with suppress(StoreError):  # it only lets go of the host's place in the store, as the next start would
                await self._writer.write(lambda transaction: transaction.interrupt(epoch))

    def _hear(self, report: News) -> None:
        match report:
            case Frame(camera=camera) if camera in self._cameras:
                self._hub.show(report)
            case CameraStatus(camera=camera) if camera in self._cameras:
                self._set_status(report)
            case Interest(camera=camera) if camera in self._cameras:
                self._curiosities[camera] = report.curiosity
            case SceneMemory():
                self._memories.keep(report)

    def _set_status(self, status: CameraStatus) -> None:
        old, self.statuses[status.camera] = self.statuses[status.camera], status
        if status.state is CameraState.ONLINE and old.state is not CameraState.ONLINE:
            logger.info("camera %s is online", status.camera)
        elif status.error is not None and status.error != old.error:
            logger.warning("camera %s is offline: %s", status.camera, status.error)
        elif status.overloaded and not old.overloaded:
            logger.warning("camera %s is overloaded: the machine cannot analyse all of its frames", status.camera)
        elif old.overloaded and not status.overloaded:
            logger.info("camera %s keeps up again", status.camera)

    async def _settle(self, epoch: int, link: Link) -> None:
        """Say what the dead host no longer can. Its successor waits for this, which keeps the log in order."""
        gaps = [gap(camera, link.behind_since) for camera in self._cameras] if link.behind_since else []
        if gaps:
            logger.error("the records that host %d held while the store took no writes are lost", link.process.pid)
            self._gap_notes.add(gaps)
        events = [*gaps, *self._take_offline(link.hung)]
        while True:
            with suppress(StoreError):
                await self._writer.write(lambda transaction: transaction.interrupt(epoch, events))
                return self._gap_notes.remove(gaps)
            if self._service_stopping.is_set():
                return None  # the next start ends these tracks, and declares the gaps
            await _pause(STORE_RETRY_S, unless=self._service_stopping)

    def _take_offline(self, hung: str | None) -> list[Event]:
        events = []
        for camera, status in list(self.statuses.items()):
            error = HUNG if camera == hung else HOST_DIED
            self._set_status(status.offline(error))
            if status.state is CameraState.ONLINE:
                events.append(
                    Event(EventType.CAMERA_OFFLINE, time.time(), camera, reason=EndReason.INTERRUPTED, error=error)
                )
        return events


async def _pause(seconds: float, unless: asyncio.Event) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(unless.wait(), seconds)
