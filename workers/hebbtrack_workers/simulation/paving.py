"""The plaza's floor. The numbers here are a drawing, in metres."""

import math

import numpy as np

from hebbtrack_workers.simulation.canvas import Canvas, ring

JOINT = (176, 166, 150)
_SLAB, _BAND = (208, 198, 180), (184, 178, 170)
_SAND, _CLAY, _SLATE = (218, 206, 184), (200, 164, 138), (168, 170, 170)
_ROSETTE = (_CLAY, _SAND, _SAND, _SLATE, _SAND, _SAND, _SAND, _CLAY, _SAND, _SLATE)
_SLAB_M, _RING_M, _JOINT_M = 0.75, 0.42, 0.022


def draw_paving(canvas: Canvas, far_y: float, centre: tuple[float, float], chance: np.random.Generator) -> None:
    """Slabs on the diagonal up to `far_y`, around a rosette at `centre`."""
    across, along = (axis.ravel() for axis in np.mgrid[-52:52, -52:52])
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (_SLAB_M - _JOINT_M)
    upright = np.stack([across, along], axis=-1)[:, None] * _SLAB_M + corners - (_SLAB_M - _JOINT_M) / 2
    slabs = upright @ np.array([[1, 1, 0], [-1, 1, 0]]) / math.sqrt(2) + (*centre, 0)
    colours = np.where(((across % 8 == 4) | (along % 8 == 4))[:, None], _BAND, _SLAB)
    near = slabs[..., 1].min(axis=1) < far_y
    canvas.polygons(slabs[near], (colours * chance.normal(1, 0.018, (len(colours), 1)))[near])
    _draw_rosette(canvas, centre, chance)


def _draw_rosette(canvas: Canvas, centre: tuple[float, float], chance: np.random.Generator) -> None:
    circle = np.linspace(0, math.tau, 96)
    canvas.polygon(ring(*centre, 0, _RING_M * (len(_ROSETTE) + 1), circle), JOINT)
    canvas.polygon(ring(*centre, 0, _RING_M - _JOINT_M, circle), _SLATE)
    for index, colour in enumerate(_ROSETTE, 1):
        inner, outer = index * _RING_M, (index + 1) * _RING_M - _JOINT_M
        count = round(math.tau * outer / 0.6)
        starts = (np.arange(count) + chance.random()) * math.tau / count
        sweep = math.tau / count - _JOINT_M / outer
        angles = starts[:, None] + np.array([0, 0, 0.5, 1, 1]) * sweep
        stones = ring(*centre, 0, (inner, outer, outer, outer, inner), angles)
        canvas.polygons(stones, colour * chance.normal(1, 0.022, (count, 1)))
