"""Telling Home Assistant which sensors a camera has."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import NamedTuple

from hebbtrack.outlets.mqtt.topics import OFFLINE, ONLINE, Topics
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.hosting.messages import CameraState
from hebbtrack_workers.results import Direction

DISABLED = "disabled"


class Sensor(NamedTuple):
    name: str
    topic: str
    options: Mapping[str, object]
    part: str = ""
    """Tells apart the sensors that read one topic."""


class Discovery:
    """Users' words appear only in names, which Home Assistant takes as text: never in an id or a template."""

    def __init__(self, prefix: str, topics: Topics) -> None:
        self.birth_topic = f"{prefix}/status"
        self._prefix = prefix
        self._topics = topics
        self._origin = {"name": "hebbtrack", "sw_version": version("hebbtrack")}

    def configs(self, camera: str, name: str | None, layout: Layout) -> dict[str, str]:
        """By their topics."""
        device = {"identifiers": [_id(self._topics.state(camera))], "name": name or camera, "manufacturer": "hebbtrack"}
        configs = {}
        for sensor in self._sensors(camera, layout):
            unique_id = _id(f"{sensor.topic}#{sensor.part}")
            config = {
                "name": sensor.name,
                "unique_id": unique_id,
                "state_topic": sensor.topic,
                "availability": [{"topic": self._topics.status}],
                "device": device,
                "origin": self._origin,
                **sensor.options,
            }
            configs[f"{self._prefix}/sensor/{unique_id}/config"] = json.dumps(config)
        return configs

    def _sensors(self, camera: str, layout: Layout) -> Iterator[Sensor]:
        topics = self._topics
        states = {"device_class": "enum", "options": [*CameraState, DISABLED], "icon": "mdi:cctv"}
        yield Sensor("State", topics.state(camera), states)
        watching = {
            "topic": topics.state(camera),
            "value_template": f"{{{{ '{ONLINE}' if value == '{CameraState.ONLINE}' else '{OFFLINE}' }}}}",
        }
        present = {
            "state_class": "measurement",
            "icon": "mdi:account-multiple",
            "availability": [{"topic": topics.status}, watching],  # a blind camera does not know that nobody is there
            "availability_mode": "all",
        }
        yield Sensor("Targets in view", topics.targets(camera), present)
        for zone in layout.zones:
            yield Sensor(f"{zone.name} occupancy", topics.zone(camera, zone.name), present)
        for line in layout.lines:
            for direction, word in ((Direction.IN, line.in_name), (Direction.OUT, line.out_name)):
                count = {
                    # Not `total_increasing`, which takes a fall for a new meter, and so would count the day twice.
                    "state_class": "total",
                    "value_template": f"{{{{ value_json['{direction}'] }}}}",
                    "last_reset_value_template": "{{ value_json['since'] }}",
                    "icon": "mdi:counter",
                }
                yield Sensor(f"{line.name} {word or direction} today", topics.line(camera, line.name), count, direction)


def _id(text: str) -> str:
    return f"hebbtrack_{hashlib.sha256(text.encode()).hexdigest()[:20]}"
