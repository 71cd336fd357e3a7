import numpy as np
import pytest

from hebbtrack_models import views
from hebbtrack_models.sizing import APART_S
from hebbtrack_models.windows import NOBODY
from tests.models.drawing import COLUMNS, ROWS, heights, join, target, window


def view(targets, windows=None):
    """Of the first target, which got the window if there is one."""
    matched = np.full(len(targets), -1)
    matched[0] = -1 if windows is None else 0
    seen = np.zeros(len(targets), views.VIEW)
    views.survey(targets, window(0, 0, 1, 1) if windows is None else windows, matched, heights(50), seen)
    return seen.view(np.recarray)[0]


def test_a_view_joins_a_target_to_what_its_window_showed():
    seen = view(target(80, 60, 18, 50, aspect=0.5), window(0, 0, 1, 1, overlap=0.25, rim=0.75, substance=2))
    assert seen.tolist()[:4] == (80, 60, 25, 50)
    assert (seen.overlap, seen.rim, seen.substance, seen.inside, seen.usual_height) == (0.25, 0.75, 2, 1, 50)


@pytest.mark.parametrize(
    ("x", "y", "inside"), [(0, 60, 0.5), (COLUMNS + 5, 60, 0.25), (80, ROWS + 10, 0.25 / views.ENOUGH_HEIGHT)]
)
def test_inside_is_the_share_in_the_frame(x, y, inside):
    assert view(target(x, y, 20, 40, upright=False)).inside == pytest.approx(inside)


def test_a_sliver_of_a_person_at_the_edge_is_not_inside():
    assert view(target(1, 60, 2, 50, confirmed=False)).inside == pytest.approx(10 / 18)


def test_a_target_larger_than_the_frame_is_inside_it():
    assert view(target(80, 60, 3 * COLUMNS, 3 * ROWS, upright=False)).inside == 1


@pytest.mark.parametrize(
    ("x", "speed", "leaving"), [(5, -40, True), (5, 40, False), (155, 40, True), (155, -40, False), (80, 40, False)]
)
def test_leaving_is_going_outwards_at_an_edge(x, speed, leaving):
    person, vehicle = (view(target(x, 60, 20, 40, upright, velocity=(speed, 0))) for upright in (True, False))
    assert (person.leaving, person.driving_off, vehicle.driving_off) == (leaving, False, leaving)


@pytest.mark.parametrize(
    ("fields", "part_of"), [({}, 4), ({"velocity": (-300, 0)}, NOBODY), ({"apart_s": 2 * APART_S}, NOBODY)]
)
def test_a_part_keeps_pace_with_its_whole_and_was_never_apart(fields, part_of):
    targets = join(target(80, 60, 18, 50, **fields), target(80, 60, 18, 50, slot=4))
    assert view(targets, window(80, 60, 18, 50, part_of=4)).part_of == part_of
