"""Draws still things, given in metres, as a camera sees them."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hebbtrack_workers.simulation.actor import Colour
from hebbtrack_workers.simulation.camera import NEAREST_M, Camera

SUPERSAMPLING = 3  # OpenCV's own smoothing fattens shapes, which would close the joints between far stones
_FRACTION_BITS = 4

Span = tuple[float, float]


def tint(colour: Colour, light: float) -> Colour:
    red, green, blue = (min(round(part * light), 255) for part in colour)
    return red, green, blue


class Canvas:
    """Transparent at first. Later shapes cover earlier ones, and one that reaches behind the lens is left out."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self._rgba = np.zeros((camera.height_px * SUPERSAMPLING, camera.width_px * SUPERSAMPLING, 4), np.uint8)

    def finish(self) -> NDArray[np.float32]:
        """Height x width x 4: colours from 0 to 255 already weighted by the cover, then the cover from 0 to 1."""
        size = (self.camera.width_px, self.camera.height_px)
        rgba = cv2.resize(self._rgba, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        rgba[..., 3] /= 255
        return rgba

    def polygons(self, corners_m: ArrayLike, colours: ArrayLike) -> None:
        """N convex polygons: (N, corners, 3) points and (N, 3) colours."""
        seen = self.camera.project(corners_m)
        size = (self.camera.width_px, self.camera.height_px)
        in_view = (seen[..., :2].max(axis=1) > 0).all(axis=1) & (seen[..., :2].min(axis=1) < size).all(axis=1)
        in_view &= seen[..., 2].min(axis=1) > NEAREST_M
        for corners, colour in zip(_fixed_point(seen[in_view]), np.asarray(colours)[in_view].tolist(), strict=True):
            cv2.fillConvexPoly(self._rgba, corners, (*colour, 255), shift=_FRACTION_BITS)

    def polygon(self, corners_m: ArrayLike, colour: Colour) -> None:
        self.polygons(np.asarray(corners_m)[None], [colour])

    def balls(self, centres_m: ArrayLike, radius_m: float, colours: ArrayLike) -> None:
        """N flat discs that face the camera: (N, 3) centres and (N, 3) colours."""
        seen = self.camera.project(centres_m)
        ahead = seen[:, 2] > NEAREST_M
        radii = radius_m * self.camera.focal_px / seen[ahead, 2] * SUPERSAMPLING * 2**_FRACTION_BITS
        discs = zip(_fixed_point(seen[ahead]).tolist(), radii, np.asarray(colours)[ahead].tolist(), strict=True)
        for centre, radius, colour in discs:
            cv2.circle(self._rgba, centre, round(radius), (*colour, 255), cv2.FILLED, shift=_FRACTION_BITS)

    def wall(self, xs: Span, y: float, zs: Span, colour: Colour) -> None:
        """A rectangle that faces the camera."""
        self.polygon([(xs[0], y, zs[0]), (xs[1], y, zs[0]), (xs[1], y, zs[1]), (xs[0], y, zs[1])], colour)

    def floor(self, xs: Span, ys: Span, z: float, colour: Colour) -> None:
        self.polygon([(xs[0], ys[0], z), (xs[1], ys[0], z), (xs[1], ys[1], z), (xs[0], ys[1], z)], colour)

    def block(self, xs: Span, ys: Span, zs: Span, colour: Colour) -> None:
        for x, light in ((xs[0], 0.95), (xs[1], 0.68)):
            self.polygon(
                [(x, ys[0], zs[0]), (x, ys[1], zs[0]), (x, ys[1], zs[1]), (x, ys[0], zs[1])], tint(colour, light)
            )
        if zs[1] < self.camera.height_m:
            self.floor(xs, ys, zs[1], tint(colour, 1.06))
        self.wall(xs, ys[0], zs, tint(colour, 0.86))

    def drum(self, x: float, y: float, radii: Span, zs: Span, colour: Colour, turns: Span = (-0.3, 0.3)) -> None:
        """The side of an upright cylinder or cone, lit from the left. `turns` is the part of it, 0 being the front."""
        edges = np.linspace(*turns, max(round(48 * (turns[1] - turns[0])), 1) + 1) * math.tau
        low, high = (ring(x, y, z, radius, edges) for radius, z in zip(radii, zs, strict=True))
        facets = np.stack([low[:-1], low[1:], high[1:], high[:-1]], axis=1)
        back_to_front = np.argsort(np.cos(edges[:-1]))
        colours = np.array([tint(colour, 0.78 + 0.26 * math.cos(edge + 0.7)) for edge in edges[:-1]])
        self.polygons(facets[back_to_front], colours[back_to_front])


def lay_over(layer: NDArray[np.float32], below: NDArray[np.float32] | NDArray[np.uint8]) -> NDArray[np.float32]:
    """A finished canvas on top of an RGB picture."""
    return layer[..., :3] + below * (1 - layer[..., 3:])


def ring(x: float, y: float, z: float, radius: ArrayLike, angles_rad: ArrayLike) -> NDArray[np.float64]:
    """(..., 3) points on level circles. Angle 0 is nearest to the camera, and rises to the right."""
    across, along = np.multiply(radius, np.sin(angles_rad)), np.multiply(radius, np.cos(angles_rad))
    return np.stack([x + across, y - along, np.full_like(across, z)], axis=-1)


def _fixed_point(seen: NDArray[np.float64]) -> NDArray[np.int32]:
    """OpenCV counts from the centre of the first pixel."""
    return np.asarray(np.round((seen[..., :2] * SUPERSAMPLING - 0.5) * 2**_FRACTION_BITS), np.int32)
