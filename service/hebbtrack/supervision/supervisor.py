"""Placing cameras on hosts, and keeping those that kill their host away from the rest."""

import asyncio
import logging
import os
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from hebbtrack.hub import Hub
from hebbtrack.store.writer import Writer
from hebbtrack.supervision.gaps import GapNotes
from hebbtrack.supervision.head_start import Launched
from hebbtrack.supervision.keeper import SHUTDOWN_S, Keeper
from hebbtrack.supervision.memories import Memories
from hebbtrack_workers.detections import Curiosity
from hebbtrack_workers.hosting.messages import Answer, CameraState, CameraStatus, RunCamera, Shot, Snapshot, Still

if TYPE_CHECKING:
    from hebbtrack_workers.detection.fit import Fit

logger = logging.getLogger(__name__)

# A host takes some 200 MB, so many suspects are parted into groups, and a group whose host dies is parted again.
MAX_GROUPS = 4
# How long suspects must run before they share a host again. It grows each time that one is suspected anew after
# that, so a camera that crashes rarely ends up apart too.
FIRST_PROBATION_S = 600.0
PROBATION_GROWTH = 6.0
LONGEST_PROBATION_S = 30 * 86_400.0


@dataclass(frozen=True, slots=True)
class _Suspicion:
    """Why the cameras of a host are apart."""

    case: object | None
    """The same for all the suspects of one death. None once the culprit is known."""
    ending: asyncio.TimerHandle


class Supervisor:
    """Gives each camera a host of its own until there is one on every core; after that they share evenly.

    Hosts for suspects come on top of those, and take no other camera.
    """

    def __init__(
        self,
        writer: Writer,
        hub: Hub,
        memories: Memories,
        gap_notes: GapNotes,
        first_host: Launched | None = None,
        *,
        has_detector: bool = False,
    ) -> None:
        self.host_restarts = 0
        self._has_detector = has_detector
        self._make_keeper = partial(Keeper, writer, hub, memories, gap_notes, self._after_death)
        self._max_hosts = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        # One runs even with no camera, so that the kernels are compiled when the first is added.
        self._shared = [self._make_keeper(first_host)]
        self._apart: dict[Keeper, _Suspicion] = {}
        self._retiring: dict[Keeper, asyncio.Task[None]] = {}
        self._probation_s: dict[str, float] = {}
        self._just_left: dict[str, Keeper] = {}
        self._closed = False

    @property
    def ready(self) -> bool:
        """Only a host that was ready has suspects, and one bad camera does not make the service unfit."""
        return not self._closed and (any(keeper.ready for keeper in self._keepers) or bool(self._apart))

    def run(self, settings: RunCamera) -> None:
        # On the host that it has just left, a camera waits for its old self, which keeps its events in order.
        left = self._just_left.get(settings.camera)
        keeper = self._keeper_of(settings.camera) or (left if left in self._keepers else None)
        (keeper or self._least_busy()).run(replace(settings, has_detector=self._has_detector))

    def stop(self, camera: str) -> None:
        self._probation_s.pop(camera, None)
        if keeper := self._keeper_of(camera):
            keeper.stop(camera)
            self._just_left[camera] = keeper
            asyncio.get_running_loop().call_later(SHUTDOWN_S, self._just_left.pop, camera, None)
            if keeper in self._apart and not keeper.statuses:
                self._release(keeper)

    def erase(self, identities: frozenset[str]) -> None:
        """Every camera forgets these people's looks, and drops their tracks with no event."""
        for keeper in self._keepers:
            keeper.erase(identities)

    def status(self, camera: str) -> CameraStatus:
        keeper = self._keeper_of(camera)
        return keeper.statuses[camera] if keeper else CameraStatus(camera, CameraState.OFFLINE)

    async def snapshot(self, camera: str, shot: Shot) -> Snapshot | None:
        keeper = self._keeper_of(camera)
        return await keeper.snapshot(camera, shot) if keeper else None

    def settings(self, camera: str) -> RunCamera | None:
        keeper = self._keeper_of(camera)
        return keeper.settings(camera) if keeper else None

    def curiosities(self) -> dict[str, Curiosity]:
        return {camera: each for keeper in self._keepers for camera, each in keeper.curiosities().items()}

    async def still(self, camera: str, fit: "Fit") -> Still | None:
        keeper = self._keeper_of(camera)
        return await keeper.still(camera, fit) if keeper else None

    def answer(self, answer: Answer) -> None:
        if keeper := self._keeper_of(answer.camera):
            keeper.answer(answer)

    async def close(self) -> None:
        """Returns when every track is ended, every record stored and every host gone."""
        self._closed = True
        for suspicion in self._apart.values():
            suspicion.ending.cancel()
        await asyncio.gather(*(keeper.close() for keeper in self._keepers), *self._retiring.values())

    @property
    def _keepers(self) -> list[Keeper]:
        return [*self._shared, *self._apart, *self._retiring]

    def _keeper_of(self, camera: str) -> Keeper | None:
        return next((keeper for keeper in self._keepers if camera in keeper.statuses), None)

    def _least_busy(self) -> Keeper:
        has_room = len(self._shared) < self._max_hosts and not self._closed
        if not self._shared or (has_room and all(keeper.statuses for keeper in self._shared)):
            self._shared.append(self._make_keeper())
        return min(self._shared, key=lambda keeper: len(keeper.statuses))

    def _after_death(self, keeper: Keeper, suspects: list[str]) -> None:
        """The first group of suspects stays with `keeper`, whose pause before a restart grows with each death."""
        self.host_restarts += 1
        if self._closed or not suspects or keeper in self._retiring:
            return
        case = self._take_out(keeper, suspects)
        groups = [suspects[first::MAX_GROUPS] for first in range(min(len(suspects), MAX_GROUPS))]
        self._set_apart(keeper, groups[0], case if len(suspects) > 1 else None)
        for group in groups[1:]:
            self._set_apart(other := self._make_keeper(), group, case)
            for camera in group:
                keeper.hand_over(camera, other)
        if len(suspects) == 1 and case is not None:
            logger.warning("camera %s runs apart from the others, as the likely cause of its host's death", suspects[0])
            for cleared in [other for other, suspicion in self._apart.items() if suspicion.case is case]:
                for camera in cleared.statuses:
                    self._probation_s.pop(camera, None)
                self._release(cleared)
        for camera in [camera for camera in keeper.statuses if camera not in suspects]:
            keeper.hand_over(camera, self._least_busy())

    def _take_out(self, keeper: Keeper, suspects: list[str]) -> object | None:
        """Returns the case that this death belongs to."""
        if suspicion := self._apart.pop(keeper, None):
            suspicion.ending.cancel()
            return suspicion.case
        self._shared.remove(keeper)
        for camera in suspects:
            last_s = self._probation_s.get(camera, 0.0)
            self._probation_s[camera] = min(PROBATION_GROWTH * last_s, LONGEST_PROBATION_S) or FIRST_PROBATION_S
        return object()

    def _set_apart(self, keeper: Keeper, suspects: list[str], case: object | None) -> None:
        probation_s = max(self._probation_s.get(camera, FIRST_PROBATION_S) for camera in suspects)
        ending = asyncio.get_running_loop().call_later(probation_s, self._release, keeper)
        self._apart[keeper] = _Suspicion(case, ending)

    def _release(self, keeper: Keeper) -> None:
        self._apart.pop(keeper).ending.cancel()
        if len(self._shared) < self._max_hosts:
            self._shared.append(keeper)
        else:
            self._retiring[keeper] = asyncio.create_task(self._pack(keeper))

    async def _pack(self, keeper: Keeper) -> None:
        """Moving a camera ends its tracks, as any restart does."""
        await keeper.retire()
        if not self._closed:
            for camera in list(keeper.statuses):
                keeper.hand_over(camera, self._least_busy())
        del self._retiring[keeper]
