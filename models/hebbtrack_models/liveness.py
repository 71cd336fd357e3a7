"""Tell things from tricks of the light.

A thing has a sharp rim that is in the picture, where a ghost's rim is in the background, and a pool of light has none.
And it hides the background's texture behind its own, where a shadow only scales it.
"""

from hebbtrack_models.arrays import Bytes, Records, Singles, kernel
from hebbtrack_models.lighting import BLACK, GREY
from hebbtrack_models.windows import span

STEP_PX = 2
# A rim is soft if it steps by less than these shares of the scene's brightness, and of the blob's own contrast.
SOFT_RIM, SOFT_SHARE = 0.04, 0.12
SHADOW_DEPTH = 0.22  # even a hard shadow leaves this share of the light
LIGHT_HEIGHT = 1.4  # anything brighter is a white car, if it has a rim, and a pool of light fails on that
EVEN_LIGHT = 0.12  # how much the share may vary between neighbours
TINT_LEVELS = 6.0
# The share of a window that must be more than lit or shaded background.
UPRIGHT_SUBSTANCE, OTHER_SUBSTANCE = 0.12, 0.25


@kernel
def assess(
    planes: Bytes, model: Singles, foreground: Bytes, owners: Bytes, windows: Records, brightness: float
) -> None:
    """Set each window's `rim` and `substance`. If either is below a half, it is likelier a trick than a thing."""
    luma, scenery = planes[0], model[0]
    for i, window in enumerate(windows):
        left, right = span(window.x, 1.2 * window.width + 2 * STEP_PX, luma.shape[1] - STEP_PX)
        top, bottom = span(window.y, window.height + 2 * STEP_PX, luma.shape[0] - STEP_PX)
        now = before = rim = inner = substance = 1.0
        contrast = light = scenery_light = 0.0
        for y in range(top, bottom, 1 + int(window.height / 30)):
            for x in range(left, right):
                for y2, x2 in ((y, x + STEP_PX), (y + STEP_PX, x)):
                    if owners[y, x] != i + 1 and owners[y2, x2] != i + 1:
                        continue
                    if (foreground[y, x] > 127) != (foreground[y2, x2] > 127):
                        now += abs(float(luma[y, x]) - float(luma[y2, x2]))
                        before += abs(scenery[y, x] - scenery[y2, x2])
                        rim += 1
                    elif foreground[y, x] > 127:
                        inner += 1
                        light, scenery_light = light + luma[y, x] - BLACK, scenery_light + scenery[y, x] - BLACK
                        contrast += abs(luma[y, x] - scenery[y, x])
                        substance += not _relit(planes, model, y, x, y2, x2)
        before += (rim - 1) * max(SOFT_RIM * brightness, SOFT_SHARE * contrast / inner)
        window.shade = light / max(scenery_light, 1.0)
        needed = UPRIGHT_SUBSTANCE if window.upright else OTHER_SUBSTANCE
        window.rim, window.substance = now / (now + before), 0.5 * substance / inner / needed


@kernel
def _relit(planes: Bytes, model: Singles, y: int, x: int, y2: int, x2: int) -> bool:
    """Whether two pixels are the background under one and the same other light."""
    share = (planes[0, y, x] - BLACK) / max(model[0, y, x] - BLACK, 1.0)
    beside = (planes[0, y2, x2] - BLACK) / max(model[0, y2, x2] - BLACK, 1.0)
    tint = 0.0
    for plane in (1, 2):
        tint += abs(planes[plane, y, x] - GREY - share * (model[plane, y, x] - GREY))
    return bool(
        SHADOW_DEPTH < share < LIGHT_HEIGHT
        and abs(share - beside) < EVEN_LIGHT * share + 0.02
        and tint < TINT_LEVELS + 6 * share
    )
