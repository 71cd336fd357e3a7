"""What the retained topics should say now. They hold numbers and states, and nothing of any one person."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Self

from hebbtrack.cameras.entry import CameraEntry
from hebbtrack.config.outlets import MqttSettings
from hebbtrack.hub import FRAME, Subscription
from hebbtrack.outlets.mqtt.discovery import DISABLED, Discovery
from hebbtrack.outlets.mqtt.today import Today
from hebbtrack.outlets.mqtt.topics import Topics
from hebbtrack.schemas.cameras import MAX_CAMERAS
from hebbtrack.service import Service
from hebbtrack.store.log import Selection
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.hosting.messages import CameraState


class Board:
    """It reads the present, and adds up no events, so no backlog, retraction or restart can leave it wrong."""

    def __init__(
        self, service: Service, settings: MqttSettings, discovery: Discovery | None, frames: Subscription
    ) -> None:
        self._service = service
        self._topics = Topics(settings.topic)
        self._configs = lru_cache(MAX_CAMERAS)(discovery.configs) if discovery else None
        self._frames = frames
        self._today = Today(service, settings.time_zone)
        self._zones_of_targets: dict[str, list[list[str]]] = {}

    @classmethod
    @contextmanager
    def of(cls, service: Service, settings: MqttSettings, discovery: Discovery | None) -> Iterator[Self]:
        with service.hub.subscribe(Selection(types=[FRAME]), None) as frames:
            yield cls(service, settings, discovery, frames)

    async def read(self) -> dict[str, str]:
        """The payload of each topic. A sensor's description comes after the topic that it reads."""
        registry = self._service.cameras
        layouts = [(camera, registry.setup(camera).layout) for camera in registry.all()]
        counts = await self._today.counts({camera.id: layout.lines for camera, layout in layouts})
        for frame in map(json.loads, self._service.hub.take_frames(self._frames)):
            self._zones_of_targets[frame["camera"]] = [track["zones"] for track in frame["tracks"]]
        payloads: dict[str, str] = {}
        for camera, layout in layouts:
            payloads |= self._presence(camera, layout)
            payloads |= {self._topics.line(camera.id, name): text for name, text in counts[camera.id].items()}
            if self._configs:
                payloads |= self._configs(camera.id, camera.options.name, layout)
        for removed in self._zones_of_targets.keys() - counts.keys():
            del self._zones_of_targets[removed]
        return payloads

    def _presence(self, camera: CameraEntry, layout: Layout) -> dict[str, str]:
        state = self._state(camera)
        if state != CameraState.ONLINE:
            self._zones_of_targets.pop(camera.id, None)
        targets = self._zones_of_targets.get(camera.id, [])
        occupancy = Counter(zone for zones in targets for zone in zones)
        return {
            self._topics.targets(camera.id): str(len(targets)),
            **{self._topics.zone(camera.id, zone.name): str(occupancy[zone.name]) for zone in layout.zones},
            self._topics.state(camera.id): state,
        }

    def _state(self, camera: CameraEntry) -> str:
        if not camera.options.enabled:
            return DISABLED
        return CameraState.OFFLINE if self._service.hub.closed else self._service.supervisor.status(camera.id).state
