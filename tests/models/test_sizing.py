import numpy as np
import pytest

from hebbtrack_models import blobs, motion, outlines, shelter, sizing
from hebbtrack_models.windows import PERSON_ASPECT
from tests.models.drawing import COLUMNS, ROWS, box, heights, outlined, target

BOXY_GIRTH = 0.4


def shown(targets, windows, seconds=10.0, perspective=0.0):
    for _ in range(round(10 * seconds)):
        motion.correct(targets, windows, np.array([0]), 0.1, heights(perspective), BOXY_GIRTH)
    return targets[0]


def test_a_person_takes_the_height_of_a_clear_outline():
    person = shown(target(80, 60, 18, 50), outlined(80, 60, 25, 70))
    assert (person["width"], person["height"]) == pytest.approx((PERSON_ASPECT * 70, 70), rel=0.02)


def test_a_person_does_not_shrink_to_what_the_frame_leaves_of_them():
    assert shown(target(80, 110, 18, 50), outlined(80, 110, 18, 50, bottom=ROWS, lowest=ROWS))["height"] == 50


def test_a_person_does_not_shrink_to_what_shows_above_a_hedge():
    assert shown(target(80, 60, 18, 50), outlined(80, 60, 18, 50, bottom=60))["height"] == pytest.approx(50)


def test_a_person_who_is_never_seen_whole_takes_after_the_perspective():
    scrap = outlined(80, 60, 18, 10, overlap=0.6)
    assert shown(target(80, 60, 18, 50), scrap, 30, perspective=70)["height"] == pytest.approx(70, rel=0.02)


def test_a_vehicle_follows_its_outline_unless_another_overlaps_it():
    vehicle = target(80, 60, 50, 20, upright=False, girth=2 * BOXY_GIRTH)
    assert shown(vehicle, outlined(80, 60, 70, 30, overlap=0.9))["width"] == 50
    rate = 1 - np.exp(-0.1 / sizing.OTHER_MEMORY_S)
    assert shown(vehicle, outlined(80, 60, 70, 30), 0.1)[["width", "height"]].item() == pytest.approx(
        (50 + 20 * rate, 20 + 10 * rate)
    )


@pytest.mark.parametrize("was_upright", [False, True])
def test_the_kind_follows_the_girth_and_does_not_flicker_at_the_border(was_upright):
    girths = BOXY_GIRTH * np.array([0.3, 1.0, 2.0])
    windows = (outlined(80, 60, 18, 50, girth=girth, alone=True) for girth in girths)
    kinds = [shown(target(80, 60, 18, 50, upright=was_upright), window)["upright"] for window in windows]
    assert kinds == [True, was_upright, False]


def test_a_person_once_seen_alone_is_not_made_a_vehicle_by_company():
    person = target(80, 60, 18, 50)
    shown(person, outlined(80, 60, 18, 50, girth=0.15, alone=True))
    assert shown(person, outlined(80, 60, 18, 50, girth=2 * BOXY_GIRTH))["upright"]


def test_a_person_stays_put_when_given_a_whole_window_that_is_not_upright():
    """As when they come out with a bag or in mid-stride, or when a track turns from a vehicle into a person."""
    foreground = box(120, 60, 34, 50)
    windows = outlined(120, 60, 34, 50, upright=False, highest=0, lowest=0, centroid_x=0)
    blobs.adopt(windows[0], blobs.Blob(120.0, 60.0, 34.0, 50.0, 1700.0, 0.7, False, False))
    outlines.measure(foreground, foreground // 255, shelter.blank(ROWS, COLUMNS), windows)
    assert shown(target(120, 60, 18, 50), windows, 0.1)["x"] == pytest.approx(120, abs=1)


@pytest.mark.parametrize(("factor", "height"), [(2.0, 100), (1e9, sizing.MAX_FRAMES * ROWS)])
def test_rescaling_keeps_the_shape_and_has_a_limit(factor, height):
    targets = target(80, 60, 25, 50)
    sizing.rescale(targets[0], factor, ROWS)
    assert targets[["width", "height"]].item() == pytest.approx((height / 2, height))
