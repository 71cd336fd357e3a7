"""A subscriber who keeps count, and checks on the way all that is promised about line and zone events."""

from collections import defaultdict

import numpy as np
import pytest

from hebbtrack_models import crossings
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.counting.shapes import shapes_of
from hebbtrack_workers.counting.tally import SAME_TIME_S
from hebbtrack_workers.results import PATH_POINT, Event, EventType, Frame

_WORDS = {
    crossings.IN: "in",
    crossings.OUT: "out",
    crossings.ENTERED: "zone.entered",
    crossings.LOITERING: "zone.loitering",
    crossings.EXITED: "zone.exited",
}
_OCCUPANCY = {EventType.ZONE_ENTERED: 1, EventType.ZONE_EXITED: -1}


class Listener:
    def __init__(self) -> None:
        self.standing: dict[str, Event] = {}
        self.retracted: list[Event] = []
        self.told_at: dict[str, float] = {}
        self._inside: defaultdict[str, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
        self._over: set[str] = set()
        self._paths: defaultdict[str, np.ndarray] = defaultdict(lambda: np.empty(0, PATH_POINT))

    def hear(self, frame: Frame) -> None:
        for event in frame.events:
            assert event.track not in self._over
            if event.key:
                self._count(event, frame.time)
            elif event.type in (EventType.TRACK_ENDED, EventType.TRACK_MERGED):
                assert not any(self._inside[event.track].values())
                self._over.add(event.track)
                if event.into:
                    self._paths.pop(event.track, None)
        for piece in frame.paths:
            path = self._paths[piece.track]
            self._paths[piece.track] = np.concatenate([path[path["time"] < piece.start], piece.points])
        for track in frame.tracks:
            if track.id not in self._over:
                assert set(track.zones) == {zone for zone, count in self._inside[track.id].items() if count}

    def story(self, name: str) -> list[str]:
        return [event.direction or event.type for event in self.standing.values() if name in (event.line, event.zone)]

    def assert_agrees_with_the_final_paths(self, layout: Layout) -> None:
        told, given = defaultdict(list), defaultdict(list)
        for event in self.standing.values():
            told[event.track, event.line or event.zone].append((event.direction or event.type, event.time))
        for track, path in self._paths.items():
            for found in crossings.find_events(path, np.array([0, len(path)]), shapes_of(layout)):
                when = pytest.approx(found["time"], abs=SAME_TIME_S)
                given[track, layout.shapes[found["shape"]].name].append((_WORDS[found["kind"]], when))
        assert told == given

    def _count(self, event: Event, now: float) -> None:
        if event.type is EventType.EVENT_RETRACTED:
            undone = self.standing.pop(event.key)
            assert event.undoes is undone.type
            for name in ("track", "time", "line", "direction", "zone", "dwell_s", "speed"):
                assert getattr(event, name) == getattr(undone, name)
            self.retracted.append(undone)
        else:
            assert event.key not in self.told_at
            self.standing[event.key], self.told_at[event.key] = event, now
        if event.zone:
            self._inside[event.track][event.zone] += _OCCUPANCY.get(event.type, 0) - _OCCUPANCY.get(event.undoes, 0)
            assert self._inside[event.track][event.zone] in (0, 1)
