import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_models import outlines, shelter
from tests.models.drawing import COLUMNS, ROWS, around_person, blank, box, edges, person, window


def measure(foreground, windows, owners=None, scenery=None):
    scenery = shelter.blank(ROWS, COLUMNS) if scenery is None else scenery
    outlines.measure(foreground, blank() if owners is None else owners, scenery, windows)
    return windows[0]


@pytest.mark.parametrize(("gap", "run"), [(0, (3, 5)), (1, (1, 5)), (2, (1, 8))])
def test_an_extent_forgives_gaps_of_up_to_a_length(gap, run):
    assert outlines.extent(np.array([0, 5, 1, 10, 6, 0, 0, 4, 1.0]), 0.2, gap) == run


@pytest.mark.parametrize("upright", [True, False])
def test_the_outline_is_that_of_the_foreground_and_not_of_the_window(upright):
    measured = measure(box(82, 58, 20, 54), window(80, 60, 22, 50, upright=upright))
    assert edges(measured) == [72, 31, 92, 85]
    assert measured["centroid_x"] == pytest.approx(82)


def test_a_shadow_at_the_feet_does_not_widen_a_person():
    measured = measure(person(80, 60, 80) | box(110, 98, 60, 4), around_person(80, 60, 80))
    assert_allclose(edges(measured), [69, 20, 91, 100], atol=1)


def test_what_another_owns_is_left_out_but_may_hide_more():
    measured = measure(box(80, 60, 20, 60), window(80, 60, 22, 60), owners=box(80, 80, 20, 20, 2))
    assert (measured["bottom"], measured["lowest"]) == (70, 90)


def test_so_may_the_scenery():
    hedge = shelter.blank(ROWS, COLUMNS)
    hedge[:, 70 // shelter.CELL_PX :] = shelter.MEMORY_S
    measured = measure(box(80, 50, 20, 40), window(80, 60, 22, 60), scenery=hedge)
    assert measured["bottom"] == 70
    assert measured["lowest"] >= 90


def test_a_window_outside_the_frame_has_an_empty_outline():
    assert edges(measure(~blank(), window(-90, 60, 20, 50))) == [-90, 60, -90, 60]
