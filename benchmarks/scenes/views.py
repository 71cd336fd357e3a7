"""Other mountings of the camera, and targets of other sizes."""

import random
from dataclasses import replace

from benchmarks.scenes.car import LENGTH_M, Car
from benchmarks.scenes.clutter import Road
from benchmarks.scenes.staging import CAMERA, LEFT, RIGHT, Place, across, everyday_look, outside, people, route, stage
from hebbtrack_workers.simulation.actor import Colour
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.scene import Scene
from hebbtrack_workers.simulation.walker import Walker

CHILD_HEIGHT_M = 1.1


def high_angle(seed: int) -> Scene:
    """From a roof: people are small and foreshortened."""
    camera = Camera(640, 360, height_m=15, tilt_deg=50, field_of_view_deg=32)
    walks = (
        across(0.5, LEFT, 10, camera),
        across(1.0, RIGHT, 14, camera),
        route(1.5, Place(-2, 5), Place(5, 19), outside(RIGHT, 19, camera)),
    )
    return stage(people(seed, *walks), 11, seed, camera)


def eye_level(seed: int) -> Scene:
    """A busy crossing, both ways. Every head is on the horizon, and the near hide the far."""
    camera = Camera(640, 360, height_m=1.6, tilt_deg=2, field_of_view_deg=36)
    chance = random.Random(seed)
    lanes_m = chance.sample([6.0 + 0.8 * lane for lane in range(9)], 9)
    walks = [
        across(0.5 + 0.9 * index, (LEFT, RIGHT)[index % 2], y_m, camera, chance.uniform(1.1, 1.6))
        for index, y_m in enumerate(lanes_m)
    ]
    return stage(people(seed, *walks), 15, seed, camera)


def close_up(seed: int) -> Scene:
    """Over a door: a person fills most of the frame's height."""
    camera = Camera(640, 360, height_m=2.2, tilt_deg=24, field_of_view_deg=46)
    walks = across(1, LEFT, 2.7, camera, 1.0), across(5.5, RIGHT, 3.2, camera, 1.1)
    return stage(people(seed, *walks), 12, seed, camera)


def overhead(seed: int) -> Scene:
    """Straight down: heads and shoulders in the middle, and bodies that lean outwards at the edges."""
    camera = Camera(640, 360, height_m=6, tilt_deg=90, field_of_view_deg=50)
    walks = across(0.5, LEFT, 0.6, camera), across(1.5, RIGHT, -0.5, camera), route(5, Place(-2, -3.4), Place(-1, 3.4))
    return stage(people(seed, *walks), 10, seed, camera)


def child(seed: int) -> Scene:
    """Person 3 is a child, who keeps a step ahead of one adult and meets another."""
    adults = people(seed, across(1.3, LEFT, 11.3), across(0.5, RIGHT, 13))
    return stage([*adults, Walker(3, everyday_look(3, seed), across(0.9, LEFT, 10.8), CHILD_HEIGHT_M)], 10, seed)


def road(seed: int, third: Colour = (52, 120, 84)) -> Scene:
    """Five cars in two lanes at 30 to 40 km/h."""
    cars = (
        _car(1, (150, 36, 40), 1.0, LEFT, 13.2, 9),
        _car(2, (222, 222, 220), 1.6, RIGHT, 16.8, 11),
        _car(3, third, 4.0, LEFT, 13.2, 10),
        _car(4, (30, 32, 36), 5.8, RIGHT, 16.8, 8.5),
        _car(5, (44, 66, 120), 6.2, LEFT, 13.2, 9.5),
    )
    return replace(stage(cars, 10, seed), scenery=[Road(CAMERA, 11.4, 18.6)])


def car_among_people(seed: int) -> Scene:
    """Car 4 creeps through once the people have shown their size, behind one of them and in front of two."""
    walks = across(0.5, RIGHT, 10.5), across(0.5, LEFT, 15.2), across(1.5, RIGHT, 17.5)
    return stage([*people(seed, *walks), _car(4, (200, 170, 60), 4.5, LEFT, 13, 3.5)], 12, seed)


def _car(id: int, paint: Colour, start_s: float, side: int, y_m: float, speed_m_s: float) -> Car:
    start, end = (outside(edge, y_m, margin_m=0.7 * LENGTH_M) for edge in (side, -side))
    return Car(id, paint, route(start_s, start, end, speed_m_s=speed_m_s))
