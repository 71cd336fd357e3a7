"""Things in the picture that are no target. The numbers here are a drawing, in metres or in fractions of the frame."""

import math
from datetime import datetime, timedelta

import cv2
import numpy as np

from benchmarks.scenes.light import Rgb
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.canvas import Canvas, lay_over
from hebbtrack_workers.simulation.street import draw_foliage

SHOT_S = 1.7  # between the screen's cuts


def clock(rgb: Rgb, time_s: float, chance: np.random.Generator) -> Rgb:
    """It passes midnight on New Year's Eve, so that every digit changes."""
    now = datetime(2025, 12, 31, 23, 59, 55) + timedelta(seconds=time_s)
    text, rows = f"{now:%Y-%m-%d %H:%M:%S}.{now.microsecond // 10_000:02}", rgb.shape[0]
    for shift, colour in ((2, (0, 0, 0)), (0, (255, 255, 255))):
        corner = (rows // 30 + shift, rows - rows // 24 + shift)
        cv2.putText(rgb, text, corner, cv2.FONT_HERSHEY_SIMPLEX, rows / 480, colour, 2, cv2.LINE_AA)
    return rgb


def rain(rgb: Rgb, time_s: float, chance: np.random.Generator) -> Rgb:
    """Drops fall too fast to be in two frames. A few are close to the lens, and leave long, thick streaks."""
    wet = rgb.copy()
    for count, length, thickness in ((450, 0.045, 1), (14, 0.16, 2)):
        tops = chance.uniform(-0.1, 1, (count, 2)) * rgb.shape[1::-1]
        falls = chance.uniform(0.5, 1.3, (count, 1)) * length * rgb.shape[0] * np.array([0.25, 1])
        streaks = np.stack([tops, tops + falls], axis=1).astype(np.int32)
        cv2.polylines(wet, list(streaks), False, (225, 230, 238), thickness, cv2.LINE_AA)
    return np.asarray(cv2.addWeighted(rgb, 0.55, wet, 0.45, 0), np.uint8)


class Snow:
    """Unlike rain, each flake can be followed down the frame. The nearer it is, the larger and faster."""

    def __init__(self, seed: int) -> None:
        chance = np.random.default_rng(seed)
        self._starts = chance.random((420, 2))
        self._nearness = 1 / chance.uniform(1, 200, len(self._starts)) ** (1 / 3)

    def __call__(self, rgb: Rgb, time_s: float, chance: np.random.Generator) -> Rgb:
        drift = 0.1 * time_s + 0.04 * np.sin(1.7 * time_s + 40 * self._starts[:, 1])
        travel = np.column_stack([drift, np.full_like(drift, 0.55 * time_s)]) * self._nearness[:, None]
        centres = ((self._starts + travel) % 1 * rgb.shape[1::-1]).astype(int)
        snowy = rgb.copy()
        for centre, nearness in zip(centres.tolist(), self._nearness.tolist(), strict=True):
            cv2.circle(snowy, centre, round(0.016 * rgb.shape[0] * nearness), (250, 250, 255), cv2.FILLED, cv2.LINE_AA)
        return np.asarray(cv2.addWeighted(rgb, 0.25, snowy, 0.75, 0), np.uint8)


def screen(rgb: Rgb, time_s: float, chance: np.random.Generator) -> Rgb:
    """A billboard that plays advertisements: in each shot the background pans, and something glides across it."""
    rows, columns = rgb.shape[:2]
    display = rgb[rows // 25 : rows // 4, columns * 3 // 5 : columns * 4 // 5]
    height, width = display.shape[:2]
    shot, progress = divmod(time_s / SHOT_S, 1)
    director = np.random.default_rng(int(shot))
    panorama = cv2.resize(director.integers(0, 256, (4, 12, 3), np.uint8), (2 * width, height))
    picture = panorama[:, round(progress * width) :][:, :width].copy()
    centre = round(np.interp(progress, (0, 1), director.permutation([0.1, 0.9])) * width), height // 2
    cv2.ellipse(picture, centre, (height // 6, height // 3), 0, 0, 360, director.integers(0, 256, 3).tolist(), -1)
    display[:] = cv2.rectangle(picture, (0, 0), (width - 1, height - 1), (20, 20, 22), 3)
    return rgb


class SwayingTree:
    """A tree in the open. Gusts bend it by up to half a metre at the top, and its leaves flutter."""

    def __init__(self, camera: Camera, x_m: float, y_m: float) -> None:
        canvas, chance = Canvas(camera), np.random.default_rng(0)
        canvas.drum(x_m, y_m, (0.14, 0.08), (0, 2.8), (104, 82, 62))
        for bough in chance.normal((x_m, y_m, 3.2), (0.8, 0.4, 0.55), (10, 3)):
            draw_foliage(canvas, tuple(bough), (0.65, 0.6, 0.5), 0.06, chance)
        layer = canvas.finish()
        self._px_per_m = camera.focal_px / float(camera.project((x_m, y_m, 3.2))[2])
        left, top, width, height = cv2.boundingRect((layer[..., 3] > 0).astype(np.uint8))
        room = round(0.6 * self._px_per_m)
        self._area = np.s_[max(top - room, 0) : top + height, max(left - room, 0) : left + width + room]
        self._layer = layer[self._area]

    def __call__(self, rgb: Rgb, time_s: float, chance: np.random.Generator) -> Rgb:
        rows, columns = np.indices(self._layer.shape[:2], np.float32)
        gust = 0.6 + 0.4 * math.sin(0.9 * time_s)
        reach_px = gust * self._px_per_m * (1 - rows / len(self._layer)) ** 1.5
        bend = 0.5 * math.sin(2.9 * time_s) + 0.1 * np.sin(8 * time_s + rows / 7 + columns / 11)
        flutter = 0.1 * np.sin(11 * time_s + columns / 6)
        bent = cv2.remap(self._layer, columns + reach_px * bend, rows + reach_px * flutter, cv2.INTER_LINEAR)
        rgb[self._area] = lay_over(np.asarray(bent, np.float32), rgb[self._area])
        return rgb


class Road:
    """Asphalt from side to side between two depths, with a dashed line down its middle."""

    def __init__(self, camera: Camera, near_m: float, far_m: float) -> None:
        canvas, middle_m = Canvas(camera), (near_m + far_m) / 2
        canvas.floor((-30, 30), (near_m - 0.2, far_m + 0.2), 0, (150, 150, 148))
        canvas.floor((-30, 30), (near_m, far_m), 0, (88, 90, 94))
        for x_m in range(-30, 30, 4):
            canvas.floor((x_m, x_m + 2), (middle_m - 0.07, middle_m + 0.07), 0, (226, 226, 220))
        layer = canvas.finish()
        self._cover = (layer[..., 3] > 0.5).astype(np.uint8)
        wear = np.random.default_rng(0).normal(1, 0.03, (*layer.shape[:2], 1))
        self._asphalt = np.clip(wear * layer[..., :3] / np.maximum(layer[..., 3:], 0.5), 0, 255).astype(np.uint8)

    def __call__(self, rgb: Rgb, time_s: float, chance: np.random.Generator) -> Rgb:
        return np.asarray(cv2.copyTo(self._asphalt, self._cover, rgb), np.uint8)
