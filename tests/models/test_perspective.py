import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_models.perspective import BOXY_AMONG_PEOPLE, BOXY_AMONG_VEHICLES, KIND_MEMORY, Perspective, height_at

ROWS, COLUMNS = 288, 384


def see(perspective, x, y, height, girth=0.15, figure=True):
    perspective.observe(x - height / 6, y - height / 2, x + height / 6, y + height / 2, girth, figure)


def test_a_height_is_interpolated_down_its_column_and_extended_at_the_edges():
    random = np.random.default_rng(0)
    heights = random.uniform(20, 90, (12, 16)).astype(np.float32)
    for x, y in random.uniform(-5, 21, (100, 2)):
        expected = np.interp(y, np.arange(12) + 0.5, heights[:, np.clip(int(x), 0, 15)])
        assert height_at(heights, x, y) == pytest.approx(expected, rel=1e-5)


def test_no_height_is_known_above_the_horizon():
    assert height_at(np.array([[-10], [1], [30]], np.float32), 0.0, 1.0) == 0


@pytest.mark.parametrize("slope", [0.0, 0.2, 0.5])
def test_the_fit_ignores_children_and_pairs(slope):
    random, perspective = np.random.default_rng(0), Perspective(ROWS, COLUMNS)
    for x, y in random.uniform((40, 60), (340, 200), (80, 2)):
        stature = random.choice([1, 0.55, 1.5], p=[0.7, 0.2, 0.1]) * random.normal(1, 0.03)
        see(perspective, x, y, stature * (25 + slope * y))
    perspective.refit()
    assert_allclose(perspective.heights[[80, 180], [60, 320]], 25 + slope * np.array([80, 180]), rtol=0.06)


def test_a_place_where_children_queue_does_not_outweigh_the_rest():
    perspective = Perspective(ROWS, COLUMNS)
    for x, y in np.random.default_rng(0).uniform((40, 60), (340, 200), (40, 2)):
        see(perspective, x, y, 60)
    for _ in range(1000):
        see(perspective, 200, 230, 30)
    perspective.refit()
    assert perspective.heights[230, 200] == pytest.approx(60, rel=0.1)


@pytest.mark.parametrize(("y", "girth", "figure"), [(20, 0.15, True), (150, 0.9, True), (150, 0.15, False)])
def test_only_whole_people_teach_heights(y, girth, figure):
    perspective = Perspective(ROWS, COLUMNS)
    for x in range(30, 350, 10):
        see(perspective, x, y, 60, girth, figure)
    perspective.refit()
    assert not perspective.heights.any()


@pytest.mark.parametrize(("girth", "border"), [(0.1, BOXY_AMONG_PEOPLE), (0.9, BOXY_AMONG_VEHICLES)])
def test_the_border_between_kinds_leans_to_what_the_camera_sees(girth, border):
    perspective = Perspective(ROWS, COLUMNS)
    for _ in range(2 * KIND_MEMORY):
        see(perspective, 100, 100, 60, girth)
    assert perspective.boxy_girth == pytest.approx(border, abs=0.01)
    assert perspective.mostly_vehicles == (border == BOXY_AMONG_VEHICLES)
