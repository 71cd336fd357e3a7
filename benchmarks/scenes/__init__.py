"""Simulated scenes by name, for the tests and the benchmarks. Each is built from a seed, which picks clothes and noise.

Every condition comes twice: `rain` has two passers-by in view, and `rain-empty` has nobody.
"""

from collections.abc import Callable, Mapping
from functools import partial

from benchmarks.scenes import crowds, encounters, stops, views
from benchmarks.scenes.conditions import CONDITIONS, empty_under, passers_by, passers_by_under
from hebbtrack_workers.simulation.scene import Scene

Builder = Callable[[int], Scene]

CROWDS: Mapping[str, Builder] = {"crowd": crowds.everyday, "crowd-dense": crowds.dense, "crowd-dark": crowds.in_dark}

SCENES: Mapping[str, Builder] = {
    "passers-by": passers_by,
    **{name: partial(passers_by_under, condition) for name, condition in CONDITIONS.items()},
    **{f"{name}-empty": partial(empty_under, condition) for name, condition in CONDITIONS.items()},
    "long-stop": stops.long_stop,
    "car-parks": stops.car_parks,
    "car-leaves": stops.car_leaves,
    "bystander-leaves": stops.bystander_leaves,
    "in-first-frame": stops.in_first_frame,
    "standing-in-first-frame": stops.standing_in_first_frame,
    "post-pass": encounters.post_pass,
    "post-pause": encounters.post_pause,
    "post-meet-turn-back": partial(encounters.meet_behind_post, turn_back=True),
    "post-meet-walk-on": partial(encounters.meet_behind_post, turn_back=False),
    "meet-turn-back": encounters.meet_and_turn_back,
    "meet-turn-back-dark": encounters.meet_and_turn_back_in_dark,
    "side-by-side": encounters.side_by_side,
    "return-and-stranger": encounters.return_and_stranger,
    "high-angle": views.high_angle,
    "eye-level": views.eye_level,
    "close-up": views.close_up,
    "overhead": views.overhead,
    "child": views.child,
    "road": views.road,
    "car-among-people": views.car_among_people,
    # The tracker is known to do badly on these two. They are here to measure progress by.
    "half-behind": partial(encounters.side_by_side, step_m=0.33),
    "road-camouflage": partial(views.road, third=(96, 100, 106)),
    **CROWDS,
}
