import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models import background as b
from hebbtrack_models.background import Background
from hebbtrack_models.lighting import BLACK, GREY
from tests.models.drawing import blank, box, painted, paving

THING, RED = box(80, 60, 20, 40), (70, 100, 200)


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


def run(background, planes, seconds, held=None):
    for _ in range(round(10 * seconds)):
        foreground = background.subtract(planes, blank() if held is None else held, 0.1).foreground
    return foreground


@pytest.mark.parametrize("depth", [0.0, 0.6])
def test_the_step_agrees_with_its_plain_statement(depth):
    random, count = np.random.default_rng(0), 2000
    colour = random.uniform((0, 110, 110), (235, 146, 146), (count, 3)).T.astype(np.float32, order="C")
    planes = np.clip(colour + random.normal(0, [[30], [4], [4]], (3, count)), 0, 255).astype(np.uint8)
    rival = np.clip(planes[0] + random.normal(0, 10, count), 0, 255).astype(np.uint8)
    held = (random.random(count) < 0.3).astype(np.uint8)
    noise, seen_s, still_s = (scale * random.random(count, np.float32) for scale in (8, b.SETTLE_S, b.SETTLE_S))
    state, foreground = (planes, rival, held, colour, noise, seen_s, still_s), np.empty(count, np.uint8)
    settings = 1.5, depth, 7.0, 0.1, 0.2, 0.05
    *expected, expected_foreground = plain_step(*(array.astype(float) for array in state), *settings)
    b.step(*state, foreground, *settings)
    assert_allclose(foreground, expected_foreground, atol=1.01)
    for found, wanted in zip((rival, colour, noise, seen_s, still_s), expected, strict=True):
        assert_allclose(found, wanted, atol=1e-3)


def test_the_survey_gives_the_mean_brightness_and_the_median_distance():
    planes = paving()
    colour = (planes + np.random.default_rng(1).normal(0, 2, planes.shape)).astype(np.float32)
    every = slice(b.SURVEY_STEP_PX // 2, None, b.SURVEY_STEP_PX)
    change = (planes - colour)[:, every, every]
    distances = np.linalg.norm([change[0], *b.CHROMA_WEIGHT * change[1:]], axis=0)
    brightness, grain = b.survey(planes, colour)
    assert brightness == pytest.approx(colour[0, every, every].mean() - BLACK, rel=1e-5)
    assert grain == pytest.approx(np.quantile(distances, 0.5, method="inverted_cdf"), abs=0.25)


def test_with_no_time_elapsed_a_thing_is_seen_and_nothing_is_learned():
    background = Background(paving())
    assert_array_equal(background.subtract(painted(paving(), THING, RED), blank(), 0.0).foreground, THING)
    assert_array_equal(background.colour, paving())


def test_the_ghost_of_the_first_frame_clears_sooner_than_a_thing_settles():
    seconds = (b.GHOST_MARGIN_S + b.SETTLE_S) / 2
    assert not run(Background(painted(paving(), THING, RED)), paving(), seconds).any()
    known = Background(paving(), blank().astype(np.float32))
    assert_array_equal(run(known, painted(paving(), THING, RED), seconds), THING)
    assert not run(known, painted(paving(), THING, RED), b.SETTLE_S).any()


def test_what_a_track_holds_never_becomes_scenery():
    foreground = run(Background(paving()), painted(paving(), THING, RED), 3 * b.SETTLE_S, held=THING // 255)
    assert_array_equal(foreground, THING)


def test_relearning_guesses_what_lies_behind_a_held_target():
    dusk = paving()
    dusk[0] //= 2
    relearned = Background(paving()).relearned(painted(dusk, THING, RED), THING // 255)
    assert_allclose(relearned.colour, dusk, atol=2)
