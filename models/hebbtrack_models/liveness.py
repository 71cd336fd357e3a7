"""Tell things from tricks of the light.

A thing has a sharp rim that is in the picture, where a ghost's rim is in the background, and a pool of light has none.
And it hides the background's texture behind its own, where a shadow only scales it.
"""

import numpy as np

from hebbtrack_models.arrays import Bytes, Real, Records, Singles, kernel, pixel_kernel, upto
from hebbtrack_models.lighting import BLACK, GREY
from hebbtrack_models.windows import span

STEP_PX = 2
ROWS_SAMPLED = 16  # at most
# A rim is soft if it steps by less than these shares of the scene's brightness, and of the blob's own contrast.
SOFT_RIM, SOFT_SHARE = 0.04, 0.12
SHADOW_DEPTH = 0.22  # even a hard shadow leaves this share of the light
LIGHT_HEIGHT = 1.4  # anything brighter is a white car, if it has a rim, and a pool of light fails on that
EVEN_LIGHT = 0.12  # how much the share may vary between neighbours
TINT_LEVELS = 6.0
# The share of a window that must be more than lit or shaded background.
UPRIGHT_SUBSTANCE, OTHER_SUBSTANCE = 0.12, 0.25


@pixel_kernel
def assess(
    planes: Bytes, model: Singles, foreground: Bytes, owners: Bytes, windows: Records, brightness: float
) -> None:
    """Set each window's `rim` and `substance`. If either is below a half, it is likelier a trick than a thing."""
    f: Real = np.float32
    step = np.uint64(STEP_PX)
    for i in range(len(windows)):
        window = windows[i]
        left, right = span(window.x, 1.2 * window.width + 2 * STEP_PX, owners.shape[1] - STEP_PX)
        top, bottom = span(window.y, window.height + 2 * STEP_PX, owners.shape[0] - STEP_PX)
        now = before = rim = inner = substance = f(1)
        contrast = light = scenery_light = f(0)
        for row in range(top, bottom, 1 + int(window.height / ROWS_SAMPLED)):
            y = np.uint64(row)
            for down in range(2):
                y2, aside = y + step * np.uint64(down), step * np.uint64(1 - down)
                for x in upto(left, right):
                    x2, luma, scenery = x + aside, f(planes[0, y, x]), model[0, y, x]
                    mine = f((owners[y, x] == np.uint8(i + 1)) | (owners[y2, x2] == np.uint8(i + 1)))
                    here, there = foreground[y, x] > 127, foreground[y2, x2] > 127
                    on_rim, within = mine * f(here != there), mine * f(here & there)
                    now += on_rim * abs(luma - f(planes[0, y2, x2]))
                    before += on_rim * abs(scenery - model[0, y2, x2])
                    rim, inner = rim + on_rim, inner + within
                    light, scenery_light = (
                        light + within * (luma - f(BLACK)),
                        scenery_light + within * (scenery - f(BLACK)),
                    )
                    contrast += within * abs(luma - scenery)
                    substance += within * f(not _relit(planes, model, y, x, y2, x2))
        softest = (rim - 1) * max(SOFT_RIM * brightness, SOFT_SHARE * contrast / inner)
        window.shade = light / max(scenery_light, 1.0)
        needed = UPRIGHT_SUBSTANCE if window.upright else OTHER_SUBSTANCE
        window.rim, window.substance = now / (now + before + softest), 0.5 * substance / inner / needed


@kernel
def _relit(planes: Bytes, model: Singles, y: Real, x: Real, y2: Real, x2: Real) -> Real:
    """Whether two pixels are the background under one and the same other light."""
    f = np.float32
    share = (f(planes[0, y, x]) - f(BLACK)) / max(model[0, y, x] - f(BLACK), f(1))
    beside = (f(planes[0, y2, x2]) - f(BLACK)) / max(model[0, y2, x2] - f(BLACK), f(1))
    tint = abs(f(planes[1, y, x]) - f(GREY) - share * (model[1, y, x] - f(GREY)))
    tint += abs(f(planes[2, y, x]) - f(GREY) - share * (model[2, y, x] - f(GREY)))
    lit = (f(SHADOW_DEPTH) < share) & (share < f(LIGHT_HEIGHT))
    return lit & (abs(share - beside) < f(EVEN_LIGHT) * share + f(0.02)) & (tint < f(TINT_LEVELS) + f(6) * share)
