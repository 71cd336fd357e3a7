"""Background subtraction on Y'CbCr planes (3 x rows x columns), with a soft output."""

import math

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles, kernel

BLACK = 16.0
CHROMA_WEIGHT = 2.0  # chroma spans less of its range than luma does, and shadows leave it alone
NOISE_MARGIN = 3.0  # times a pixel's mean deviation
# The least change that counts, in luma levels: a constant, and shares of the scene's and the pixel's own brightness.
LEAST_CHANGE, SCENE_SHARE, BRIGHTER_SHARE = 2.0, 0.05, 0.07
DARKER_SHARE = 0.16  # more than for a brighter pixel, since soft shadows darken
SOFT_FROM, SOFT_TO = 0.7, 1.4  # in thresholds: where the output leaves 0, and reaches 255

ADAPT_S = 3.0  # follows drifting light, but not a slow walker
COVERED_SLOWDOWN = 0.1  # for a pixel that is foreground, or lies under a track
NOISE_ADAPT_S = 5.0
SETTLE_S = 3.0  # what stays still this long, and no track holds, is scenery
GHOST_MARGIN_S = 0.3
GAIN_STEP_PX = 8


class Background:
    """Each pixel's colour and noise.

    A pixel takes a new colour once that has been still for longer than the old one was seen. So the ghosts of people in
    the first frame, who stood there only for a moment, clear in a moment.
    """

    def __init__(self, planes: Bytes) -> None:
        self.colour: Singles = planes.astype(np.float32)
        self.noise: Singles = np.zeros(planes.shape[1:], np.float32)
        self.seen_s: Singles = np.zeros_like(self.noise)
        self.gain = 1.0
        """The exposure now, relative to `colour`."""
        self.brightness = 128.0
        self.age_s = 0.0
        self._still_s: Singles = np.zeros_like(self.noise)
        self._previous = planes

    @classmethod
    def typical(cls, samples: list[Bytes]) -> "Background":
        """The median of pictures taken at different times."""
        stack = np.stack(samples, axis=-1)
        background = cls(np.median(stack, axis=-1).astype(np.uint8))
        background.seen_s[:] = background.age_s = SETTLE_S
        background.noise[:] = np.percentile(np.abs(np.diff(stack[0].astype(np.int16), append=0)), 40, axis=-1)
        return background

    def compare(self, planes: Bytes) -> Bytes:
        """`subtract`, without learning."""
        return self.subtract(planes, np.zeros(planes.shape[1:], np.uint8), 0.0)

    def subtract(self, planes: Bytes, held: Bytes, elapsed_s: float) -> Bytes:
        """How surely each pixel is foreground, from 0 to 255. Learns from all but the pixels where `held` is 1."""
        self.age_s += elapsed_s
        self.gain, self.brightness = exposure(planes[0], self.colour[0], held)
        foreground = np.empty_like(held)
        step(
            planes.reshape(3, -1),
            self._previous.reshape(3, -1),
            held.ravel(),
            self.colour.reshape(3, -1),
            self.noise.ravel(),
            self.seen_s.ravel(),
            self._still_s.ravel(),
            foreground.ravel(),
            self.gain,
            LEAST_CHANGE + SCENE_SHARE * self.brightness,
            elapsed_s,
            self._rate(elapsed_s, ADAPT_S),
            self._rate(elapsed_s, NOISE_ADAPT_S),
        )
        self._previous = planes
        return foreground

    def _rate(self, elapsed_s: float, memory_s: float) -> float:
        """A plain mean while the model is young, and a fading one after."""
        return 1 - math.exp(-elapsed_s / min(memory_s, self.age_s + 0.1))


@kernel
def exposure(luma: Bytes, model: Singles, held: Bytes) -> tuple[float, float]:
    """The median ratio of the picture's luma to the model's, and the picture's mean luma above black."""
    ratios = np.empty((luma.shape[0] // GAIN_STEP_PX + 1) * (luma.shape[1] // GAIN_STEP_PX + 1), np.float32)
    count, total = 0, 0.0
    for row in range(GAIN_STEP_PX // 2, luma.shape[0], GAIN_STEP_PX):
        for column in range(GAIN_STEP_PX // 2, luma.shape[1], GAIN_STEP_PX):
            if not held[row, column]:
                ratios[count] = max(luma[row, column] - BLACK, 1.0) / max(model[row, column] - BLACK, 1.0)
                total += max(luma[row, column] - BLACK, 0.0)
                count += 1
    if count == 0:
        return 1.0, 128.0
    return float(np.median(ratios[:count])), max(total / count, 20.0)


@kernel
def step(
    planes: Bytes,
    previous: Bytes,
    held: Bytes,
    colour: Singles,
    noise: Singles,
    seen_s: Singles,
    still_s: Singles,
    foreground: Bytes,
    gain: float,
    least: float,
    elapsed_s: float,
    rate: float,
    noise_rate: float,
) -> None:
    """Compare and learn in one pass over flattened pixels, in single precision and without branches, so it vectorises."""
    f = np.float32
    exposed, restored, elapsed = f(gain), f(1 / gain), f(elapsed_s)
    y, u, v = planes[0], planes[1], planes[2]
    model_y, model_u, model_v = colour[0], colour[1], colour[2]
    last_y = previous[0]
    for i in range(len(held)):
        light = (model_y[i] - f(BLACK)) * exposed
        dy = f(y[i]) - f(BLACK) - light
        du = f(u[i]) - f(128) - (model_u[i] - f(128)) * exposed
        dv = f(v[i]) - f(128) - (model_v[i] - f(128)) * exposed
        noisy = f(NOISE_MARGIN) * noise[i]
        threshold = max(noisy, f(least) + f(BRIGHTER_SHARE) * abs(light))
        luma_threshold = max(threshold, f(least) + f(DARKER_SHARE) * light) if dy < 0 else threshold
        luma = dy * threshold / luma_threshold
        distance = np.sqrt(luma * luma + f(CHROMA_WEIGHT**2) * (du * du + dv * dv))
        sure = min(max((distance / threshold - f(SOFT_FROM)) * f(1 / (SOFT_TO - SOFT_FROM)), f(0)), f(1))
        foreground[i] = np.uint8(np.int32(sure * f(255)))

        free = f(1) - f(held[i])
        calm = abs(f(y[i]) - f(last_y[i])) < f(0.6) * threshold
        still = still_s[i] + elapsed if calm & (sure > f(0.5)) & (free > 0) else f(0)
        seen = min(seen_s[i] + elapsed * (f(1) - sure), f(SETTLE_S))
        settled = still > seen + f(GHOST_MARGIN_S)
        plain = f(1) - sure
        share = f(rate) * (free * plain + f(COVERED_SLOWDOWN) * (free * sure + (f(1) - free) * plain))
        share = (f(1) if settled else share) * restored
        model_y[i] += share * dy
        model_u[i] += share * du
        model_v[i] += share * dv
        noise[i] += (
            f(noise_rate) * free * (f(0.3) if calm & (sure > 0) else f(1)) * (min(distance, threshold) - noise[i])
        )
        seen_s[i] = min(still, f(SETTLE_S)) if settled else seen
        still_s[i] = f(0) if settled else still
