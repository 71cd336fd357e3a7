"""Changes of light, and what a camera does about them."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hebbtrack_workers.simulation.actor import Actor, Body

Rgb: TypeAlias = NDArray[np.uint8]
Grid: TypeAlias = NDArray[np.float64]
"""Values on a coarse grid over the frame: any shape that broadcasts to `_GRID`."""

_GRID = (45, 80, 3)
_UNIT_GAIN = 128  # gains are stretched over the frame as bytes, which is several times quicker than as floats
NIGHT_GAIN = 0.24


def _places() -> tuple[Grid, Grid]:
    """The x and y of the grid, in fractions of the frame."""
    return np.linspace(0, 1, _GRID[1])[None, :, None], np.linspace(0, 1, _GRID[0])[:, None, None]


def _pool(x: float, y: float, width: float, height: float) -> Grid:
    """1 at the centre, fading to 0."""
    xs, ys = _places()
    return np.exp(-(((xs - x) / width) ** 2) - ((ys - y) / height) ** 2)


@dataclass(frozen=True, slots=True)
class Lighting:
    gains_at: Callable[[float], ArrayLike]
    """For a time, what the daylit picture is multiplied by: a number, one for each colour, or a `Grid`."""

    def __call__(self, rgb: Rgb, time_s: float, chance: np.random.Generator) -> Rgb:
        grid = np.clip(np.broadcast_to(self.gains_at(time_s), _GRID) * _UNIT_GAIN + 0.5, 0, 255).astype(np.uint8)
        return np.asarray(cv2.multiply(rgb, cv2.resize(grid, rgb.shape[1::-1]), scale=1 / _UNIT_GAIN), np.uint8)


def one_lamp() -> Grid:
    """What is left when the main lights are off: a bluish dusk, and a warm lamp at one side."""
    return np.multiply(NIGHT_GAIN, (0.85, 0.95, 1.15)) + _pool(0.15, 0.4, 0.35, 0.5) * (0.3, 0.22, 0.1)


def lights_switched(at_s: float, *, on: bool) -> Lighting:
    """It takes a tenth of a second, and the exposure then makes up for a part of it over two seconds."""

    def gains_at(time_s: float) -> ArrayLike:
        lit = np.interp(time_s - at_s, (0, 0.1), (0, 1) if on else (1, 0))
        exposure = np.interp(time_s - at_s, (0.3, 2.3), (1.3, 1.0) if on else (1.0, 1.3))
        return exposure * (lit + (1 - lit) * one_lamp())

    return Lighting(gains_at)


def passing_cloud(at_s: float) -> Lighting:
    """A shadow with a ragged edge, which halves the light and takes about three seconds to cross the frame."""

    def gains_at(time_s: float) -> ArrayLike:
        xs, ys = _places()
        behind_edge = 0.35 * (time_s - at_s) + 0.5 - xs + 0.3 * (ys - 0.5) + 0.07 * np.sin(9 * ys + 0.8 * time_s)
        shade = np.interp(behind_edge, (-0.12, 0.12, 1.1, 1.4), (0, 1, 1, 0))
        return 1 - shade * (0.53, 0.5, 0.43)

    return Lighting(gains_at)


def exposure_swings(at_s: float) -> Lighting:
    """The exposure hunts: down, up until the paving burns out, and back. The white balance drifts with it."""

    def gains_at(time_s: float) -> ArrayLike:
        gain = np.interp(time_s - at_s, (-1, -0.6, 0.2, 0.8, 1.6, 2.1, 2.8), (1, 0.6, 0.62, 1.35, 1.3, 0.85, 1))
        return [gain**power for power in (1.08, 1.0, 0.9)]

    return Lighting(gains_at)


def headlights(at_s: float) -> Lighting:
    """At night, the pool of a car that turns out of view sweeps over the ground, and later sweeps back."""

    def gains_at(time_s: float) -> ArrayLike:
        x = float(np.interp(time_s - at_s, (-2.5, 0.5, 1, 3.5), (-0.4, 1.4, 1.4, -0.4)))
        pool = np.minimum(1.8 * _pool(x, 0.75 - 0.2 * x, 0.13, 0.11), 1)
        return NIGHT_GAIN + pool * (0.7, 0.66, 0.52)

    return Lighting(gains_at)


@dataclass(frozen=True, slots=True)
class Grain:
    """A sensor at high gain. Its noise is blotchy, as noise reduction leaves it, and strongest in the dark corners."""

    sigma_at: Callable[[float], float]

    def __call__(self, rgb: Rgb, time_s: float, chance: np.random.Generator) -> Rgb:
        rows, columns = rgb.shape[0] // 2, rgb.shape[1] // 2
        strength = cv2.resize(1.3 - 0.6 * _pool(0.5, 0.5, 0.5, 0.5), (columns, rows)).astype(np.float32)
        blotches = chance.standard_normal((rows, columns, 3), np.float32) * strength[..., None] * self.sigma_at(time_s)
        return np.asarray(cv2.add(rgb, cv2.resize(blotches, rgb.shape[1::-1]), dtype=cv2.CV_8U), np.uint8)


@dataclass(frozen=True, slots=True)
class Infrared:
    """From `at_s` on the picture is grey, on another tone curve, and lit from the camera."""

    at_s: float

    def __call__(self, rgb: Rgb, time_s: float, chance: np.random.Generator) -> Rgb:
        if time_s < self.at_s:
            return rgb
        curve = (30 + 190 * np.linspace(0, 1, 256) ** 1.6).astype(np.uint8)
        grey = cv2.LUT(cv2.transform(rgb, np.array([[0.55, 0.35, 0.1]])), curve)
        lamp = Lighting(lambda _: 0.5 + 0.6 * _pool(0.5, 0.7, 0.55, 0.7))
        return lamp(np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8), time_s, chance)


@dataclass(frozen=True, slots=True)
class InInfrared:
    """An actor whose every colour turns to an unrelated grey at `at_s`: a dye says nothing about the infrared."""

    actor: Actor
    at_s: float

    @property
    def id(self) -> int:
        return self.actor.id

    @property
    def start_s(self) -> float:
        return self.actor.start_s

    @property
    def end_s(self) -> float:
        return self.actor.end_s

    def body(self, time_s: float) -> Body:
        body = self.actor.body(time_s)
        if time_s < self.at_s:
            return body
        greys = [70.0 + zlib.crc32(colour.tobytes()) % 180 for colour in body.colours]
        return body._replace(colours=np.repeat(greys, 3).reshape(-1, 3))
