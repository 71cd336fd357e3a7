"""The set of cameras. A change is stored first, and takes effect only then."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import replace

from hebbtrack.cameras.configured import require_detector
from hebbtrack.cameras.entry import CameraEntry, ConflictError, require_network
from hebbtrack.config import Settings
from hebbtrack.schemas.cameras import MAX_CAMERAS, CameraOptions, NewCamera
from hebbtrack.store import cameras as saved_cameras
from hebbtrack.store.cameras import SavedCamera
from hebbtrack.store.writer import Writer
from hebbtrack.supervision.memories import Memories
from hebbtrack.supervision.supervisor import Supervisor
from hebbtrack_workers.errors import HebbtrackError
from hebbtrack_workers.hosting.messages import RunCamera, view_of
from hebbtrack_workers.setup import Setup

logger = logging.getLogger(__name__)


class UnknownCameraError(HebbtrackError):
    pass


class Registry:
    def __init__(self, writer: Writer, supervisor: Supervisor, memories: Memories, settings: Settings) -> None:
        self._writer = writer
        self._supervisor = supervisor
        self._memories = memories
        self._settings = settings
        self._entries: dict[str, CameraEntry] = {}
        self._setups: dict[str, Setup] = {}
        self._changing = asyncio.Lock()

    def start(self, configured: Iterable[CameraEntry], saved: Iterable[SavedCamera]) -> None:
        entries = {entry.id: entry for entry in configured}
        for camera in saved:
            if camera.id in entries:
                entries[camera.id] = entries[camera.id].restored(camera)
            elif camera.added:
                entries[camera.id] = CameraEntry.of(camera.id, camera.options)
        self._entries = entries
        self._drop_stale_memories()
        for entry in entries.values():
            self._apply(entry)

    def all(self) -> list[CameraEntry]:
        """In the order of their ids."""
        return sorted(self._entries.values(), key=lambda entry: entry.id)

    def get(self, camera_id: str) -> CameraEntry:
        if camera_id not in self._entries:
            raise UnknownCameraError("there is no camera with this id")
        return self._entries[camera_id]

    def setup(self, entry: CameraEntry) -> Setup:
        return self._setups[entry.id]

    async def add(self, camera: NewCamera) -> CameraEntry:
        require_network(camera.url)
        require_detector(camera, self._settings)
        async with self._changing:
            if camera.id in self._entries:
                raise ConflictError(f"there is already a camera with the id {camera.id}")
            if len(self._entries) >= MAX_CAMERAS:
                raise ConflictError(f"a service has at most {MAX_CAMERAS} cameras")
            return await self._save(CameraEntry.of(camera.id, camera))

    async def change(self, camera_id: str, change: CameraOptions) -> CameraEntry:
        require_detector(change, self._settings)
        async with self._changing:
            return await self._save(self.get(camera_id).changed(change))

    async def remove(self, camera_id: str) -> None:
        async with self._changing:
            if self.get(camera_id).fixed:
                raise ConflictError("this camera comes from the config file or the command line; remove it there")
            await self._writer.write(lambda transaction: saved_cameras.delete(transaction.connection, camera_id))
            del self._entries[camera_id], self._setups[camera_id]
            self._drop_stale_memories()
            self._supervisor.stop(camera_id)

    async def _save(self, entry: CameraEntry) -> CameraEntry:
        saved = entry.to_save()
        await self._writer.write(lambda transaction: saved_cameras.save(transaction.connection, saved))
        self._entries[entry.id] = entry
        self._drop_stale_memories()
        self._apply(entry)
        return entry

    def _drop_stale_memories(self) -> None:
        self._memories.keep_only({entry.id: view_of(entry.address) for entry in self._entries.values()})

    def _apply(self, entry: CameraEntry) -> None:
        setup = entry.options.to_setup(self._settings.classifier)
        if setup.labels and self._settings.detector is None:  # they were saved while it had one
            logger.warning("camera %s: labels has no effect, as the service has no detector", entry.id)
            setup = replace(setup, labels=None)
        self._setups[entry.id] = setup
        if entry.options.enabled:
            self._supervisor.run(
                RunCamera(entry.id, entry.address, setup, entry.options.max_fps, self._settings.thumbnails)
            )
        else:
            self._supervisor.stop(entry.id)
