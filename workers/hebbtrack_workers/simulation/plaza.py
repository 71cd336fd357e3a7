"""Everything in the picture that never moves, drawn once."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.canvas import Canvas, lay_over, ring
from hebbtrack_workers.simulation.painting import Sun
from hebbtrack_workers.simulation.paving import JOINT, draw_paving
from hebbtrack_workers.simulation.street import FACADE_Y_M, draw_street, draw_street_shadows

OPEN_Y_M = 21.0
"""The floor is clear up to here. Actors who go farther are painted over the benches and trees, not behind them."""
CENTRE_M = (0.0, 13.5)

_SKY = (178, 208, 234)
_GREEN, _BRASS, _PAPER = (44, 86, 76), (206, 168, 88), (238, 230, 210)
_STILL_SHADOW_DEPTH = 1.4  # next to an actor's, as no light gets in around big things
_STILL_SHADOW_BLUR = 0.006  # of the frame's height
_GRAIN = 0.012


class Post(NamedTuple):
    """An advertising column. At its default size it wholly hides a person who is close behind it."""

    x_m: float = CENTRE_M[0]
    y_m: float = CENTRE_M[1]
    radius_m: float = 0.45
    height_m: float = 2.9


class Plaza:
    def __init__(self, camera: Camera, sun: Sun, post: Post | None) -> None:
        self._backdrop = _draw_backdrop(camera, sun, post)
        canvas = Canvas(camera)
        if post is not None:
            _draw_post(canvas, post)
        layer = canvas.finish()
        left, top, width, height = cv2.boundingRect((layer[..., 3] > 0).astype(np.uint8))
        self._post_area = np.s_[top : top + height, left : left + width]
        self._post = layer[self._post_area].copy()

    def backdrop(self) -> NDArray[np.uint8]:
        """A new RGB frame of all but the post."""
        return self._backdrop.copy()

    def paint_post(self, rgb: NDArray[np.uint8]) -> None:
        rgb[self._post_area] = lay_over(self._post, rgb[self._post_area]) + 0.5


@lru_cache(maxsize=4)  # it takes as long as some hundreds of frames, and `Plaza` hands out only copies
def _draw_backdrop(camera: Camera, sun: Sun, post: Post | None) -> NDArray[np.uint8]:
    chance = np.random.default_rng(0)  # it is the same plaza in every scene
    horizon_px = camera.project((0, 1e6, 0))[1]
    rows = np.arange(camera.height_px)[:, None, None]
    rgb = np.where(rows < horizon_px, _SKY, JOINT).astype(np.float32)

    paving = Canvas(camera)
    draw_paving(paving, FACADE_Y_M, CENTRE_M, chance)
    rgb = lay_over(paving.finish(), rgb)

    shadows = Canvas(camera)
    draw_street_shadows(shadows)
    if post is not None:
        for z in np.linspace(0, post.height_m, 24):
            shadows.polygon(sun.cast(_rim(post, z, 1.25 * post.radius_m)), (0, 0, 0))
    shade = cv2.GaussianBlur(shadows.finish()[..., 3], (0, 0), _STILL_SHADOW_BLUR * camera.height_px)
    rgb *= 1 - min(_STILL_SHADOW_DEPTH * sun.darkness, 1) * shade[..., None]

    street = Canvas(camera)
    draw_street(street, chance)
    rgb = lay_over(street.finish(), rgb)
    rgb *= chance.normal(1, _GRAIN, (*rgb.shape[:2], 1))
    return np.clip(rgb, 0, 255).astype(np.uint8)


def _rim(post: Post, z_m: float, radius_m: float) -> NDArray[np.float64]:
    return ring(post.x_m, post.y_m, z_m, radius_m, np.linspace(0, math.tau, 48))


def _draw_post(canvas: Canvas, post: Post) -> None:
    x, y, radius, top = post
    side, whole = (radius, radius), (-0.5, 0.5)
    canvas.drum(x, y, (1.15 * radius, 1.15 * radius), (0, 0.1 * top), _GREEN, whole)
    canvas.drum(x, y, (1.15 * radius, radius), (0.1 * top, 0.13 * top), (70, 118, 104), whole)
    canvas.drum(x, y, side, (0.13 * top, top), _GREEN, whole)
    canvas.drum(x, y, side, (0.17 * top, 0.9 * top), _PAPER)
    posters = (
        ((-0.24, -0.01), (0.56, 0.87), (214, 110, 84)),
        ((0.01, 0.24), (0.48, 0.87), (84, 128, 160)),
        ((-0.24, -0.01), (0.2, 0.53), (226, 186, 96)),
        ((0.01, 0.24), (0.2, 0.45), (132, 160, 122)),
    )
    for (start, end), (low, high), colour in posters:
        canvas.drum(x, y, side, (low * top, high * top), colour, (start, end))
        for line, length in enumerate((0.1, 0.16)):
            z = (low + 0.03 + 0.035 * line) * top
            canvas.drum(x, y, side, (z, z + 0.014 * top), _PAPER, (start + 0.03, start + 0.03 + length))
    canvas.drum(x, y, (1.3 * radius, 1.3 * radius), (top - 0.07, top), _BRASS, whole)
    dome = ((1.3, 0.0), (0.9, 0.16), (0.7, 0.36), (0.4, 0.5), (0.08, 0.58), (0.0, 0.85))
    for (wide, low), (narrow, high) in pairwise(dome):
        canvas.drum(x, y, (wide * radius, narrow * radius), (top + low, top + high), (70, 124, 108), whole)
