"""What a subscriber hears of a layout, from frames that were tracked once."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmarks.counts.paths import Passing
from hebbtrack_models import crossings
from hebbtrack_workers.counting.counter import Counter, warm_up
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.results import Direction, Event, EventType, Frame
from hebbtrack_workers.setup import Setup

_KINDS = {
    Direction.IN: crossings.IN,
    Direction.OUT: crossings.OUT,
    EventType.ZONE_ENTERED: crossings.ENTERED,
    EventType.ZONE_LOITERING: crossings.LOITERING,
    EventType.ZONE_EXITED: crossings.EXITED,
}


@dataclass(frozen=True, slots=True)
class Heard:
    standing: list[Passing]
    """The events, less those that were retracted."""
    delays_s: list[float]
    """For each of those, from when it happened to the frame that told of it."""
    retracted: int


def hear(frames: Sequence[Frame], layout: Layout) -> Heard:
    counter = Counter(Setup(layout=layout))
    standing: dict[str, tuple[Event, float]] = {}
    retracted = 0
    for frame in frames:
        for event in counter.follow(frame, layout).events:
            if event.key and event.type is EventType.EVENT_RETRACTED:
                del standing[event.key]
                retracted += 1
            elif event.key:
                standing[event.key] = event, frame.time - event.time
    places: dict[str | None, int] = {shape.name: place for place, shape in enumerate(layout.shapes)}
    passings = [_passing(event, places) for event, _ in standing.values()]
    return Heard(passings, [delay_s for _, delay_s in standing.values()], retracted)


def _passing(event: Event, places: Mapping[str | None, int]) -> Passing:
    shape, kind = places[event.line or event.zone], _KINDS[event.direction or event.type]
    return Passing(shape, kind, event.time, event.box or (), event.dwell_s or 0.0)


def cost_us(frames: Sequence[Frame], layout: Layout, repeats: int = 7) -> float:
    """CPU for each frame, in the quickest of several passes."""
    warm_up()
    spent_s = []
    for _ in range(repeats):
        counter, began_s = Counter(Setup(layout=layout)), time.process_time()
        for frame in frames:
            counter.follow(frame, layout)
        spent_s.append(time.process_time() - began_s)
    return 1e6 * min(spent_s) / len(frames)
