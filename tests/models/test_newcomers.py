import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_models import labelling, newcomers
from hebbtrack_models.windows import NOBODY, WINDOW
from tests.models.drawing import around_person, blank, box, everywhere, heights, person

BOXY_GIRTH = 0.4
PAIR = person(71, 60, 70) | person(89, 62, 70)


def explain(foreground, height=0.0, tile=True, room=10, known=None, owners=None):
    """The new windows, from left to right."""
    windows, count, owners = np.zeros(room, WINDOW), 0 if known is None else 1, blank() if owners is None else owners
    windows[:count] = windows[:0] if known is None else known
    labels = labelling.label(foreground, owners, everywhere())
    new = windows[
        count : newcomers.explain(foreground, owners, labels, heights(height), BOXY_GIRTH, tile, windows, count)
    ]
    return new[new["x"].argsort()]


@pytest.mark.parametrize("height", [70.0, 0.0], ids=["perspective", "none"])
def test_two_people_who_touch_get_a_window_each(height):
    owners = blank()
    windows = explain(PAIR, height, owners=owners)
    assert_allclose(windows[["x", "y", "height"]].tolist(), [[71, 60, 70], [89, 62, 70]], atol=4)
    assert windows[["upright", "slot"]].tolist() == [(True, NOBODY)] * 2
    assert {owners[50, 71], owners[50, 89]} == {1, 2}


def test_without_tiling_they_are_one_window():
    assert_allclose(explain(PAIR, 70.0, tile=False)["x"], [80], atol=1)


def test_a_vehicle_is_one_window_of_its_own_size():
    windows = explain(box(80, 60, 100, 44), 40.0)
    assert windows[["x", "y", "width", "height", "upright"]].tolist() == [(80, 60, 100, 44, False)]


def test_a_person_far_larger_than_the_perspective_says_is_not_tiled():
    assert_allclose(explain(person(80, 60, 110), 20.0)["height"], [110], atol=2)


def test_specks_get_no_window():
    assert len(explain(box(80, 60, 2, 2) | box(20, 20, 40, 2))) == 0


def test_a_scrap_beside_a_known_window_is_no_newcomer():
    bag = box(96, 60, 10, 10)
    assert len(explain(bag)) == 1
    assert len(explain(bag, known=around_person(80, 60, 80, slot=0))) == 0


def test_when_room_runs_out_the_largest_blobs_have_it():
    foreground = box(20, 60, 20, 10) | box(70, 60, 40, 20) | box(130, 60, 30, 16)
    assert explain(foreground, room=2)["x"].tolist() == [70, 130]
    assert len(explain(PAIR, 70.0, room=1)) == 1
    assert len(explain(PAIR, room=0)) == 0
