"""Keeping one host alive."""

import asyncio
import logging
import secrets
import time
from contextlib import suppress
from dataclasses import replace

from hebbtrack.hub import Hub
from hebbtrack.store.database import StoreError
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer
from hebbtrack.supervision.link import Link
from hebbtrack.supervision.memories import Memories
from hebbtrack_workers.hosting.launch import launch
from hebbtrack_workers.hosting.messages import (
    CameraState,
    CameraStatus,
    Command,
    Erase,
    News,
    Ready,
    RunCamera,
    SceneMemory,
    Shutdown,
    Snapshot,
    StopCamera,
)
from hebbtrack_workers.hosting.pacing import Backoff
from hebbtrack_workers.results import EndReason, Event, EventType, Frame

logger = logging.getLogger(__name__)

STORE_RETRY_S = 1.0
# With the time given to clients, still inside the 10 s that Docker waits before it kills.
SHUTDOWN_S = 6.0
HOST_DIED = "the process that ran this camera died, and is being restarted"


class Keeper:
    """Runs a set of cameras in a host process, and in a new one whenever that dies."""

    def __init__(self, writer: Writer, hub: Hub, memories: Memories) -> None:
        self.ready = False
        self.deaths = 0
        self.statuses: dict[str, CameraStatus] = {}
        self._cameras: dict[str, RunCamera] = {}
        self._writer = writer
        self._hub = hub
        self._memories = memories
        self._link: Link | None = None
        self._closing = asyncio.Event()
        self._keeping = asyncio.create_task(self._keep())

    def run(self, settings: RunCamera) -> None:
        old = self._cameras.get(settings.camera)
        if old is None or not settings.continues(old):
            self.statuses[settings.camera] = CameraStatus(settings.camera)
        self._cameras[settings.camera] = settings
        self._send(self._with_memory(settings))

    def stop(self, camera: str) -> None:
        del self._cameras[camera], self.statuses[camera]
        self._send(StopCamera(camera))

    def erase(self, identities: frozenset[str]) -> None:
        self._send(Erase(identities))

    async def snapshot(self, camera: str, max_width_px: int | None) -> Snapshot | None:
        return await self._link.snapshot(camera, max_width_px) if self._link else None

    async def close(self) -> None:
        self._send(Shutdown())
        self._closing.set()
        await asyncio.wait([self._keeping], timeout=SHUTDOWN_S)
        if self._link is not None:
            logger.warning("a camera host did not stop within %g s and is killed", SHUTDOWN_S)
            self._link.kill()
        await self._keeping

    def _with_memory(self, settings: RunCamera) -> RunCamera:
        return replace(settings, memory=self._memories.recall(settings.camera))

    def _send(self, command: Command) -> None:
        if self._link is not None and not self._closing.is_set():
            self._link.send(command)

    async def _keep(self) -> None:
        backoff = Backoff()
        while not self._closing.is_set():
            await self._run_one_host()
            await self._pause(backoff.pause_s(time.monotonic()))

    async def _run_one_host(self) -> None:
        epoch = secrets.randbits(63)
        try:
            link = self._link = Link(await launch(epoch), self._writer)
        except OSError as error:
            logger.error("cannot start a camera host: %s", error.strerror)
            return
        for command in [Shutdown()] if self._closing.is_set() else map(self._with_memory, self._cameras.values()):
            link.send(command)
        async for report in link.news():
            self._hear(report)
        self._link, self.ready = None, False
        if link.process.returncode != 0:
            logger.error("camera host %d died with status %s", link.process.pid, link.process.returncode)
            self.deaths += 1
            await self._settle(epoch)

    def _hear(self, report: News) -> None:
        match report:
            case Ready():
                self.ready = True
            case Frame(camera=camera) if camera in self._cameras:
                self._hub.show(report)
            case CameraStatus(camera=camera) if camera in self._cameras:
                self._set_status(report)
            case SceneMemory():
                self._memories.keep(report)

    def _set_status(self, status: CameraStatus) -> None:
        old, self.statuses[status.camera] = self.statuses[status.camera], status
        if status.state is CameraState.ONLINE and old.state is not CameraState.ONLINE:
            logger.info("camera %s is online", status.camera)
        elif status.error is not None and status.error != old.error:
            logger.warning("camera %s is offline: %s", status.camera, status.error)

    async def _settle(self, epoch: int) -> None:
        """Say what the dead host no longer can. Its successor waits for this, which keeps the log in order."""
        were_online = [camera for camera, status in self.statuses.items() if status.state is CameraState.ONLINE]
        for status in list(self.statuses.values()):
            self._set_status(replace(status, state=CameraState.OFFLINE, error=HOST_DIED, fps=0.0))

        def settle(transaction: Transaction) -> None:
            transaction.interrupt(epoch)
            for camera in were_online:
                transaction.append(
                    Event(EventType.CAMERA_OFFLINE, time.time(), camera, reason=EndReason.INTERRUPTED, error=HOST_DIED)
                )

        while True:
            with suppress(StoreError):
                return await self._writer.write(settle)
            if self._closing.is_set():
                return None  # the next start ends these tracks
            await self._pause(STORE_RETRY_S)

    async def _pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._closing.wait(), seconds)
