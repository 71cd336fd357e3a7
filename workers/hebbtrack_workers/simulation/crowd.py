"""Passers-by without end: the people of `sim://plaza`."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.look import make_look
from hebbtrack_workers.simulation.plaza import Post
from hebbtrack_workers.simulation.scene import Scene
from hebbtrack_workers.simulation.walker import Walker, Waypoint

# With routes of about 17 s, five or six people are in view.
ARRIVAL_GAP_S = (1.8, 4.2)
# The first few come in quick succession, so that there is something to watch at once.
OPENING_ARRIVALS, OPENING_GAP_S = 3, 0.7
SPEED_M_S = (1.05, 1.55)
HEIGHT_M = (1.6, 1.9)
STOP_SHARE, STOP_S = 0.3, (3.0, 7.0)
# People pass each other, and the post, with this much between their centres and its side.
CLEARANCE_M = 0.75
RETRY_DELAY_S = 0.05  # a route that collides is drawn again a little later, so that one is always found
# In fractions of the frame: the rows that feet keep to, and how far outside the frame routes begin and end.
ROWS = (0.41, 0.93)
SIDE_MARGIN, BOTTOM_MARGIN = 0.05, 0.36
FROM_BELOW_SHARE = 0.2

_Place = tuple[float, float]


def busy_plaza(seed: int = 0, seconds: float | None = None) -> Scene:
    """What `sim://plaza` shows."""
    return Scene(Crowd(seed), seconds, seed=seed)


@dataclass(frozen=True, slots=True)
class Crowd:
    """People who cross the default camera's view on curved routes. Some stop; nobody bumps into anything."""

    seed: int
    arrival_gap_s: tuple[float, float] = ARRIVAL_GAP_S

    def __iter__(self) -> Iterator[Walker]:
        chance = random.Random(self.seed)
        others: list[Walker] = []
        start_s = 0.0
        for number in count(1):
            look, height_m = make_look(number, self.seed), chance.uniform(*HEIGHT_M)
            while not _is_clear(walker := Walker(number, look, _route(chance, start_s), height_m), others):
                start_s += RETRY_DELAY_S
            yield walker
            start_s += OPENING_GAP_S if number < OPENING_ARRIVALS else chance.uniform(*self.arrival_gap_s)
            others = [other for other in (*others, walker) if other.end_s > start_s]


def _route(chance: random.Random, start_s: float) -> list[Waypoint]:
    camera = Camera()
    # Squaring favours the far rows, each of which holds more ground.
    rows = [ROWS[0] + (ROWS[1] - ROWS[0]) * chance.random() ** 2 for _ in range(3)]
    marks = [(-SIDE_MARGIN, rows[0]), (chance.uniform(0.3, 0.7), rows[1]), (1 + SIDE_MARGIN, rows[2])]
    if chance.random() < FROM_BELOW_SHARE:
        marks[0] = (chance.uniform(0.1, 0.4), 1 + BOTTOM_MARGIN)
    if chance.random() < 0.5:
        marks = [(1 - x, y) for x, y in marks]
    if chance.random() < 0.5:
        marks.reverse()
    places = _curve(*(camera.ground_at(*mark) for mark in marks))
    speed_m_s = chance.uniform(*SPEED_M_S)
    stop_at = chance.randrange(len(places) // 4, 3 * len(places) // 4) if chance.random() < STOP_SHARE else None
    route = [Waypoint(start_s, *places[0])]
    for index, (last, place) in enumerate(pairwise(places)):
        route.append(Waypoint(route[-1].time_s + math.dist(last, place) / speed_m_s, *place))
        if index == stop_at:
            route.append(Waypoint(route[-1].time_s + chance.uniform(*STOP_S), *place))
    return route


def _curve(start: _Place, pull: _Place, end: _Place) -> list[_Place]:
    """Points along a quadratic Bezier curve."""
    share = np.linspace(0, 1, 24)[:, None]
    points = (1 - share) ** 2 * start + 2 * share * (1 - share) * pull + share**2 * end
    return [(x, y) for x, y in points.tolist()]


def _is_clear(walker: Walker, others: list[Walker]) -> bool:
    post = Post()
    times_s = np.arange(walker.start_s, walker.end_s, 0.1)
    places = walker.place(times_s)
    gaps_m = [np.linalg.norm(places - (post.x_m, post.y_m), axis=1) - post.radius_m]
    gaps_m += [np.linalg.norm(places - other.place(times_s), axis=1)[times_s <= other.end_s] for other in others]
    return bool(np.concatenate(gaps_m).min() >= CLEARANCE_M)
