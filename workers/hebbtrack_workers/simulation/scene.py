"""A simulated video and the truth about it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.colour import from_rgb
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.simulation.actor import Actor, Body
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.effects import Effect, SensorNoise, apply_effects
from hebbtrack_workers.simulation.painting import Outline, Sun, outline_of, paint_body, paint_shadow
from hebbtrack_workers.simulation.plaza import Plaza, Post


class Truth(NamedTuple):
    """The tight box of a whole body in pixels, hidden or not. It may reach outside the frame."""

    frame: int
    id: int
    left: float
    top: float
    width: float
    height: float
    in_frame: float
    """The share of the box that is inside the frame, above 0."""

    def mot_row(self) -> str:
        return f"{self.frame},{self.id},{self.left:.2f},{self.top:.2f},{self.width:.2f},{self.height:.2f},1,-1,-1,-1"


class _Sighting(NamedTuple):
    id: int
    body: Body
    outline: Outline


@dataclass(frozen=True, slots=True)
class Scene:
    """The same scene always gives the same pictures and the same truth."""

    actors: Iterable[Actor]
    """A list in any order, or something like `Crowd` that yields them by start time and may never end."""
    seconds: float | None = None
    """None runs for ever."""
    fps: float = 15.0
    camera: Camera = field(default_factory=Camera)
    post: Post | None = field(default_factory=Post)
    sun: Sun = field(default_factory=Sun)
    effects: Sequence[Effect] = field(default_factory=lambda: (SensorNoise(),))
    seed: int = 0
    """For the effects."""
    scenery: Sequence[Effect] = ()
    """Effects on the empty plaza, which shadows and actors then cover."""

    @property
    def frame_count(self) -> int | None:
        return None if self.seconds is None else max(round(self.seconds * self.fps), 1)

    def times_s(self) -> Iterator[float]:
        """When each frame is taken."""
        return (index / self.fps for index in islice(count(), self.frame_count))

    def pictures(self, start_time: float = 0.0) -> Iterator[Picture]:
        for number, time_s, rgb in zip(count(1), self.times_s(), self.rgb_frames()):
            yield from_rgb(rgb, number, time_s, start_time + time_s)

    def rgb_frames(self) -> Iterator[NDArray[np.uint8]]:
        plaza = Plaza(self.camera, self.sun, self.post)
        chance = np.random.default_rng(self.seed)
        for time_s, sightings in zip(self.times_s(), self._sightings(), strict=True):
            rgb = apply_effects(self.scenery, plaza.backdrop(), time_s, chance)
            self._paint(rgb, plaza, sightings)
            yield apply_effects(self.effects, rgb, time_s, chance)

    def truth(self, min_in_frame: float = 0.5) -> Iterator[Truth]:
        """By frame, then id. It paints nothing, so it is quick. A sliver at the edge is nobody's to find."""
        for frame, time_s, sightings in zip(count(1), self.times_s(), self._sightings()):
            for sighting in sorted(sightings, key=lambda sighting: sighting.id):
                left, top, right, bottom = self.bounds_px(sighting.outline, time_s)
                inside_x = max(min(right, self.camera.width_px) - max(left, 0), 0) / (right - left)
                inside_y = max(min(bottom, self.camera.height_px) - max(top, 0), 0) / (bottom - top)
                if (in_frame := inside_x * inside_y) > 0 and in_frame >= min_in_frame:
                    yield Truth(frame, sighting.id, left, top, right - left, bottom - top, in_frame)

    def bounds_px(self, outline: Outline, time_s: float) -> tuple[float, float, float, float]:
        """Left, top, right and bottom in the finished frame. A scene whose camera moves overrides this."""
        return outline.bounds()

    def _sightings(self) -> Iterator[list[_Sighting]]:
        """For each frame, whoever is before the lens."""
        listed = isinstance(self.actors, Sequence)
        coming = iter(sorted(self.actors, key=lambda actor: actor.start_s) if listed else self.actors)
        waiting = next(coming, None)
        present: list[Actor] = []
        for time_s in self.times_s():
            while waiting is not None and waiting.start_s <= time_s:
                present.append(waiting)
                waiting = next(coming, None)
            present = [actor for actor in present if time_s <= actor.end_s]
            yield [sighting for actor in present if (sighting := self._sight(actor, time_s))]

    def _sight(self, actor: Actor, time_s: float) -> _Sighting | None:
        body = actor.body(time_s)
        outline = outline_of(self.camera, body.ends_m, body.radii_m)
        return None if outline is None else _Sighting(actor.id, body, outline)

    def _paint(self, rgb: NDArray[np.uint8], plaza: Plaza, sightings: list[_Sighting]) -> None:
        for sighting in sightings:
            paint_shadow(rgb, self.camera, self.sun, sighting.body)
        layers: list[tuple[float, _Sighting | None]] = [
            (math.hypot(sighting.body.x_m, sighting.body.y_m), sighting) for sighting in sightings
        ]
        if self.post is not None:
            layers.append((math.hypot(self.post.x_m, self.post.y_m), None))
        for _, layer in sorted(layers, key=lambda layer: -layer[0]):
            if layer is None:
                plaza.paint_post(rgb)
            else:
                paint_body(rgb, layer.outline, layer.body)
