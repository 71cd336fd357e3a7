"""Placing cameras on hosts."""

import asyncio
import os
from functools import partial

from hebbtrack.hub import Hub
from hebbtrack.store.writer import Writer
from hebbtrack.supervision.keeper import Keeper
from hebbtrack.supervision.memories import Memories
from hebbtrack_workers.hosting.messages import CameraState, CameraStatus, RunCamera, Snapshot


class Supervisor:
    """Gives each camera a host of its own until there is one on every core; after that they share evenly."""

    def __init__(self, writer: Writer, hub: Hub, memories: Memories) -> None:
        self._new_keeper = partial(Keeper, writer, hub, memories)
        self._max_hosts = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        # One runs even with no camera, so that the kernels are compiled when the first is added.
        self._keepers = [self._new_keeper()]
        self._placed: dict[str, Keeper] = {}
        self._closed = False

    @property
    def ready(self) -> bool:
        return not self._closed and any(keeper.ready for keeper in self._keepers)

    @property
    def host_restarts(self) -> int:
        return sum(keeper.deaths for keeper in self._keepers)

    def erase(self, identities: frozenset[str]) -> None:
        """Every camera forgets these people's looks, and drops their tracks with no event."""
        for keeper in self._keepers:
            keeper.erase(identities)

    def run(self, settings: RunCamera) -> None:
        if settings.camera not in self._placed:
            self._placed[settings.camera] = self._least_busy()
        self._placed[settings.camera].run(settings)

    def stop(self, camera: str) -> None:
        if keeper := self._placed.pop(camera, None):
            keeper.stop(camera)

    def status(self, camera: str) -> CameraStatus:
        keeper = self._placed.get(camera)
        return keeper.statuses[camera] if keeper else CameraStatus(camera, CameraState.OFFLINE)

    async def snapshot(self, camera: str, max_width_px: int | None) -> Snapshot | None:
        keeper = self._placed.get(camera)
        return await keeper.snapshot(camera, max_width_px) if keeper else None

    async def close(self) -> None:
        """Returns when every track is ended, every record stored and every host gone."""
        self._closed = True
        await asyncio.gather(*(keeper.close() for keeper in self._keepers))

    def _least_busy(self) -> Keeper:
        keeper = min(self._keepers, key=lambda keeper: len(keeper.statuses))
        if keeper.statuses and len(self._keepers) < self._max_hosts and not self._closed:
            keeper = self._new_keeper()
            self._keepers.append(keeper)
        return keeper
