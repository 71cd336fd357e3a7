"""Adds the events of lines and zones to a camera's frames.

The rule follows each track's live box, so that an event is told at once. Each piece of path then puts the rule back on
the revised course, and whatever was told and no longer happened is retracted.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from hebbtrack_models import crossings
from hebbtrack_models.arrays import Records
from hebbtrack_workers.counting.course import NO_POINTS, Course, follow
from hebbtrack_workers.counting.layout import Layout, Line, Zone
from hebbtrack_workers.counting.shapes import shapes_of
from hebbtrack_workers.counting.tally import GRACE_S, Found, Tally
from hebbtrack_workers.results import PATH_POINT, Event, EventType, Frame, PathPiece, Track, TrackState
from hebbtrack_workers.setup import Setup

NOWHERE = (math.nan, math.nan)


@dataclass(slots=True)
class Followed:
    row: int
    """Of the live memory."""
    course: Course
    tally: Tally


class Counter:
    def __init__(self, setup: Setup) -> None:
        self._followed: dict[str, Followed] = {}
        self._draw(setup.layout)
        self._live = crossings.blank_memory(0, self._shapes)
        """For each track, the rule's memory of its path and of the live boxes since."""
        self._now = -math.inf

    def follow(self, frame: Frame, layout: Layout) -> Frame:
        """`layout` may be another from one frame to the next."""
        if layout is self._layout and not self._drawn:
            return frame
        self._now, news = frame.time, list[Event]()
        if layout is not self._layout:
            self._redraw(layout, news)
        if not self._drawn:
            return _amended(frame, frame.tracks, news + list(frame.events))
        self._take_in(frame, news)
        self._watch(frame.tracks, news)
        tracks = tuple(map(self._with_zones, frame.tracks)) if layout.zones else frame.tracks
        return _amended(frame, tracks, news) if news or layout.zones else frame

    def erase(self, identities: Collection[str]) -> None:
        """The tracks of erased people end with no event."""
        self._followed = {track: one for track, one in self._followed.items() if one.tally.identity not in identities}

    def _draw(self, layout: Layout) -> None:
        self._layout, self._drawn, self._shapes = layout, layout.shapes, shapes_of(layout)

    def _take_in(self, frame: Frame, news: list[Event]) -> None:
        """The frame's own events, each track's last one after all that its path gives, and then the other paths."""
        followed = self._followed
        for track in frame.tracks:
            if track.id not in followed:  # unless it starts now, it was there before anything was drawn
                self._add(track.id, Tally(frame.camera, track.id, track.identity, track.label), self._now)
        for event in frame.events:
            if event.track and event.identity:
                self._heed(event, event.track, event.identity, frame, news)
            news.append(event)
        for piece in frame.paths:
            if piece.track in followed:
                self._revise(followed[piece.track], piece, news)

    def _heed(self, event: Event, track: str, identity: str, frame: Frame, news: list[Event]) -> None:
        kind = event.type
        if kind is EventType.TRACK_STARTED:
            self._add(track, Tally(frame.camera, track, identity, event.label), -math.inf)
        elif one := self._followed.get(track):
            one.tally.identity, one.tally.label = identity, event.label
            if kind is EventType.TRACK_MERGED:
                self._followed.pop(track).tally.retract_all(news)
            elif kind is EventType.TRACK_ENDED:
                for piece in frame.paths:
                    if piece.track == track:
                        self._revise(one, piece, news)
                self._end(self._followed.pop(track), news)

    def _add(self, track: str, tally: Tally, since: float) -> None:
        row = min(set(range(len(self._live) + 1)) - {one.row for one in self._followed.values()})
        if row == len(self._live):
            self._live = np.resize(self._live, (row + 1, len(self._drawn)))
        self._live[row] = memory = self._blank_since(since)
        self._followed[track] = Followed(row, Course(memory), tally)

    def _blank_since(self, time: float) -> Records:
        memory = crossings.blank_memory(1, self._shapes)
        memory["time"] = time - 1 / crossings.TIME_SCALE
        return memory

    def _revise(self, one: Followed, piece: PathPiece, news: list[Event]) -> None:
        if not one.course.reaches(piece.start):  # the clock was set back
            self._end(one, news)
            one.tally.renumber({})
            self._live[one.row] = memory = self._blank_since(-math.inf)
            one.course = Course(memory)
        if batches := one.course.revise(piece, self._shapes, self._live[one.row : one.row + 1]):
            for found in filter(len, batches):
                self._tell(one, found, news)
            one.tally.review(self._live[one.row], self._now - GRACE_S, news)

    def _end(self, one: Followed, news: list[Event]) -> None:
        found, memory = one.course.end(self._shapes)
        self._tell(one, found, news)
        for shape, count in enumerate(memory["count"][0].tolist()):
            one.tally.cut(shape, count, news)

    def _watch(self, tracks: tuple[Track, ...], news: list[Event]) -> None:
        """Nothing is told on the strength of a predicted box."""
        seen, points = [], []
        for track in tracks:
            if track.confidence and track.state is not TrackState.OCCLUDED and (one := self._followed.get(track.id)):
                seen.append(one)
                points.append((self._now, 0, track.box[:], False, track.world[:2] if track.world else NOWHERE))
        if seen:
            starts, rows = np.arange(len(seen) + 1), np.array([one.row for one in seen])
            events = crossings.advance(np.array(points, PATH_POINT), starts, rows, self._live, *self._shapes, False)
            for found in map(Found._make, events.tolist() if len(events) else ()):
                seen[found.path].tally.tell(found, self._drawn[found.shape], self._now, news)

    def _tell(self, one: Followed, events: Records, news: list[Event]) -> None:
        for found in map(Found._make, events.tolist()):
            one.tally.tell(found, self._drawn[found.shape], self._now, news)

    def _with_zones(self, track: Track) -> Track:
        one = self._followed.get(track.id)
        return track._replace(zones=one.tally.zones) if one and one.tally.zones else track

    def _redraw(self, layout: Layout, news: list[Event]) -> None:
        """A new shape counts from now. One that is gone is left by all. A stay outlasts a change to its zone."""
        old, live, old_shapes = self._drawn, self._live, self._shapes
        places = {_lasting(shape): place for place, shape in enumerate(layout.shapes)}
        lasting = {place: places[_lasting(shape)] for place, shape in enumerate(old) if _lasting(shape) in places}
        unchanged = {
            place: new_place
            for place, new_place in lasting.items()
            if isinstance(old[place], Line) or old[place] == layout.shapes[new_place]
        }
        for one in self._followed.values():
            found, ended = follow(NO_POINTS, live[one.row : one.row + 1], old_shapes, ending=True)
            self._tell(one, found[~np.isin(found["shape"], list(lasting))], news)
            for place in sorted(set(range(len(old))) - set(unchanged)):
                one.tally.cut(place, int((live[one.row] if place in lasting else ended[0])[place]["count"]), news)
            one.tally.renumber(lasting)
        self._draw(layout)
        self._live = self._blank_since(self._now).repeat(len(live), axis=0)
        self._live[:, list(lasting.values())] = live[:, list(lasting)]
        for one in self._followed.values():
            one.course.redraw(self._live[one.row : one.row + 1], unchanged)
        if not self._drawn:
            self._followed.clear()


def _amended(frame: Frame, tracks: tuple[Track, ...], events: list[Event]) -> Frame:
    """`dataclasses.replace` would take as long as the rule itself."""
    head = frame.camera, frame.time, frame.number, frame.pts, frame.width, frame.height
    return Frame(*head, tracks, tuple(events), frame.paths)


def _lasting(shape: Line | Zone) -> object:
    """What must stay the same for a shape to be the one that it was."""
    return (shape.name, shape.start, shape.end) if isinstance(shape, Line) else shape.name


def warm_up() -> None:
    """Compile the rule, or load it from the cache, so that drawing a line holds up no camera."""
    shapes = shapes_of(Layout())
    follow(NO_POINTS, crossings.blank_memory(1, shapes), shapes)
    crossings.find_events(NO_POINTS, np.zeros(1, np.int64), shapes)
