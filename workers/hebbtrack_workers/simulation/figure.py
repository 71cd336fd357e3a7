"""A person's body, built from capsules.

The numbers here are a drawing: metres on a person of `DRAWN_HEIGHT_M`, as (forward, left, up) from between the feet.
"""

import math
from typing import NamedTuple

import numpy as np

from hebbtrack_workers.simulation.actor import Body, Colour
from hebbtrack_workers.simulation.look import Hairstyle, Legwear, Look

DRAWN_HEIGHT_M = 1.75
STRIDE_M = 1.45  # two steps
_PLEATS = 10

_Point = tuple[float, float, float]


class Pose(NamedTuple):
    x_m: float
    y_m: float
    heading_rad: float
    """0 faces along x, and a quarter turn more faces away from the camera."""
    walked_m: float
    swing: float
    """How far the limbs swing: 0 at rest, and 1 at an ordinary pace."""


class Capsule(NamedTuple):
    start: _Point
    end: _Point
    start_radius: float
    end_radius: float
    colour: Colour


def build_figure(look: Look, height_m: float, pose: Pose) -> Body:
    scale = height_m / DRAWN_HEIGHT_M
    phase = math.tau * pose.walked_m / (STRIDE_M * scale)
    # Painting order depends on where the camera is: 1 for straight ahead of the person, or straight to their left.
    to_camera = math.atan2(-pose.y_m, -pose.x_m) - pose.heading_rad
    front, left = math.cos(to_camera), math.sin(to_camera)
    near = math.copysign(1.0, left)

    def limb_phase(side: float) -> float:
        return phase if side > 0 else phase + math.pi

    pack = [] if look.backpack is None else [Capsule((-0.19, 0, 1.31), (-0.2, 0, 1.13), 0.115, 0.13, look.backpack)]
    capsules = [
        *(pack if front > 0 else []),
        *_arm(look, -near, limb_phase(near), pose.swing),
        *_leg(look, -near, limb_phase(-near), pose.swing),
        *_leg(look, near, limb_phase(near), pose.swing),
        *_trunk(look, front, left),
        *_arm(look, near, limb_phase(-near), pose.swing),
        *(pack if front <= 0 else []),
        *_head(look, front),
    ]
    return place_capsules(capsules, scale, pose)


def place_capsules(capsules: list[Capsule], scale: float, pose: Pose) -> Body:
    """Stand a drawing on the ground, where the pose is and facing its way."""
    ends = np.array([(capsule.start, capsule.end) for capsule in capsules]) * scale
    radii = np.array([(capsule.start_radius, capsule.end_radius) for capsule in capsules]) * scale
    ends[..., 2] -= (ends[..., 2] - radii).min()  # standing on the lower foot makes the body bob
    sin, cos = math.sin(pose.heading_rad), math.cos(pose.heading_rad)
    ends = ends @ np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]]) + (pose.x_m, pose.y_m, 0.0)
    return Body(pose.x_m, pose.y_m, ends, radii, np.array([capsule.colour for capsule in capsules], np.float64))


def _hang(joint: _Point, length: float, angle_rad: float, outward: float = 0.0) -> _Point:
    """The far end of a bone that swings forward from hanging straight down."""
    return joint[0] + length * math.sin(angle_rad), joint[1] + outward, joint[2] - length * math.cos(angle_rad)


def _leg(look: Look, side: float, phase: float, swing: float) -> list[Capsule]:
    thigh_rad = swing * (0.1 + 0.38 * math.sin(phase))
    shin_rad = thigh_rad - swing * (0.12 + 0.85 * max(math.cos(phase + 0.55), 0.0) ** 2)
    hip = (0.0, 0.085 * side, 0.92)
    knee = _hang(hip, 0.43, thigh_rad)
    ankle = _hang(knee, 0.41, shin_rad)
    heel = _hang(ankle, 0.032, shin_rad)
    toe = _hang(heel, 0.14, math.pi / 2 + 0.6 * shin_rad, 0.015 * side)
    thigh = look.skin if look.legwear is Legwear.SKIRT else look.bottom
    shin = look.bottom if look.legwear is Legwear.TROUSERS else look.skin
    cloth = 0.012 if look.legwear is Legwear.TROUSERS else 0.0
    return [
        Capsule(heel, toe, 0.048, 0.04, look.shoes),
        Capsule(knee, _hang(knee, 0.38, shin_rad), 0.057 + cloth, 0.038 + cloth, shin),
        Capsule(hip, knee, 0.092, 0.06 + cloth, thigh),
    ]


def _arm(look: Look, side: float, phase: float, swing: float) -> list[Capsule]:
    upper_rad = swing * (0.42 * math.sin(phase) - 0.05)
    lower_rad = upper_rad + 0.15 + swing * (0.25 + 0.2 * math.sin(phase))
    shoulder = (0.0, 0.185 * side, 1.39)
    elbow = _hang(shoulder, 0.28, upper_rad, 0.04 * side)
    wrist = _hang(elbow, 0.23, lower_rad, 0.005 * side)
    forearm = look.top if look.long_sleeves else look.skin
    cloth = 0.01 if look.long_sleeves else 0.0
    return [
        Capsule(wrist, _hang(wrist, 0.075, lower_rad), 0.032, 0.036, look.skin),
        Capsule(elbow, wrist, 0.042 + cloth, 0.031 + cloth, forearm),
        Capsule(
            shoulder,
            elbow if look.long_sleeves else _hang(shoulder, 0.21, upper_rad, 0.03 * side),
            0.06,
            0.053,
            look.top,
        ),
    ]


def _trunk(look: Look, front: float, left: float) -> list[Capsule]:
    # A trunk is wider than deep, and a capsule is round: so it takes the width that the camera sees.
    chest, waist = math.hypot(0.17 * front, 0.128 * left), math.hypot(0.155 * front, 0.118 * left)
    parts = [Capsule((0, -0.06, 0.94), (0, 0.06, 0.94), 0.108, 0.108, look.bottom)]
    if look.legwear is Legwear.SKIRT:
        rim = [(math.cos(turn), math.sin(turn)) for turn in np.linspace(0, math.tau, _PLEATS, endpoint=False)]
        for ahead, aside in sorted(rim, key=lambda point: point[0] * front + point[1] * left):
            belt, hem = (0.06 * ahead, 0.08 * aside, 1.0), (0.02 + 0.17 * ahead, 0.15 * aside, 0.62)
            parts.append(Capsule(belt, hem, 0.06, 0.062, look.bottom))
    parts += [
        Capsule((0, -0.14, 1.39), (0, 0.14, 1.39), 0.07, 0.07, look.top),
        Capsule((0, -0.07, 1.0), (0, 0.07, 1.0), 0.1, 0.1, look.top),
        Capsule((0, 0, 1.47 - chest), (0, 0, 0.92 + waist), chest, waist, look.top),
    ]
    if look.shirt is not None and front > 0:
        parts.append(Capsule((0.09, 0, 1.41), (0.11, 0, 1.02), 0.05 * front, 0.04 * front, look.shirt))
    return parts


def _head(look: Look, front: float) -> list[Capsule]:
    # The face is painted over the hair, and shrinks away as the head turns from the camera.
    face = 0.083 * min(max(1.0 + 2.2 * front, 0.0), 1.0) ** 0.5
    behind = {
        Hairstyle.SHORT: [],
        Hairstyle.LONG: [Capsule((-0.03, 0, 1.62), (-0.07, 0, 1.46), 0.108, 0.1, look.hair)],
        Hairstyle.PONYTAIL: [Capsule((-0.13, 0, 1.66), (-0.17, 0, 1.46), 0.045, 0.025, look.hair)],
    }[look.hairstyle]
    neck = [Capsule((0.005, 0, 1.47), (0.015, 0, 1.56), 0.048, 0.045, look.skin)]
    parts = [
        *(behind + neck if front > 0 else neck + behind),
        Capsule((-0.005, 0, 1.646), (-0.005, 0, 1.62), 0.104, 0.095, look.hair),
        Capsule((0.04, 0, 1.62), (0.052, 0, 1.575), face, 0.82 * face, look.skin),
    ]
    if look.cap is not None:
        parts.append(Capsule((-0.035, 0, 1.685), (0.02, 0, 1.685), 0.07, 0.07, look.cap))
        parts.append(Capsule((0.04, 0, 1.685), (0.15, 0, 1.675), 0.05, 0.025, look.cap))
    return parts
