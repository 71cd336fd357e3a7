"""Keeping one detector alive, and taking it round the cameras."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from hebbtrack.config.detector import DetectorSettings
from hebbtrack.supervision.detector_link import DetectorError, DetectorLink, detector_process
from hebbtrack.supervision.supervisor import Supervisor
from hebbtrack_workers.detection.messages import Load, Loaded
from hebbtrack_workers.detection.schedule import Schedule
from hebbtrack_workers.detection.text import one_line
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.hosting.messages import Answer
from hebbtrack_workers.hosting.pacing import Backoff

logger = logging.getLogger(__name__)

# How soon it notices a camera that has come online, or its own death between looks.
POLL_S = 0.25
# After a camera had no new picture to give, so that with no `every_s` it is not asked in a tight loop.
NO_PICTURE_S = 0.02
# A model is loaded again with only the time that the cameras leave over.
RELOADING_S = 600.0
# One view's shape may not suit the model. So many failures in a row are likelier a device that needs a fresh start.
MAX_FAILURES = 3
# By then the tracks have gone without the detector for so long that their cameras take it for dead.
SLOW_S = 5.0
# A fault that lasts is logged this often.
REMINDER_S = 600.0


@dataclass(slots=True)
class DetectorHealth:
    is_up: bool = False
    restarts: int = 0
    failures: int = 0
    cpu_s: float = 0.0
    answers: int = 0
    lateness_s: float = 0.0
    """Over all `answers`, from the picture's arrival until the answer left for its camera."""
    slow_answers: int = 0
    looks: Counter[str] = field(default_factory=Counter)
    """By camera. Those that are gone are dropped whenever another comes."""


class Detector:
    def __init__(self, settings: DetectorSettings, supervisor: Supervisor) -> None:
        self.health = DetectorHealth()
        self.loaded: asyncio.Future[Loaded] = asyncio.get_running_loop().create_future()
        self._settings = settings
        self._supervisor = supervisor
        self._schedule = Schedule(settings.every_s, settings.cpu_share)
        self._warned_s: dict[str, float] = {}

    async def keep(self) -> None:
        """Until it is cancelled. If the model's very first loading fails, it raises `SettingError`."""
        backoff = Backoff()
        while True:
            try:
                async with detector_process() as link:
                    await self._work(link, await self._load(link))
            except DetectorError as fault:
                if not self.loaded.done():
                    raise SettingError(str(fault)) from None
                logger.error("%s; it is being restarted, and tracking goes on without it", fault)
            self.health.restarts += 1
            await asyncio.sleep(backoff.pause_s(time.monotonic()))

    async def _load(self, link: DetectorLink) -> Loaded:
        if self.loaded.done():  # from the same file, so that no restart needs the network or changes the model
            loaded = await link.load(Load(self.loaded.result().path, self._settings.options, False), RELOADING_S)
        else:
            loaded = await link.load(Load(self._settings.model, self._settings.options, True), None)
            self.loaded.set_result(loaded)
        labels = one_line(", ".join(sorted(loaded.labels)))
        logger.info("the detector is ready: %s, layout %s, labels %s", one_line(loaded.path), loaded.layout, labels)
        return loaded

    async def _work(self, link: DetectorLink, loaded: Loaded) -> None:
        self.health.is_up, failures = True, 0
        try:
            while failures < MAX_FAILURES:
                link.check()
                if camera := self._schedule.choose(self._supervisor.curiosities(), time.monotonic()):
                    failures = 0 if await self._look(link, loaded, camera) else failures + 1
                else:
                    await asyncio.sleep(min(self._schedule.due_s() - time.monotonic(), POLL_S))
        finally:
            self.health.is_up = False
        raise DetectorError(f"the detector failed on {failures} pictures in a row")

    async def _look(self, link: DetectorLink, loaded: Loaded, camera: str) -> bool:
        """Returns False if the model failed."""
        still = await self._supervisor.still(camera, loaded.fit)
        if still is None:
            await asyncio.sleep(NO_PICTURE_S)
            return True
        looked = await link.look(still.picture, self._settings.timeout_s)
        self._schedule.spend(looked.cpu_s)
        self.health.cpu_s += looked.cpu_s
        if looked.detections is None:
            self.health.failures += 1
            self._warn("failure", f"{looked.error} (camera {camera})")
            return False
        self._supervisor.answer(Answer(camera, still.timeline, looked.detections))
        self._check_labels(camera, loaded.labels)
        self._count(camera, time.time() - still.picture.time)
        return True

    def _check_labels(self, camera: str, offered: frozenset[str]) -> None:
        """A label that the model never gives is a slip, which hides everyone who was meant."""
        settings = self._supervisor.settings(camera)
        if settings and (unknown := sorted((settings.setup.labels or offered) - offered)):
            self._warn("labels", f"camera {camera} is to report {unknown[0]!r}, a label that the detector never gives")

    def _count(self, camera: str, lateness_s: float) -> None:
        health = self.health
        health.answers += 1
        health.lateness_s += max(lateness_s, 0)
        if camera not in health.looks:
            health.looks = Counter({each: n for each, n in health.looks.items() if self._supervisor.settings(each)})
        health.looks[camera] += 1
        if lateness_s > SLOW_S:
            health.slow_answers += 1
            advice = "choose a smaller model or `size_px`, or a machine with time to spare"
            self._warn("slow", f"the detector is slow: an answer took {lateness_s:.1f} s; {advice}")

    def _warn(self, topic: str, text: str) -> None:
        if (now_s := time.monotonic()) >= self._warned_s.get(topic, -REMINDER_S) + REMINDER_S:
            self._warned_s[topic] = now_s
            logger.warning("%s", text)


@asynccontextmanager
async def detecting(settings: DetectorSettings, supervisor: Supervisor) -> AsyncIterator[Detector]:
    """It is entered once the model is loaded. On leaving, the process is gone."""
    logger.info("loading the detector")
    detector = Detector(settings, supervisor)
    keeping = asyncio.create_task(detector.keep())
    try:
        either: list[asyncio.Future[Any]] = [keeping, detector.loaded]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if keeping.done():
            keeping.result()
        yield detector
    finally:
        keeping.cancel()
        with suppress(asyncio.CancelledError):
            await keeping
