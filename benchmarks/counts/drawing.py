"""Lines and zones at seeded places where people walk. Where they fall is not looked at."""

import numpy as np

from benchmarks.counts.paths import Paths
from hebbtrack_models.arrays import Doubles
from hebbtrack_workers.counting.layout import Layout, Line, Point, Zone

LINE_REACH = (0.05, 0.25)  # of the frame, each way from a place where someone stood
ZONE_REACH = (0.05, 0.15)
ZONE_CORNERS = 5


def short_lines(truth: Paths, count: int, seed: int) -> Layout:
    """At any angle, so many run along a path or end in the middle of one."""
    chance = np.random.default_rng(seed)
    return _lines(truth, chance.uniform(*LINE_REACH, (count, 2)), chance)


def long_lines(truth: Paths, count: int, seed: int) -> Layout:
    """From one edge of the frame to another."""
    return _lines(truth, np.full((count, 2), np.inf), np.random.default_rng(seed))


def upright_lines(truth: Paths, count: int, seed: int) -> Layout:
    """From the top of the frame to its bottom."""
    columns = _places(truth, count, np.random.default_rng(seed))[:, 0].tolist()
    return Layout(tuple(Line(f"line {number}", (x, 0.0), (x, 1.0)) for number, x in enumerate(columns)))


def zones(truth: Paths, count: int, seed: int) -> Layout:
    chance = np.random.default_rng(seed)
    drawn = []
    for number, centre in enumerate(_places(truth, count, chance)):
        angles = (np.arange(ZONE_CORNERS) + chance.uniform()) * 2 * np.pi / ZONE_CORNERS
        corners = centre + chance.uniform(*ZONE_REACH, (ZONE_CORNERS, 1)) * _headings(angles)
        drawn.append(Zone(f"zone {number}", tuple(map(_point, corners))))
    return Layout(zones=tuple(drawn))


def _lines(truth: Paths, reaches: Doubles, chance: np.random.Generator) -> Layout:
    places, headings = _places(truth, len(reaches), chance), _headings(chance.uniform(0, 2 * np.pi, len(reaches)))
    return Layout(
        tuple(
            Line(f"line {number}", _towards(place, -heading, back), _towards(place, heading, ahead))
            for number, (place, heading, (back, ahead)) in enumerate(zip(places, headings, reaches, strict=True))
        )
    )


def _places(truth: Paths, count: int, chance: np.random.Generator) -> Doubles:
    return truth.feet[chance.integers(len(truth.points), size=count)]


def _headings(angles: Doubles) -> Doubles:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _towards(place: Doubles, heading: Doubles, reach: float) -> Point:
    """No further than the edge of the frame."""
    return _point(place + heading * min(reach, *(((heading > 0) - place) / heading)))


def _point(place: Doubles) -> Point:
    x, y = place.clip(0, 1).tolist()
    return x, y
