"""The far side of the plaza: shops, trees and benches. The numbers here are a drawing, in metres."""

from itertools import cycle, pairwise
from typing import NamedTuple

import numpy as np

from hebbtrack_workers.simulation.actor import Colour
from hebbtrack_workers.simulation.canvas import Canvas, tint

FACADE_Y_M = 25.0
_HOUSE_M = 6.0
_FURNITURE_Y_M = 22.4
_TREES_X_M = (-21.0, -9.0, 9.0, 21.0)
_PLANTERS_X_M = (-15.0, -3.0, 3.0, 15.0)
_BENCHES_X_M = (-11.6, -6.2, 6.2, 11.6)
_CREAM, _STONE, _IRON, _WOOD = (246, 240, 226), (196, 190, 180), (52, 60, 62), (168, 116, 72)
_GLASS, _LAMPLIGHT = (70, 92, 108), (238, 200, 132)
_LEAF_SHADE, _LEAF_SUN = np.array((38, 80, 48)), np.array((150, 188, 84))
_FLOWERS = ((236, 96, 120), (250, 214, 92), (248, 244, 240), (176, 120, 214))


class _House(NamedTuple):
    wall: Colour
    joinery: Colour
    awning: Colour


_HOUSES = (
    _House((226, 196, 150), (58, 92, 84), (52, 122, 104)),
    _House((200, 128, 104), (72, 58, 54), (226, 172, 66)),
    _House((236, 226, 206), (54, 74, 108), (190, 70, 62)),
    _House((168, 190, 188), (96, 62, 50), (62, 98, 150)),
    _House((232, 204, 186), (66, 70, 74), (140, 66, 84)),
)


def draw_street(canvas: Canvas, chance: np.random.Generator) -> None:
    for left, house in zip(np.arange(-7.5, 7) * _HOUSE_M, cycle(_HOUSES)):
        _draw_house(canvas, left, house, chance)
    for x in _BENCHES_X_M:
        _draw_bench(canvas, x)
    for x in _PLANTERS_X_M:
        _draw_planter(canvas, x, 0.8, chance)
    for x in _TREES_X_M:
        canvas.drum(x, _FURNITURE_Y_M, (0.13, 0.08), (0.3, 2.8), (104, 82, 62))
        _draw_planter(canvas, x, 0.6, chance)
        for bough in chance.normal((x, _FURNITURE_Y_M, 3.5), (0.7, 0.4, 0.45), (12, 3)):
            draw_foliage(canvas, tuple(bough), (0.75, 0.7, 0.6), 0.085, chance)


def draw_street_shadows(canvas: Canvas) -> None:
    shade = (0, 0, 0)
    canvas.floor((-45, 45), (FACADE_Y_M - 0.7, FACADE_Y_M), 0, shade)
    for x in _BENCHES_X_M + _PLANTERS_X_M:
        canvas.floor((x - 0.85, x + 1.1), (_FURNITURE_Y_M - 0.5, _FURNITURE_Y_M + 0.6), 0, shade)
    for x in _TREES_X_M:
        canvas.floor((x - 0.8, x + 2.2), (_FURNITURE_Y_M - 0.6, _FURNITURE_Y_M + 1.6), 0, shade)


def _draw_house(canvas: Canvas, left: float, house: _House, chance: np.random.Generator) -> None:
    y, right = FACADE_Y_M, left + _HOUSE_M
    eaves = chance.uniform(9.6, 10.8)
    canvas.wall((left, right), y, (0, eaves), house.wall)
    canvas.wall((left, right), y, (0, 0.35), tint(_STONE, 0.85))
    canvas.wall((left, left + 0.06), y, (0, eaves), tint(house.wall, 0.75))
    for z in (3.45, eaves):
        canvas.wall((left, right), y, (z - 0.1, z), tint(house.wall, 0.8))
        canvas.wall((left, right), y, (z, z + 0.16), _CREAM)
    for x in left + np.array([0.75, 2.55, 4.35]):
        for z in (4.1, 7.0):
            canvas.wall((x - 0.3, x + 1.2), y, (z, z + 1.6), tint(house.joinery, 1.35))
            _draw_window(canvas, x, x + 0.9, z, z + 1.6, _CREAM)
    canvas.wall((left + 0.35, right - 0.35), y, (0, 3.0), house.joinery)
    for start, end in pairwise(left + np.linspace(0.5, 4.2, 4)):
        _draw_window(canvas, start, end, 0.6, 2.6, house.joinery)
        shelf = np.linspace((start + 0.3, y, 0.82), (end - 0.3, y, 0.82), 3)
        canvas.balls(shelf, 0.12, chance.choice(_FLOWERS, 3) * 0.8)
        canvas.balls([((start + end) / 2, y, 1.75)], 0.07, [_LAMPLIGHT])
    canvas.wall((left + 4.4, right - 0.55), y, (0.05, 2.5), tint(house.joinery, 1.35))
    _draw_window(canvas, left + 4.5, right - 0.65, 0.9, 2.4, house.joinery)
    stripes = pairwise(np.linspace(left + 0.25, right - 0.25, 18))
    for (start, end), colour in zip(stripes, cycle((house.awning, _CREAM))):
        canvas.polygon([(start, y, 3.15), (end, y, 3.15), (end, y - 1, 2.6), (start, y - 1, 2.6)], colour)
        canvas.wall((start, end), y - 1, (2.4, 2.6), tint(colour, 0.84))


def _draw_window(canvas: Canvas, left: float, right: float, sill: float, head: float, frame: Colour) -> None:
    canvas.wall((left, right), FACADE_Y_M, (sill, head), frame)
    for index, zs in enumerate(pairwise(np.linspace(sill + 0.06, head - 0.06, 9))):
        canvas.wall((left + 0.06, right - 0.06), FACADE_Y_M, zs, tint(_GLASS, 1.5 - 0.11 * index))


def _draw_bench(canvas: Canvas, x: float) -> None:
    y, length = _FURNITURE_Y_M, (x - 0.9, x + 0.9)
    for leg in (x - 0.78, x + 0.72):
        canvas.block((leg, leg + 0.06), (y + 0.2, y + 0.26), (0, 0.9), _IRON)
        canvas.block((leg, leg + 0.06), (y - 0.25, y + 0.2), (0, 0.42), _IRON)
    for z in (0.56, 0.76):
        canvas.block(length, (y + 0.16, y + 0.2), (z, z + 0.13), _WOOD)
    canvas.block(length, (y - 0.3, y + 0.16), (0.42, 0.48), _WOOD)


def _draw_planter(canvas: Canvas, x: float, half_width: float, chance: np.random.Generator) -> None:
    y = _FURNITURE_Y_M
    canvas.block((x - half_width, x + half_width), (y - 0.4, y + 0.4), (0, 0.45), _STONE)
    draw_foliage(canvas, (x, y, 0.66), (half_width, 0.38, 0.26), 0.06, chance)
    blooms = chance.uniform((x - 0.8 * half_width, y - 0.4, 0.6), (x + 0.8 * half_width, y + 0.1, 0.92), (36, 3))
    canvas.balls(blooms, 0.04, chance.choice(_FLOWERS, len(blooms)))


def draw_foliage(
    canvas: Canvas, centre: tuple[float, ...], reach: tuple[float, ...], leaf_m: float, chance: np.random.Generator
) -> None:
    """Leaves all over an ellipsoid, far ones first, lit from the upper left."""
    outward = chance.normal(size=(420, 3))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    outward = outward[np.argsort(-outward[:, 1])]
    sunlit = np.clip(0.42 + outward @ (-0.25, -0.1, 0.38) + chance.normal(0, 0.1, len(outward)), 0, 1)
    leaves = centre + outward * reach * chance.uniform(0.75, 1.05, (len(outward), 1))
    canvas.balls(leaves, leaf_m, _LEAF_SHADE + sunlit[:, None] * (_LEAF_SUN - _LEAF_SHADE))
