import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_models import pixels as b
from hebbtrack_models import stirring
from hebbtrack_models.lighting import BLACK, GREY
from tests.models.drawing import paving


def plain_step(planes, rival, held, colour, noise, seen_s, still_s, grain, depth, least, dt, rate, noise_rate):
    """The new rival, colour, noise, seen and still times, and the foreground."""
    change, light, free = planes - colour, colour[0] - BLACK, held == 0
    threshold = np.maximum(
        np.maximum(b.NOISE_MARGIN * noise, b.GRAIN_MARGIN * grain), least + b.BRIGHTER_SHARE * abs(light)
    )
    dark_threshold = np.maximum(threshold, least + b.DARKER_SHARE * light)
    luma = np.where(change[0] < 0, change[0] * threshold / dark_threshold, change[0])
    distance = np.linalg.norm([luma, *b.CHROMA_WEIGHT * change[1:]], axis=0)
    sure = np.interp(distance / threshold, [b.SOFT_FROM, b.SOFT_TO], [0, 1])
    tint = abs(planes[1:] - GREY - depth * (colour[1:] - GREY)).sum(axis=0)
    shaded = (depth > 0) & (abs(planes[0] - BLACK - depth * light) < b.SHADOW_SPREAD * light) & (tint < b.SHADOW_TINT)
    resting = (sure > 0.5) & (abs(planes[0] - rival) < b.CALM * threshold)
    still = np.where(sure > 0.5, np.maximum(still_s + free * np.where(resting, dt, -dt), 0), 0)
    seen = np.minimum(seen_s + dt * (1 - sure), b.SETTLE_S)
    settled = resting & free & (still > seen + b.GHOST_MARGIN_S)
    share = rate * np.where(free, 1 - sure + b.COVERED_SLOWDOWN * sure, b.HELD_SLOWDOWN * (1 - sure))
    noisier = noise + noise_rate * (np.minimum(np.minimum(distance, threshold), b.MAX_NOISE) - noise)
    return (
        np.where((still > 0) & ~resting, rival, planes[0]),
        np.where(settled, planes, colour + share * change),
        np.where(free & ~resting, noisier, noise),
        np.where(settled, np.minimum(still, b.SETTLE_S), seen),
        np.where(settled, 0, still),
        sure * np.where(shaded, b.SHADOW_FOREGROUND, 255),
    )


@pytest.mark.parametrize("depth", [0.0, 0.6])
def test_the_step_agrees_with_its_plain_statement_within_its_areas_and_touches_nothing_else(depth):
    random, shape = np.random.default_rng(0), (12, 200)
    colour = np.moveaxis(random.uniform((0, 110, 110), (235, 146, 146), (*shape, 3)), 2, 0).astype(
        np.float32, order="C"
    )
    planes = np.clip(colour + random.normal(0, [[[30]], [[4]], [[4]]], colour.shape), 0, 255).astype(np.uint8)
    rival = np.clip(planes[0] + random.normal(0, 10, shape), 0, 255).astype(np.uint8)
    held = (random.random(shape) < 0.3).astype(np.uint8)
    noise, seen_s, still_s = (scale * random.random(shape, np.float32) for scale in (8, b.SETTLE_S, b.SETTLE_S))
    foreground, inside = np.zeros(shape, np.uint8), np.zeros(shape, bool)
    inside[:4], inside[4:, 16:52] = True, True
    state = [array.astype(float) for array in (planes, rival, held, colour, noise, seen_s, still_s)]
    expected = plain_step(*state, 1.5, depth, 7.0, 0.1, 0.2, 0.05)
    model = b.Model(colour, noise, rival, seen_s, still_s, stirring.blank_cells(*shape))
    areas = np.array([[0, 4, 0, 200], [4, 12, 16, 52]])
    b.step(planes, held, areas, model, b.Limits(1.5, 7.0, depth), b.Pace(0.1, 0.2, 0.05), foreground)
    assert_allclose(foreground, expected[-1] * inside, atol=1.3)
    before = state[1], *state[3:]
    for found, wanted, old in zip((rival, colour, noise, seen_s, still_s), expected, before, strict=False):
        assert_allclose(found, np.where(inside, wanted, old), atol=1e-3)
    assert_allclose(model.cells[:, 0], colour[:, :4].reshape(3, 4, -1, 4).mean(axis=(1, 3)), atol=1e-3)


def test_the_survey_gives_the_mean_brightness_and_the_median_distance():
    planes = paving()
    colour = (planes + np.random.default_rng(1).normal(0, 2, planes.shape)).astype(np.float32)
    every = slice(b.SURVEY_STEP_PX // 2, None, b.SURVEY_STEP_PX)
    change = (planes - colour)[:, every, every]
    distances = np.linalg.norm([change[0], *b.CHROMA_WEIGHT * change[1:]], axis=0)
    brightness, grain = b.survey(planes, colour)
    assert brightness == pytest.approx(colour[0, every, every].mean() - BLACK, rel=1e-5)
    assert grain == pytest.approx(np.quantile(distances, 0.5, method="inverted_cdf"), abs=0.25)
