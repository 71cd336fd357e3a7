"""What subscribers have been told of one track on the lines and zones, and how that is put right."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from hebbtrack_models import crossings
from hebbtrack_models.arrays import Doubles, Record
from hebbtrack_workers.counting.layout import Line, Zone
from hebbtrack_workers.results import Box, Direction, Event, EventType

# Smoothing moves an event by hundredths of a second, and a filled gap by tenths. Beyond this it is another event.
SAME_TIME_S = 1.0
# A path trails the live boxes a little, and its newest points are still moved by those that follow.
GRACE_S = 1.5
# For each shape: what can be taken back if a track of days turns out to be a part of another.
MAX_TOLD = 256

_ZONE_TYPES = {
    crossings.ENTERED: EventType.ZONE_ENTERED,
    crossings.LOITERING: EventType.ZONE_LOITERING,
    crossings.EXITED: EventType.ZONE_EXITED,
}
_WITHIN = (crossings.ENTERED, crossings.LOITERING)


class Found(NamedTuple):
    """One of the rule's `EVENT`s."""

    path: int
    shape: int
    number: int
    kind: int
    time: float
    box: Doubles
    dwell_s: float
    speed: float


class Told(NamedTuple):
    kind: int
    event: Event
    at: float


@dataclass(slots=True)
class Story:
    """The events that stand for one shape. The first `forgotten` are not kept."""

    told: list[Told] = field(default_factory=list)
    forgotten: int = 0


class Tally:
    """Each method that takes `news` adds to it what subscribers must hear."""

    def __init__(self, camera: str, track: str, identity: str, label: str | None) -> None:
        self.identity, self.label = identity, label
        self.zones: tuple[str, ...] = ()
        """Those that it has been said to be in."""
        self._camera, self._track = camera, track
        self._stories: dict[int, Story] = {}
        self._keys = 0

    def tell(self, found: Found, shape: Line | Zone, now: float, news: list[Event]) -> None:
        """`found` is an event of the rule. If another was told in its place, that and all after it are taken back."""
        story = self._stories.setdefault(found.shape, Story())
        kind, place = found.kind, found.number - story.forgotten
        if place < 0:
            return
        if place < len(story.told):
            told = story.told[place]
            if told.kind == kind and abs(told.event.time - found.time) <= SAME_TIME_S:
                return
            self._retract(story, place, news)
        story.told.append(Told(kind, self._event(found, shape), now))
        news.append(story.told[-1].event)
        if len(story.told) > MAX_TOLD and kind not in _WITHIN:
            _forget_half(story)
        self._find_zones()

    def review(self, memory: Record, before: float, news: list[Event]) -> None:
        """Take back what was told `before` that time, and is neither in the path of `memory` nor about to be."""
        counts = memory["count"].tolist() if self._stories else []
        for shape, story in self._stories.items():
            place = max(counts[shape] - story.forgotten, 0)
            if place < len(story.told) and story.told[place].at < before and not crossings.is_undecided(memory[shape]):
                self._retract(story, place, news)

    def cut(self, shape: int, count: int, news: list[Event]) -> None:
        """Take back all but the first `count` events on `shape`."""
        if story := self._stories.get(shape):
            self._retract(story, max(count - story.forgotten, 0), news)

    def retract_all(self, news: list[Event]) -> None:
        for story in self._stories.values():
            self._retract(story, 0, news)

    def renumber(self, places: dict[int, int]) -> None:
        """From each shape's old place in the layout to its new one. The others' events stand for good."""
        self._stories = {places[shape]: story for shape, story in self._stories.items() if shape in places}
        self._find_zones()

    def _retract(self, story: Story, place: int, news: list[Event]) -> None:
        """The newest first, so that a count of those in a zone is true after each one."""
        while len(story.told) > place:
            event = story.told.pop().event
            retraction = replace(event, type=EventType.EVENT_RETRACTED, undoes=event.type)
            news.append(replace(retraction, identity=self.identity, label=self.label))
        self._find_zones()

    def _find_zones(self) -> None:
        latest = (story.told[-1] for _, story in sorted(self._stories.items()) if story.told)
        self.zones = tuple(told.event.zone for told in latest if told.event.zone and told.kind in _WITHIN)

    def _event(self, found: Found, shape: Line | Zone) -> Event:
        kind, details = found.kind, dict[str, Any]()
        if isinstance(shape, Line):
            way, word = (Direction.IN, shape.in_name) if kind == crossings.IN else (Direction.OUT, shape.out_name)
            details.update(type=EventType.LINE_CROSSED, line=shape.name, direction=way, direction_name=word)
        else:
            details.update(type=_ZONE_TYPES[kind], zone=shape.name)
            details["dwell_s"] = None if kind == crossings.ENTERED else found.dwell_s
            details["speed"] = None if found.speed == crossings.UNKNOWN else found.speed
        self._keys += 1
        return Event(
            time=found.time,
            camera=self._camera,
            track=self._track,
            identity=self.identity,
            label=self.label,
            box=Box(*found.box.tolist()),
            key=f"{self._track}-{self._keys}",
            **details,
        )


def _forget_half(story: Story) -> None:
    """Never a part of a stay, whose exit must not be taken back without its entry."""
    half = MAX_TOLD // 2
    count = next(place for place, told in enumerate(story.told[half:], half + 1) if told.kind not in _WITHIN)
    del story.told[:count]
    story.forgotten += count
