"""Background subtraction on Y'CbCr planes (3 x rows x columns), with a soft output."""

import math
from typing import NamedTuple

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles, kernel

BLACK, GREY = 16.0, 128.0
CHROMA_WEIGHT = 2.0  # chroma spans less of its range than luma does, and shadows leave it alone
NOISE_MARGIN = 3.0  # times a pixel's mean deviation
MAX_NOISE = 25.0  # so that a pixel which once flickered wildly is not blind for long
# The least change that counts, in luma levels: a constant, and shares of the scene's and the pixel's own brightness.
LEAST_CHANGE, SCENE_SHARE, BRIGHTER_SHARE = 2.0, 0.05, 0.07
DARKER_SHARE = 0.16  # more than for a brighter pixel, since soft shadows darken
SOFT_FROM, SOFT_TO = 0.7, 1.4  # in thresholds: where the output leaves 0, and reaches 255
CALM = 0.6  # in thresholds: a smaller change since the last frame is no movement

ADAPT_S = 1.0  # a cloud creeps up on a pixel and is followed; a target arrives at once and is not
HELD_SLOWDOWN = 0.1  # for the pixels under a track that look like background, but may be camouflage
COVERED_SLOWDOWN = 0.03  # for foreground that no track holds
NOISE_ADAPT_S = 5.0
SETTLE_S = 3.0  # what stays still this long, and no track holds, is scenery
GHOST_MARGIN_S = 0.3
GAIN_STEP_PX = 8
GAIN_RANGE = 8.0
GAIN_MEMORY_S = 30.0  # after this long, a new exposure is the normal one


class Difference(NamedTuple):
    planes: Bytes
    """The picture at the background's exposure, so that targets keep their colours when the light changes."""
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
        self.gain = 1.0
        """The exposure of the last picture, relative to `colour`."""
        self.brightness = GREY
        self._age_s = 0.0 if noise is None else SETTLE_S
        self._seen_s: Singles = np.full_like(self.noise, self._age_s)
        self._still_s: Singles = np.zeros_like(self.noise)
        self._previous: Bytes = planes[0]

    def subtract(self, planes: Bytes, held: Bytes, elapsed_s: float) -> Difference:
        """Compare, and learn from all but the targets where `held` is 1. With no time elapsed, nothing is learned."""
        self._age_s += elapsed_s
        self.gain, self.brightness = exposure(planes[0], self.colour[0], held)
        result = Difference(np.empty_like(planes), np.empty_like(held))
        step(
            planes.reshape(3, -1),
            self._previous.ravel(),
            held.ravel(),
            self.colour.reshape(3, -1),
            self.noise.ravel(),
            self._seen_s.ravel(),
            self._still_s.ravel(),
            result.planes.reshape(3, -1),
            result.foreground.ravel(),
            self.gain,
            self.gain ** min(elapsed_s / GAIN_MEMORY_S, 1.0),
            LEAST_CHANGE / self.gain + SCENE_SHARE * self.brightness,
            elapsed_s,
            self._rate(elapsed_s, ADAPT_S),
            self._rate(elapsed_s, NOISE_ADAPT_S),
        )
        self._previous = result.planes[0]
        return result

    def relearned(self, planes: Bytes, held: Bytes) -> "Background":
        """A new start from `planes`. What lies behind the `held` targets is guessed from how other colours changed."""
        y, u, v = self.colour.reshape(3, -1) / 255
        terms = np.stack([np.ones_like(y), y, y * y, u, v], axis=1)
        hidden = held.ravel() > 0
        sample = np.flatnonzero(~hidden)[::37]
        pixels = planes.reshape(3, -1).copy()
        mapping = np.linalg.lstsq(terms[sample], pixels[:, sample].T, rcond=1e-4)[0]
        pixels[:, hidden] = np.clip(terms[hidden] @ mapping, 0, 255).T
        return Background(pixels.reshape(planes.shape))

    def _rate(self, elapsed_s: float, memory_s: float) -> float:
        """A plain mean while the model is young, and a fading one after."""
        return 1 - math.exp(-elapsed_s / min(memory_s, self._age_s + 0.1))


@kernel
def exposure(luma: Bytes, model: Singles, held: Bytes) -> tuple[float, float]:
    """The median ratio of the picture's luma to the model's, and the model's mean luma above black."""
    ratios = np.empty((luma.shape[0] // GAIN_STEP_PX + 1) * (luma.shape[1] // GAIN_STEP_PX + 1), np.float32)
    count, total = 0, 0.0
    for row in range(GAIN_STEP_PX // 2, luma.shape[0], GAIN_STEP_PX):
        for column in range(GAIN_STEP_PX // 2, luma.shape[1], GAIN_STEP_PX):
            if not held[row, column]:
                light = max(model[row, column] - BLACK, 1.0)
                ratios[count] = max(luma[row, column] - BLACK, 1.0) / light
                total += light
                count += 1
    if count == 0:
        return 1.0, GREY
    return min(max(float(np.median(ratios[:count])), 1 / GAIN_RANGE), GAIN_RANGE), max(total / count, 20.0)


@kernel
def step(
    planes: Bytes,
    previous: Bytes,
    held: Bytes,
    colour: Singles,
    noise: Singles,
    seen_s: Singles,
    still_s: Singles,
    balanced: Bytes,
    foreground: Bytes,
    gain: float,
    drift: float,
    least: float,
    elapsed_s: float,
    rate: float,
    noise_rate: float,
) -> None:
    """Compare and learn over flattened pixels, in single precision and without branches, so that the loops vectorise.

    The picture is divided by `gain`, and the model is multiplied by `drift`.
    """
    f = np.float32
    for plane in range(3):
        zero, given, out = f(GREY if plane else BLACK), planes[plane], balanced[plane]
        for i in range(len(held)):
            out[i] = np.uint8(np.int32(min(max((f(given[i]) - zero) * f(1 / gain) + zero + f(0.5), f(0)), f(255))))
    y, u, v = planes[0], planes[1], planes[2]
    model_y, model_u, model_v = colour[0], colour[1], colour[2]
    for i in range(len(held)):
        light, blue, red = model_y[i] - f(BLACK), model_u[i] - f(GREY), model_v[i] - f(GREY)
        now = (f(y[i]) - f(BLACK)) * f(1 / gain)
        dy, du, dv = now - light, (f(u[i]) - f(GREY)) * f(1 / gain) - blue, (f(v[i]) - f(GREY)) * f(1 / gain) - red
        threshold = max(f(NOISE_MARGIN) * noise[i], f(least) + f(BRIGHTER_SHARE) * abs(light))
        luma = dy * threshold / max(threshold, f(least) + f(DARKER_SHARE) * light) if dy < 0 else dy
        distance = np.sqrt(luma * luma + f(CHROMA_WEIGHT**2) * (du * du + dv * dv))
        sure = min(max((distance / threshold - f(SOFT_FROM)) * f(1 / (SOFT_TO - SOFT_FROM)), f(0)), f(1))
        foreground[i] = np.uint8(np.int32(sure * f(255)))

        free, plain = f(1) - f(held[i]), f(1) - sure
        calm = abs(min(now + f(BLACK), f(255)) - f(previous[i])) < f(CALM) * threshold
        resting = f(calm & (sure > f(0.5)))  # a factor, not a choice: a conditional load is five times slower
        still = (still_s[i] + f(elapsed_s)) * free * resting
        seen = min(seen_s[i] + f(elapsed_s) * plain, f(SETTLE_S))
        settled = still > seen + f(GHOST_MARGIN_S)
        share = f(rate) * (free * (plain + f(COVERED_SLOWDOWN) * sure) + f(HELD_SLOWDOWN) * (f(1) - free) * plain)
        share = f(1) if settled else share
        model_y[i] = f(BLACK) + f(drift) * (light + share * dy)
        model_u[i] = f(GREY) + f(drift) * (blue + share * du)
        model_v[i] = f(GREY) + f(drift) * (red + share * dv)
        # Foreground that is calm is an object. Only what flickers is noise.
        heed = f(noise_rate) * free * (f(1) - resting)
        noise[i] += heed * (min(distance, threshold, f(MAX_NOISE)) - noise[i])
        seen_s[i] = min(still, f(SETTLE_S)) if settled else seen
        still_s[i] = f(0) if settled else still
