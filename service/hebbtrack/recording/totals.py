"""What happened on one recording's lines and in its zones."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from hebbtrack.schemas.times import to_ms
from hebbtrack.store.counting import occupancy
from hebbtrack_models.arrays import Doubles
from hebbtrack_workers.counting.layout import Layout, Line, Zone
from hebbtrack_workers.results import Direction, Event, EventType


class Totals:
    """The events that stand, once those that were retracted are taken away."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.labels: dict[str, str | None] = {}
        """The latest of each track that was not merged away."""
        self._standing: dict[str, Event] = {}

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.key and event.type is EventType.EVENT_RETRACTED:
                del self._standing[event.key]
            elif event.key:
                self._standing[event.key] = event
            elif event.track and event.type is EventType.TRACK_MERGED:
                del self.labels[event.track]
            elif event.track:
                self.labels[event.track] = event.label

    def by_label(self) -> dict[str | None, "Totals"]:
        """The commonest first. An event counts under its track's last label. Empty if no track has one."""
        parts = {label: Totals(self.layout) for label, _ in Counter(self.labels.values()).most_common()}
        for track, label in self.labels.items():
            parts[label].labels[track] = label
        for event in self._standing.values():
            if event.track in self.labels:
                parts[self.labels[event.track]].add([event])
        return parts if any(parts) else {}

    def crossings(self, line: Line, direction: Direction) -> list[Event]:
        return [event for event in self._standing.values() if event.line == line.name and event.direction is direction]

    def of_zone(self, zone: Zone, kind: EventType) -> list[Event]:
        return [event for event in self._standing.values() if event.zone == zone.name and event.type is kind]

    def peak_occupancy(self, zone: Zone) -> int:
        entries, exits = (self.of_zone(zone, kind) for kind in (EventType.ZONE_ENTERED, EventType.ZONE_EXITED))
        times_ms = np.array([to_ms(event.time) for event in entries + exits], np.int64)
        steps = np.array([1] * len(entries) + [-1] * len(exits), np.int8)
        span_ms = np.array([times_ms.min(initial=0), times_ms.max(initial=0) + 1])
        return int(occupancy.peaks(times_ms, steps, 0, span_ms)[0])


def times_of(events: Iterable[Event]) -> Doubles:
    """In rising order."""
    return np.sort([event.time for event in events])


def word_for(line: Line, direction: Direction) -> str:
    return (line.in_name if direction is Direction.IN else line.out_name) or direction.value
