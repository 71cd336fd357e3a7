"""Scenes from a camera that does not keep still, or does not keep time."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import cv2
import numpy as np

from benchmarks.scenes.light import Rgb
from hebbtrack_workers.simulation.effects import apply_effects
from hebbtrack_workers.simulation.painting import Outline
from hebbtrack_workers.simulation.scene import Scene

Shift = Callable[[float], tuple[float, float]]
"""For a time, how many pixels the picture has moved rightwards and downwards."""


def _settings(scene: Scene) -> dict[str, Any]:
    return {field.name: getattr(scene, field.name) for field in fields(Scene)}


@dataclass(frozen=True, slots=True, kw_only=True)
class ShiftedScene(Scene):
    """Its frames are cut from a wider view, so that what comes in at the edge is real."""

    shift_px: Shift

    @classmethod
    def of(cls, scene: Scene, shift_px: Shift) -> "ShiftedScene":
        return cls(**_settings(scene), shift_px=shift_px)

    def rgb_frames(self) -> Iterator[Rgb]:
        camera, shifts_px = self.camera, np.array([self.shift_px(time_s) for time_s in self.times_s()])
        margin_px = math.ceil(np.abs(shifts_px).max()) + 1
        wider = replace(
            camera,
            width_px=camera.width_px + 2 * margin_px,
            height_px=camera.height_px + 2 * margin_px,
            field_of_view_deg=2 * math.degrees(math.atan((camera.height_px / 2 + margin_px) / camera.focal_px)),
        )
        still = replace(Scene(**_settings(self)), camera=wider, effects=())
        chance = np.random.default_rng(self.seed)
        for time_s, shift_px, rgb in zip(self.times_s(), shifts_px, still.rgb_frames(), strict=True):
            to_frame = np.column_stack([np.eye(2), shift_px - margin_px])
            cut = np.asarray(cv2.warpAffine(rgb, to_frame, (camera.width_px, camera.height_px)), np.uint8)
            yield apply_effects(self.effects, cut, time_s, chance)

    def bounds_px(self, outline: Outline, time_s: float) -> tuple[float, float, float, float]:
        return outline._replace(ends_px=outline.ends_px + self.shift_px(time_s)).bounds()


@dataclass(frozen=True, slots=True)
class UnevenScene(Scene):
    """Frames come in bursts at the scene's rate, between stalls of up to two thirds of a second."""

    @classmethod
    def of(cls, scene: Scene) -> "UnevenScene":
        return cls(**_settings(scene))

    @property
    def frame_count(self) -> int | None:
        return None if self.seconds is None else sum(1 for _ in self.times_s())

    def times_s(self) -> Iterator[float]:
        chance, time_s = random.Random(self.seed), 0.0
        while self.seconds is None or time_s < self.seconds:
            yield time_s
            time_s += chance.uniform(0.25, 0.67) if chance.random() < 0.25 else chance.uniform(0.4, 1.6) / self.fps


def wind(time_s: float) -> tuple[float, float]:
    """A pole that swings and rattles in gusts, by up to five pixels."""
    gust = math.sin(0.55 * time_s) ** 2
    return (
        gust * (3.5 * math.sin(8.2 * time_s) + 1.5 * math.sin(23 * time_s)),
        gust * (2.0 * math.sin(10.7 * time_s + 1) + 1.0 * math.sin(29 * time_s)),
    )


def knock(at_s: float, right_px: float, down_px: float) -> Shift:
    """The view jumps, rings for a moment, and stays where it ends up."""

    def shift_px(time_s: float) -> tuple[float, float]:
        since_s = max(time_s - at_s, 0.0)
        share = 1 - math.exp(-9 * since_s) * math.cos(20 * since_s)
        return share * right_px, share * down_px

    return shift_px
