"""Targets that stand still, or that were there before the camera had seen the place empty."""

from dataclasses import replace

from benchmarks.scenes.car import LENGTH_M, Car
from benchmarks.scenes.staging import LEFT, RIGHT, Place, Wait, across, outside, people, route, stage
from hebbtrack_workers.simulation.plaza import Post
from hebbtrack_workers.simulation.scene import Scene

STOP_S = 20.0
STAND_S = 2.0
CAR_ID = 9
CREEPING_M_S = 3.0
_LONG_SCENE_FPS = 8.0
_BAY = Place(-2.0, 14.0)


def long_stop(seed: int) -> Scene:
    walk = route(0.5, outside(LEFT, 11), Place(-3, 11), Wait(STOP_S), outside(RIGHT, 11))
    return replace(stage(people(seed, walk), STOP_S + 8, seed), fps=_LONG_SCENE_FPS)


def car_parks(seed: int) -> Scene:
    """It stays to the end. Meanwhile someone walks past in front of it."""
    drive = route(0.5, outside(LEFT, _BAY.y_m, margin_m=LENGTH_M), _BAY, Wait(60), speed_m_s=CREEPING_M_S)
    scene = stage([Car(CAR_ID, (150, 36, 40), drive), *people(seed, across(12, LEFT, 12.3))], 28, seed)
    return replace(scene, fps=_LONG_SCENE_FPS)


def car_leaves(seed: int) -> Scene:
    """It is parked in the first frame and drives off after 3 s. Later someone walks over the place where it stood."""
    drive = route(0, _BAY, Wait(3), outside(RIGHT, _BAY.y_m, margin_m=LENGTH_M), speed_m_s=CREEPING_M_S)
    return stage([Car(CAR_ID, (44, 66, 120), drive), *people(seed, across(7, LEFT, _BAY.y_m))], 15, seed)


def bystander_leaves(seed: int) -> Scene:
    """Someone who stands in the first frame walks off after 3 s."""
    return stage(people(seed, route(0, Place(2.5, 11), Wait(3), outside(RIGHT, 11))), 11, seed)


def in_first_frame(seed: int) -> Scene:
    """Three people are in mid-stride when the camera starts."""
    walks = (
        route(0, Place(-4, 10), outside(RIGHT, 10)),
        route(0, Place(5, 13), outside(LEFT, 12)),
        route(0, Place(-6, 18), outside(RIGHT, 15)),
    )
    return stage(people(seed, *walks), 7, seed)


def standing_in_first_frame(seed: int) -> Scene:
    """One near and one far, who then walk off. It has the crowds' view, so a camera may remember the place."""
    near = route(0, Place(-3, 10), Wait(STAND_S), outside(LEFT, 10))
    far = route(0, Place(5, 18), Wait(STAND_S), outside(RIGHT, 18))
    return replace(stage(people(seed, near, far), 6, seed), post=Post())
