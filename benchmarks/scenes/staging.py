"""What the scenes are put together from: the usual camera, everyday clothes, and routes given by places."""

import math
import random
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from hebbtrack_workers.simulation.actor import Actor
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.look import Legwear, Look, make_look
from hebbtrack_workers.simulation.scene import Scene
from hebbtrack_workers.simulation.walker import Walker, Waypoint

CAMERA = Camera(640, 360)
FPS = 12.0
WALKING_M_S = 1.4
LEFT, RIGHT = -1, 1

# Real streets are duller than the demonstration's plaza, and the beige is close to its paving.
# It comes late in the list, so that crowds have camouflage and the scenes about something else do not.
_EVERYDAY_TOPS = (
    (150, 44, 48),
    (62, 92, 134),
    (124, 84, 56),
    (40, 42, 48),
    (92, 104, 70),
    (228, 228, 224),
    (176, 160, 132),
    (122, 126, 134),
    (196, 150, 60),
    (38, 50, 84),
    (60, 116, 120),
)
_DARK_CLOTH = ((30, 30, 34), (34, 40, 62), (56, 56, 60), (52, 42, 38), (38, 48, 44))


class Place(NamedTuple):
    x_m: float
    y_m: float


class Wait(NamedTuple):
    seconds: float


def stage(actors: Iterable[Actor], seconds: float, seed: int, camera: Camera = CAMERA) -> Scene:
    """The plaza without its post, so that a scene is hard only in the way that it means to be."""
    return Scene(list(actors), seconds, FPS, camera, post=None, seed=seed)


def everyday_look(number: int, seed: int) -> Look:
    return replace(make_look(number, seed), top=_EVERYDAY_TOPS[(number + seed) % len(_EVERYDAY_TOPS)])


def dark_look(number: int, seed: int) -> Look:
    """A dark coat and dark trousers, with nothing bright to go by."""
    top = _DARK_CLOTH[(number + seed) % len(_DARK_CLOTH)]
    bottom = random.Random(f"dark {seed} {number}").choice(_DARK_CLOTH)
    person = make_look(number, seed)
    return Look(top, bottom, person.skin, person.hair, legwear=Legwear.TROUSERS, hairstyle=person.hairstyle)


def outside(side: int, y_m: float, camera: Camera = CAMERA, margin_m: float = 0.6) -> Place:
    """Just out of the frame, on the `LEFT` or the `RIGHT`."""
    depth_m = float(camera.project((0, y_m, 0))[2])
    return Place(side * (depth_m * camera.width_px / 2 / camera.focal_px + margin_m), y_m)


def route(start_s: float, start: Place, *steps: Place | Wait, speed_m_s: float = WALKING_M_S) -> list[Waypoint]:
    waypoints = [Waypoint(start_s, *start)]
    for step in steps:
        time_s, *here = waypoints[-1]
        if isinstance(step, Wait):
            waypoints.append(Waypoint(time_s + step.seconds, *here))
        else:
            waypoints.append(Waypoint(time_s + math.dist(here, step) / speed_m_s, *step))
    return waypoints


def across(
    start_s: float, side: int, y_m: float, camera: Camera = CAMERA, speed_m_s: float = WALKING_M_S
) -> list[Waypoint]:
    """In at one side of the frame, and out at the other."""
    return route(start_s, outside(side, y_m, camera), outside(-side, y_m, camera), speed_m_s=speed_m_s)


def people(seed: int, *routes: list[Waypoint]) -> list[Walker]:
    """One for each route, numbered from 1, in everyday clothes and of ordinary heights."""
    chance = random.Random(seed)
    return [
        Walker(number, everyday_look(number, seed), waypoints, chance.uniform(1.62, 1.88))
        for number, waypoints in enumerate(routes, 1)
    ]


def in_dark_clothes(walkers: Iterable[Walker], seed: int) -> list[Walker]:
    return [Walker(one.id, dark_look(one.id, seed), one.waypoints, one.height_m) for one in walkers]
