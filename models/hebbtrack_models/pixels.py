"""What the background knows of each pixel, how a picture is compared with that, and how it learns."""

from typing import NamedTuple

import numpy as np

from hebbtrack_models import stirring
from hebbtrack_models.arrays import Areas, Bytes, Integers, Real, Singles, kernel, pixel_kernel, upto
from hebbtrack_models.lighting import BLACK, GREY
from hebbtrack_models.stirring import CELL_PX

CHROMA_WEIGHT = 2.0  # chroma spans less of its range than luma does, and shadows leave it alone
NOISE_MARGIN = 2.6  # times a pixel's mean deviation
GRAIN_MARGIN = 2.4  # times the whole picture's, which follows a sudden change of gain
MAX_NOISE = 25.0  # so that a pixel which once flickered wildly is not blind for long
# The least change that counts, in luma levels: a constant, and shares of the scene's and the pixel's own brightness.
LEAST_CHANGE, SCENE_SHARE, BRIGHTER_SHARE = 2.0, 0.05, 0.07
DARKER_SHARE = 0.16  # more than for a brighter pixel, since soft shadows darken
SOFT_FROM, SOFT_TO = 0.7, 1.4  # in thresholds: where the output leaves 0, and reaches 255
SHADOW_SPREAD, SHADOW_TINT = 0.12, 9.0  # how near a pixel must be to a hard shadow's depth and colour
SHADOW_FOREGROUND = 50  # such a pixel joins no blob, but still counts a little for a target of that very colour
CALM = 0.6  # in thresholds: a pixel this near to the colour that has been covering it has not moved

HELD_SLOWDOWN = 0.1  # for the pixels under a track that look like background, but may be camouflage
COVERED_SLOWDOWN = 0.03  # for foreground that no track holds
SETTLE_S = 3.0  # what stays still this long, and no track holds, is scenery
GHOST_MARGIN_S = 0.3
SURVEY_STEP_PX = 13


class Model(NamedTuple):
    colour: Singles
    noise: Singles
    rival: Bytes
    """The luma that has been covering the pixel."""
    seen_s: Singles
    still_s: Singles
    """For how long the colour was seen, and for how long the rival has been."""
    cells: Singles
    """The means of `colour`, for `stirring`."""


class Limits(NamedTuple):
    grain: float
    least: float
    """The least change that counts in a black pixel."""
    shadow_depth: float


class Pace(NamedTuple):
    elapsed_s: float
    rate: float
    noise_rate: float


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


@pixel_kernel
def compare(
    planes: Bytes,
    colour: Singles,
    noise: Singles,
    area: Integers,
    limits: Limits,
    foreground: Bytes,
    measures: Singles,
) -> None:
    """Fill in `foreground`, and `measures`: each pixel's threshold, and its distance from the model in thresholds.

    This and `learn` are in single precision and without branches, so that they vectorise. As one loop they take half as
    long again, for the processor cannot look so far ahead.
    """
    f = np.float32
    grain, least, depth = f(GRAIN_MARGIN * limits.grain), f(limits.least), f(limits.shadow_depth)
    for y in upto(area[0], area[1]):
        row = y - np.uint64(area[0])
        for x in upto(area[2], area[3]):
            light = colour[0, y, x] - f(BLACK)
            dy, du, dv = _change(planes, colour, y, x)
            threshold = max(f(NOISE_MARGIN) * noise[y, x], grain, least + f(BRIGHTER_SHARE) * abs(light))
            darker = max(threshold, least + f(DARKER_SHARE) * light) if dy < 0 else threshold
            luma, chroma = dy * threshold, f(CHROMA_WEIGHT) * darker
            excess = np.sqrt(luma * luma + chroma * chroma * (du * du + dv * dv)) / (threshold * darker)
            measures[0, row, x], measures[1, row, x] = threshold, excess
            foreground[y, x] = np.uint8(np.int32(f(255) * _sureness(excess)))
        for x in upto(area[2], area[3] if depth > 0 else 0):
            dy, du, dv = _change(planes, colour, y, x)
            shaded = _is_shaded(depth, colour[0, y, x] - f(BLACK), colour[1, y, x], colour[2, y, x], dy, du, dv)
            foreground[y, x] = np.uint8(np.int32(f(foreground[y, x]) * f(SHADOW_FOREGROUND / 255 if shaded else 1)))


@kernel
def _change(planes: Bytes, colour: Singles, y: Real, x: Real) -> tuple[Real, Real, Real]:
    f = np.float32
    return (
        f(planes[0, y, x]) - colour[0, y, x],
        f(planes[1, y, x]) - colour[1, y, x],
        f(planes[2, y, x]) - colour[2, y, x],
    )


@kernel
def _sureness(excess: Real) -> Real:
    f = np.float32
    return min(max((excess - f(SOFT_FROM)) * f(1 / (SOFT_TO - SOFT_FROM)), f(0)), f(1))


@pixel_kernel
def learn(
    planes: Bytes,
    held: Bytes,
    measures: Singles,
    area: Integers,
    pace: Pace,
    colour: Singles,
    noise: Singles,
    rival: Bytes,
    seen_s: Singles,
    still_s: Singles,
) -> None:
    f = np.float32
    elapsed_s, rate, noise_rate = f(pace.elapsed_s), f(pace.rate), f(pace.noise_rate)
    for y in upto(area[0], area[1]):
        row = y - np.uint64(area[0])
        for x in upto(area[2], area[3]):
            threshold, excess, luma = measures[0, row, x], measures[1, row, x], f(planes[0, y, x])
            sure = _sureness(excess)
            # Conditions are factors here, not choices: a conditional load is five times slower.
            free, plain, covered = f(1) - f(held[y, x]), f(1) - sure, f(sure > f(0.5))
            resting = covered * f(abs(luma - f(rival[y, x])) < f(CALM) * threshold)
            # A majority vote for the rival colour, so that passers-by delay it and do not make it start over.
            still = covered * max(still_s[y, x] + elapsed_s * free * (f(2) * resting - f(1)), f(0))
            rival[y, x] = np.uint8(np.int32(luma + f(still > 0) * (f(1) - resting) * (f(rival[y, x]) - luma)))
            seen = min(seen_s[y, x] + elapsed_s * plain, f(SETTLE_S))
            settled = still * resting * free > seen + f(GHOST_MARGIN_S)
            share = rate * (free * (plain + f(COVERED_SLOWDOWN) * sure) + f(HELD_SLOWDOWN) * (f(1) - free) * plain)
            share = f(1) if settled else share
            dy, du, dv = _change(planes, colour, y, x)
            colour[0, y, x] += share * dy
            colour[1, y, x] += share * du
            colour[2, y, x] += share * dv
            # Foreground that is calm is an object. Only what flickers is noise.
            heed = noise_rate * free * (f(1) - resting)
            noise[y, x] += heed * (min(min(excess, f(1)) * threshold, f(MAX_NOISE)) - noise[y, x])
            seen_s[y, x] = min(still, f(SETTLE_S)) if settled else seen
            still_s[y, x] = f(0) if settled else still


@kernel
def step(planes: Bytes, held: Bytes, areas: Areas, model: Model, limits: Limits, pace: Pace, foreground: Bytes) -> None:
    """Compare and learn within `areas`, none of which is taller than two cells. With no time elapsed, only compare."""
    measures = np.empty((2, 2 * CELL_PX, planes.shape[2]), np.float32)
    colour, noise, rival, seen_s, still_s, cells = model
    for area in areas:
        compare(planes, colour, noise, area, limits, foreground, measures)
        if pace.elapsed_s:
            learn(planes, held, measures, area, pace, colour, noise, rival, seen_s, still_s)
    if pace.elapsed_s:
        stirring.pool(colour, areas, cells)
