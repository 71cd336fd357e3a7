"""Paints bodies and their shadows into a frame."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbtrack_models.arrays import kernel
from hebbtrack_workers.simulation.actor import Body
from hebbtrack_workers.simulation.camera import NEAREST_M, Camera

SHADOW_BLUR_M = 0.16
# How bright a surface is when turned from the light, and how much more when facing it.
AMBIENT, DIRECT = 0.68, 0.42
# Towards the light as the camera sees it: rightwards, downwards and at the viewer.
LIGHT = (-0.5, -0.5, 0.707)


@dataclass(frozen=True, slots=True)
class Sun:
    """Where the shadow of a point one metre up falls, and how much light it takes away."""

    shadow_x_m: float = 0.3
    shadow_y_m: float = 0.2
    darkness: float = 0.2

    def cast(self, points_m: NDArray[np.float64]) -> NDArray[np.float64]:
        """The shadows of (..., 3) points."""
        return np.asarray(points_m + points_m[..., 2:] * np.array([self.shadow_x_m, self.shadow_y_m, -1.0]))


class Outline(NamedTuple):
    """Capsules as the camera sees them."""

    ends_px: NDArray[np.float64]
    """(N, 2, 2): the column and row of each ball."""
    radii_px: NDArray[np.float64]
    """(N, 2)"""

    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        left, top = (self.ends_px - self.radii_px[..., None]).min(axis=(0, 1)).tolist()
        right, bottom = (self.ends_px + self.radii_px[..., None]).max(axis=(0, 1)).tolist()
        return left, top, right, bottom


def outline_of(camera: Camera, ends_m: NDArray[np.float64], radii_m: NDArray[np.float64]) -> Outline | None:
    """None if any part is behind the lens."""
    seen = camera.project(ends_m)
    if seen[..., 2].min() < NEAREST_M:
        return None
    return Outline(np.ascontiguousarray(seen[..., :2]), radii_m * camera.focal_px / seen[..., 2])


def paint_body(rgb: NDArray[np.uint8], outline: Outline, body: Body) -> None:
    _paint_capsules(rgb, outline.ends_px, outline.radii_px, body.colours)


def paint_shadow(rgb: NDArray[np.uint8], camera: Camera, sun: Sun, body: Body) -> None:
    outline = outline_of(camera, sun.cast(body.ends_m), body.radii_m)
    if outline is None:
        return
    blur_px = SHADOW_BLUR_M * float(outline.radii_px.max() / body.radii_m.max())
    # A disc on the ground looks flatter the farther away it is.
    flatness = camera.height_m / math.hypot(camera.height_m, body.y_m)
    _darken_under_capsules(rgb, outline.ends_px, outline.radii_px, blur_px, flatness, sun.darkness)


@kernel
def _span(ends: NDArray[np.float64], reach: float, size: int) -> tuple[int, int]:
    """The pixels of one axis that lie within `reach` of the coordinates in `ends`."""
    return min(max(int(ends.min() - reach), 0), size), min(max(int(ends.max() + reach) + 1, 0), size)


@kernel
def _from_axis(
    ends: NDArray[np.float64], radii: NDArray[np.float64], column: int, row: int, flatness: float
) -> tuple[float, float, float]:
    """A pixel centre's offset from the nearest point of a capsule's axis, and the radius there."""
    x, y = column + 0.5 - ends[0, 0], (row + 0.5 - ends[0, 1]) / flatness
    axis_x, axis_y = ends[1, 0] - ends[0, 0], (ends[1, 1] - ends[0, 1]) / flatness
    along = min(max((x * axis_x + y * axis_y) / (axis_x * axis_x + axis_y * axis_y + 1e-9), 0.0), 1.0)
    return x - along * axis_x, y - along * axis_y, radii[0] + along * (radii[1] - radii[0])


@kernel
def _paint_capsules(
    rgb: NDArray[np.uint8], ends: NDArray[np.float64], radii: NDArray[np.float64], colours: NDArray[np.float64]
) -> None:
    """Each is shaded as a round solid, and covers a pixel on its edge in part."""
    for index in range(len(ends)):
        capsule, widths = ends[index], radii[index]
        left, right = _span(capsule[:, 0], widths.max() + 1, rgb.shape[1])
        top, bottom = _span(capsule[:, 1], widths.max() + 1, rgb.shape[0])
        for row in range(top, bottom):
            for column in range(left, right):
                x, y, radius = _from_axis(capsule, widths, column, row, 1.0)
                distance = math.sqrt(x * x + y * y)
                cover = min(radius - distance + 0.5, 2 * radius, 1.0)
                if cover <= 0:
                    continue
                reach = max(radius, distance)
                bulge = math.sqrt(max(radius * radius - distance * distance, 0.0))
                light = AMBIENT + DIRECT * max(x * LIGHT[0] + y * LIGHT[1] + bulge * LIGHT[2], 0.0) / reach
                for channel in range(3):
                    lit = min(colours[index, channel] * light, 255.0)
                    rgb[row, column, channel] = lit * cover + rgb[row, column, channel] * (1 - cover) + 0.5


@kernel
def _darken_under_capsules(
    rgb: NDArray[np.uint8],
    ends: NDArray[np.float64],
    radii: NDArray[np.float64],
    blur_px: float,
    flatness: float,
    darkness: float,
) -> None:
    """Where the shadows of several overlap, it gets no darker."""
    reach = radii.max() + blur_px
    left, right = _span(ends[:, :, 0], reach, rgb.shape[1])
    top, bottom = _span(ends[:, :, 1], reach * flatness, rgb.shape[0])
    shade = np.zeros((bottom - top, right - left))
    for index in range(len(ends)):
        capsule, widths = ends[index], radii[index]
        columns = _span(capsule[:, 0], widths.max() + blur_px, rgb.shape[1])
        rows = _span(capsule[:, 1], (widths.max() + blur_px) * flatness, rgb.shape[0])
        for row in range(*rows):
            for column in range(*columns):
                x, y, radius = _from_axis(capsule, widths, column, row, flatness)
                depth = min((radius + blur_px - math.sqrt(x * x + y * y)) / (1.5 * blur_px), 1.0)
                shade[row - top, column - left] = max(shade[row - top, column - left], depth)
    for row in range(top, bottom):
        for column in range(left, right):
            depth = shade[row - top, column - left]
            light = 1 - darkness * depth * depth * (3 - 2 * depth)
            for channel in range(3):
                rgb[row, column, channel] = rgb[row, column, channel] * light + 0.5
