import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models import blobs, labelling
from hebbtrack_models.windows import NOBODY
from tests.models.drawing import around_person, blank, box, edges, everywhere, heights, join, person, window

BOXY_GIRTH = 0.4


def describe(foreground):
    labels = labelling.label(foreground, blank(), everywhere())
    assert len(labels.bounds) == 2
    return blobs.describe(foreground, blank(), labels, 1, BOXY_GIRTH)


def relate(foreground, windows):
    """Each window starts out owning the foreground in its box."""
    owners = blank()
    for index, each in enumerate(windows):
        owners[(foreground & box(*each[["x", "y", "width", "height"]].item())) > 0] = index + 1
    blobs.relate(
        foreground, owners, blank(), labelling.label(foreground, blank(), everywhere()), windows, heights(), BOXY_GIRTH
    )
    return owners


def test_a_box_is_described_exactly():
    assert describe(box(70, 50, 60, 24)) == pytest.approx((70, 50, 60, 24, 60 * 24, 60 / 24, False, False))


def test_a_person_is_a_slim_figure():
    blob = describe(person(80, 60, 80))
    assert blob.figure
    assert blob.girth < BOXY_GIRTH / 2
    assert_allclose(blob[:4], [80, 60, 22, 80], atol=2)


@pytest.mark.parametrize(
    "pair",
    [person(80, 60, 70) | person(98, 62, 70), person(80, 33, 56) | person(84, 86, 56)],
    ids=["abreast", "in file"],
)
def test_two_people_are_not_one_figure_and_no_vehicle(pair):
    blob = describe(pair)
    assert not blob.figure
    assert blob.girth < BOXY_GIRTH


def test_a_shadow_on_the_ground_is_not_part_of_the_width():
    assert_allclose(describe(person(60, 60, 80) | box(90, 98, 60, 4))[:4], [60, 60, 22, 80], atol=2)


def test_a_window_that_is_alone_in_a_body_comes_to_own_all_of_it():
    foreground, windows = person(80, 60, 80), around_person(80, 50, 50, slot=0)
    assert_array_equal(relate(foreground, windows), foreground // 255)
    assert windows[["alone", "whole", "figure", "part_of"]].item() == (True, True, True, NOBODY)
    assert_allclose(edges(windows), [69, 20, 91, 100], atol=2)


def test_a_window_on_the_legs_is_part_of_the_one_on_the_body():
    windows = join(around_person(80, 85, 30, slot=3), around_person(80, 45, 50, slot=7))
    relate(person(80, 60, 80), windows)
    assert windows[["alone", "part_of"]].tolist() == [(False, 7), (False, NOBODY)]


def test_two_who_touch_are_not_parts_of_each_other():
    windows = join(around_person(71, 60, 70, slot=0), around_person(89, 62, 70, slot=1))
    relate(person(71, 60, 70) | person(89, 62, 70), windows)
    assert windows[["alone", "whole", "part_of"]].tolist() == [(False, False, NOBODY)] * 2


def test_a_window_on_nothing_is_left_as_it_is():
    windows = window(20, 20, 10, 10, slot=0)
    relate(person(80, 60, 80), windows)
    assert windows[["alone", "whole"]].item() == (False, False)


def test_a_claim_takes_only_foreground_that_has_no_owner():
    foreground, owners = box(50, 50, 60, 10), box(45, 50, 4, 10, 1)
    expected = np.where(owners, 1, box(50, 50, 22, 10, 2))
    blobs.claim(foreground, owners, 50.0, 50.0, 20.0, 30.0, 2)
    assert_array_equal(owners, expected)


def test_two_heads_make_a_pair_and_no_figure():
    blob = describe(person(72, 60, 80) | person(90, 60, 80))
    assert (blob.pair, blob.figure) == (True, False)


def test_the_members_of_a_group_have_their_own_heights():
    group = person(70, 60, 80) | person(104, 58, 74) | box(87, 50, 34, 6)
    found = sorted(blobs.members(group, describe(group)))
    assert_allclose([(one.x, one.height) for one in found], [(70, 80), (104, 74)], atol=5)
