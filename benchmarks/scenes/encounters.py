"""People who are hidden, by the post or by each other, and people who come back."""

from dataclasses import replace

from benchmarks.scenes.staging import LEFT, RIGHT, Place, Wait, across, in_dark_clothes, outside, people, route, stage
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.plaza import Post
from hebbtrack_workers.simulation.scene import Scene
from hebbtrack_workers.simulation.walker import Walker, Waypoint

# A longer lens, so that the walk from the edge to the middle is short.
_CAMERA = Camera(640, 360, tilt_deg=22, field_of_view_deg=22)
_POST = Post(radius_m=0.55)
_BEHIND_M = _POST.y_m + 1.2


def post_pass(seed: int) -> Scene:
    return _at_the_post(seed, 9, across(0.5, LEFT, _BEHIND_M, _CAMERA))


def post_pause(seed: int) -> Scene:
    """Three seconds wholly out of sight."""
    walk = route(0.5, _edge(LEFT), Place(0, _BEHIND_M), Wait(3), _edge(RIGHT))
    return _at_the_post(seed, 12, walk)


def meet_behind_post(seed: int, *, turn_back: bool) -> Scene:
    """Both go behind the post and stay a while. The two endings move alike, so only appearance tells them apart."""

    def walk(side: int) -> list[Waypoint]:
        way_out = side if turn_back else -side
        behind = Place(0, _BEHIND_M + 0.3 * side)
        steps = (Place(0.7 * side, _BEHIND_M), behind, Wait(1.5), Place(0.7 * way_out, _BEHIND_M), _edge(way_out))
        return route(0.5, _edge(side), *steps)

    return _at_the_post(seed, 11, walk(LEFT), walk(RIGHT))


def meet_and_turn_back(seed: int) -> Scene:
    """Zeng and Chen's Fig. 1: one hides the other, and then each goes back, where motion alone would swap them."""
    return stage(_meeting(seed), 10.5, seed, _CAMERA)


def meet_and_turn_back_in_dark(seed: int) -> Scene:
    return stage(in_dark_clothes(_meeting(seed), seed), 10.5, seed, _CAMERA)


def side_by_side(seed: int, step_m: float = 0.5) -> Scene:
    """On a slant through the frame, one `step_m` beside and behind the other: their limbs touch in the picture."""
    walks = [route(0.5, Place(-7.6 + step, 17 + step), Place(5.4 + step, 11 + step)) for step in (0, step_m)]
    return stage(people(seed, *walks), 10, seed, _CAMERA)


def return_and_stranger(seed: int) -> Scene:
    """Person 1 crosses. While they are away person 2 comes in by the same edge, and then 1 returns, farther off."""
    near, far = 12.5, 15.0
    away = (outside(RIGHT, near, _CAMERA), outside(RIGHT, far, _CAMERA), Wait(2))
    returning = route(0.5, outside(LEFT, near, _CAMERA), *away, outside(LEFT, far, _CAMERA))
    return stage(people(seed, returning, across(9.5, RIGHT, near, _CAMERA)), 22.5, seed, _CAMERA)


def _edge(side: int, y_m: float = _BEHIND_M) -> Place:
    return outside(side, y_m, _CAMERA)


def _at_the_post(seed: int, seconds: float, *walks: list[Waypoint]) -> Scene:
    return replace(stage(people(seed, *walks), seconds, seed, _CAMERA), post=_POST)


def _meeting(seed: int) -> list[Walker]:
    lanes = ((LEFT, 14.0), (RIGHT, 14.5))
    return people(seed, *(route(0.5, _edge(side, y), Place(0, y), Wait(1), _edge(side, y)) for side, y in lanes))
