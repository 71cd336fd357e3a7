"""Background subtraction on Y'CbCr planes (3 x rows x columns), with a soft output."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from hebbtrack_models import lighting
from hebbtrack_models.arrays import Bytes, Real, Singles, kernel
from hebbtrack_models.lighting import BLACK, GREY

CHROMA_WEIGHT = 2.0  # chroma spans less of its range than luma does, and shadows leave it alone
NOISE_MARGIN = 2.6  # times a pixel's mean deviation
GRAIN_MARGIN = 2.4  # times the whole picture's, which follows a sudden change of gain
GRAINY = 0.06  # of the brightness: above this, detail is given up for less noise
MAX_NOISE = 25.0  # so that a pixel which once flickered wildly is not blind for long
# The least change that counts, in luma levels: a constant, and shares of the scene's and the pixel's own brightness.
LEAST_CHANGE, SCENE_SHARE, BRIGHTER_SHARE = 2.0, 0.05, 0.07
DARKER_SHARE = 0.16  # more than for a brighter pixel, since soft shadows darken
SOFT_FROM, SOFT_TO = 0.7, 1.4  # in thresholds: where the output leaves 0, and reaches 255
SHADOW_SPREAD, SHADOW_TINT = 0.12, 9.0  # how near a pixel must be to a hard shadow's depth and colour
SHADOW_FOREGROUND = 50  # such a pixel joins no blob, but still counts a little for a target of that very colour
CALM = 0.6  # in thresholds: a pixel this near to the colour that has been covering it has not moved

ADAPT_S = 1.0  # a cloud creeps up on a pixel and is followed; a target arrives at once and is not
HELD_SLOWDOWN = 0.1  # for the pixels under a track that look like background, but may be camouflage
COVERED_SLOWDOWN = 0.03  # for foreground that no track holds
NOISE_ADAPT_S = 5.0
SETTLE_S = 3.0  # what stays still this long, and no track holds, is scenery
GHOST_MARGIN_S = 0.3
SURVEY_STEP_PX = 13
LIGHT_MEMORY_S, LIGHT_STEP_S = 30.0, 2.0  # after this long a new light is the normal one; it gets there in steps


class Difference(NamedTuple):
    planes: Bytes
    """The picture in the background's light, so that targets keep their colours when the light changes."""
    foreground: Bytes
    """How surely each pixel is foreground, from 0 to 255."""


class Background:
    """Each pixel's colour and noise.

    A pixel takes a new colour once that has been still for longer than the old one was seen. So the ghosts of people in
    the first frame, who stood there only for a moment, clear in a moment.
    """

    def __init__(self, planes: Bytes, noise: Singles | None = None) -> None:
        """From a first picture or, with its `noise`, from one that is known to show the empty scene."""
        self.colour: Singles = planes.astype(np.float32)
        self.noise: Singles = np.zeros(planes.shape[1:], np.float32) if noise is None else noise.astype(np.float32)
        self.light = lighting.even_field(*self.noise.shape)
        """Of the last picture, relative to `colour`."""
        self._light_step_s = 0.0
        self.brightness = GREY
        self._age_s = 0.0 if noise is None else SETTLE_S
        self._seen_s: Singles = np.full_like(self.noise, self._age_s)
        self._still_s: Singles = np.zeros_like(self.noise)
        self._rival: Bytes = planes[0].copy()

    def subtract(self, planes: Bytes, held: Bytes, elapsed_s: float, shadow_depth: float = 0.0) -> Difference:
        """Compare, and learn from all but the targets where `held` is 1. With no time elapsed, nothing is learned."""
        self._age_s += elapsed_s
        self._light_step_s += elapsed_s
        if self._light_step_s >= LIGHT_STEP_S:
            lighting.apply(self.colour, self.light, self._light_step_s / LIGHT_MEMORY_S)
            self._light_step_s = 0.0
        self.light = lighting.estimate(planes, self.colour, held, self.light)
        planes = lighting.remove(planes, self.light, self.colour)
        self.brightness, grain = survey(planes, self.colour)
        if grain > GRAINY * self.brightness:
            planes = np.stack([_smoothed(plane, model) for plane, model in zip(planes, self.colour, strict=True)])
            grain = survey(planes, self.colour)[1]
        foreground = np.empty_like(held)
        step(
            planes.reshape(3, -1),
            self._rival.ravel(),
            held.ravel(),
            self.colour.reshape(3, -1),
            self.noise.ravel(),
            self._seen_s.ravel(),
            self._still_s.ravel(),
            foreground.ravel(),
            grain,
            shadow_depth,
            LEAST_CHANGE + SCENE_SHARE * self.brightness,
            elapsed_s,
            self._rate(elapsed_s, ADAPT_S),
            self._rate(elapsed_s, NOISE_ADAPT_S),
        )
        return Difference(planes, foreground)

    def as_lit(self) -> Bytes:
        """The empty scene in the last picture's light."""
        return _lit(self.colour.copy(), self.light)

    def relearned(self, planes: Bytes, held: Bytes) -> "Background":
        """A new start from `planes`. What lies behind the `held` targets is guessed from how other colours changed."""
        y, u, v = self.colour.reshape(3, -1) / 255
        terms = np.stack([np.ones_like(y), y, y * y, u, v], axis=1)
        sample = np.flatnonzero(held.ravel() == 0)[::SURVEY_STEP_PX]
        mapping = np.linalg.lstsq(terms[sample], planes.reshape(3, -1)[:, sample].T, rcond=1e-4)[0]
        guess = np.ascontiguousarray((terms @ mapping).T, np.float32).reshape(planes.shape)
        return Background(np.where(held, _lit(guess, lighting.estimate(planes, guess, held, 0 * self.light)), planes))

    def _rate(self, elapsed_s: float, memory_s: float) -> float:
        """A plain mean while the model is young, and a fading one after."""
        return 1 - math.exp(-elapsed_s / min(memory_s, self._age_s + 0.1))


def _smoothed(plane: Bytes, model: Singles) -> Bytes:
    """Only the difference is blurred, so that the scene's own edges stay as sharp as the model's."""
    return np.asarray(cv2.add(cv2.blur(plane - model, (3, 3)), model, dtype=cv2.CV_8U), np.uint8)


def _lit(colour: Singles, light: Singles) -> Bytes:
    lighting.apply(colour, light, 1.0)
    return np.asarray(np.clip(colour + 0.5, 0, 255), np.uint8)


@kernel
def survey(planes: Bytes, colour: Singles) -> tuple[float, float]:
    """The model's mean luma above black, and the median distance from it: the noise of this very picture."""
    counts = np.zeros(4 * int(MAX_NOISE) + 1)
    total = 0.0
    for y in range(SURVEY_STEP_PX // 2, planes.shape[1], SURVEY_STEP_PX):
        for x in range(SURVEY_STEP_PX // 2, planes.shape[2], SURVEY_STEP_PX):
            chroma = (planes[1, y, x] - colour[1, y, x]) ** 2 + (planes[2, y, x] - colour[2, y, x]) ** 2
            distance = np.sqrt((planes[0, y, x] - colour[0, y, x]) ** 2 + CHROMA_WEIGHT**2 * chroma)
            counts[int(4 * min(distance, MAX_NOISE))] += 1
            total += colour[0, y, x] - BLACK
    below = np.cumsum(counts)
    return max(total / below[-1], 20.0), np.searchsorted(below, below[-1] / 2) / 4


@kernel
def _is_shaded(depth: Real, light: float, model_u: float, model_v: float, dy: float, du: float, dv: float) -> bool:
    """Whether a pixel is the model's colour with only `depth` of its light."""
    f = np.float32
    lost = f(1) - f(depth)
    tint = abs(du + lost * (f(model_u) - f(GREY))) + abs(dv + lost * (f(model_v) - f(GREY)))
    return bool((abs(dy + lost * light) < f(SHADOW_SPREAD) * light) & (tint < f(SHADOW_TINT)))


@kernel
def step(
    planes: Bytes,
    rival: Bytes,
    held: Bytes,
    colour: Singles,
    noise: Singles,
    seen_s: Singles,
    still_s: Singles,
    foreground: Bytes,
    grain: float,
    shadow_depth: float,
    least: float,
    elapsed_s: float,
    rate: float,
    noise_rate: float,
) -> None:
    """Compare and learn over flattened pixels, in single precision and without branches, so that it vectorises."""
    f = np.float32
    y, u, v = planes[0], planes[1], planes[2]
    model_y, model_u, model_v = colour[0], colour[1], colour[2]
    for i in range(len(held)):
        light = model_y[i] - f(BLACK)
        dy, du, dv = f(y[i]) - model_y[i], f(u[i]) - model_u[i], f(v[i]) - model_v[i]
        noisy = max(f(NOISE_MARGIN) * noise[i], f(GRAIN_MARGIN * grain))
        threshold = max(noisy, f(least) + f(BRIGHTER_SHARE) * abs(light))
        darker = max(threshold, f(least) + f(DARKER_SHARE) * light) if dy < 0 else threshold
        inverse = f(1) / (threshold * darker)  # one division serves both thresholds
        luma, chroma = dy * threshold * inverse, f(CHROMA_WEIGHT) * darker * inverse
        excess = np.sqrt(luma * luma + chroma * chroma * (du * du + dv * dv))
        sure = min(max((excess - f(SOFT_FROM)) * f(1 / (SOFT_TO - SOFT_FROM)), f(0)), f(1))
        shaded = shadow_depth > 0 and _is_shaded(f(shadow_depth), light, model_u[i], model_v[i], dy, du, dv)
        foreground[i] = np.uint8(np.int32(sure * (f(255) - f(255 - SHADOW_FOREGROUND) * f(shaded))))

        # Conditions are factors here, not choices: a conditional load is five times slower.
        free, plain, covered = f(1) - f(held[i]), f(1) - sure, f(sure > f(0.5))
        resting = covered * f(abs(f(y[i]) - f(rival[i])) < f(CALM) * threshold)
        # A majority vote for the rival colour, so that passers-by delay it and do not make it start over.
        still = covered * max(still_s[i] + f(elapsed_s) * free * (f(2) * resting - f(1)), f(0))
        rival[i] = np.uint8(np.int32(f(y[i]) + f(still > 0) * (f(1) - resting) * (f(rival[i]) - f(y[i]))))
        seen = min(seen_s[i] + f(elapsed_s) * plain, f(SETTLE_S))
        settled = still * resting * free > seen + f(GHOST_MARGIN_S)
        share = f(rate) * (free * (plain + f(COVERED_SLOWDOWN) * sure) + f(HELD_SLOWDOWN) * (f(1) - free) * plain)
        share = f(1) if settled else share
        model_y[i] += share * dy
        model_u[i] += share * du
        model_v[i] += share * dv
        # Foreground that is calm is an object. Only what flickers is noise.
        heed = f(noise_rate) * free * (f(1) - resting)
        noise[i] += heed * (min(min(excess, f(1)) * threshold, f(MAX_NOISE)) - noise[i])
        seen_s[i] = min(still, f(SETTLE_S)) if settled else seen
        still_s[i] = f(0) if settled else still
