import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models import catching_up, flow, pairing, silhouettes, stirring
from hebbtrack_models.boxes import Gauge, odds_of
from hebbtrack_models.pixels import Model
from hebbtrack_models.windows import PERSON_ASPECT, WINDOW
from tests.models.drawing import COLUMNS, ROWS, around_person, blank, box, join, painted, paving, person

RED = (70, 100, 200)


def boxes(*rows, gauge=None):
    """Each is a centre, a size and a score."""
    x, y, width, height, scores = np.array(rows, float).T
    corners = np.stack([x - width / 2, y - height / 2, x + width / 2, y + height / 2], axis=1) / (2 * (COLUMNS, ROWS))
    return (gauge or Gauge()).boxes(corners, scores, (ROWS, COLUMNS), 0.1)


@pytest.mark.parametrize(("best", "real", "phantom"), [(0.999, 0.97, 0.8), (0.92, 0.65, 0.35)])
def test_bold_and_modest_detectors_are_put_on_one_scale(best, real, phantom):
    gauge = Gauge()
    found = boxes((20, 60, 18, 50, phantom), (60, 60, 18, 50, best), (100, 60, 18, 50, real), gauge=gauge)
    assert found["index"].tolist() == [1, 2, 0]
    assert found["sureness"][0] == pytest.approx(1)
    assert found["sureness"][1] > pairing.STARTING_SURENESS > found["sureness"][2]
    assert odds_of(found["sureness"][1], gauge.best) == pytest.approx(np.log(real / (1 - real)))


def test_doubles_faint_parts_specks_and_unlikely_boxes_are_dropped():
    whole, neighbour = (60, 60, 20, 50, 0.999), (70, 58, 20, 50, 0.99)
    others = (61, 60, 20, 50, 0.995), (60, 45, 14, 18, 0.7), (120, 60, 2, 3, 0.99), (120, 60, 20, 50, 0.1)
    assert_allclose(
        boxes(whole, neighbour, *others)[["x", "y", "width", "height"]].tolist(), [whole[:4], neighbour[:4]]
    )


def test_the_sliver_of_someone_at_the_edge_is_widened_outwards():
    [found] = boxes((3, 60, 6, 50, 0.99))
    assert (found["width"], found["x"] + found["width"] / 2) == pytest.approx((PERSON_ASPECT * 50, 6))


def test_each_box_goes_to_the_track_at_its_place_and_a_far_one_starts_a_window():
    windows = join(*(around_person(x, 60, 50, slot=slot, spread_x=2, spread_y=2) for slot, x in enumerate((40, 56))))
    found = boxes((57, 61, 18, 50, 0.999), (130, 60, 18, 50, 0.998), (41, 60, 18, 50, 0.6), (90, 60, 18, 50, 0.6))
    costs = pairing.arcs(paving(), np.zeros((2, 4, 24, 12), np.float32), windows, windows, found, 100.0)
    pairing.join(windows, found, *flow.assign(*costs))
    assert windows["detection"].tolist() == [3, 1]
    new = np.zeros(3, WINDOW)
    assert pairing.start(blank(), windows, found, False, new) == 1
    assert new[["x", "detection"]].tolist()[0] == (130, 2)
    assert pairing.start(person(130, 60, 50), windows, found, True, new) == 0


@pytest.mark.parametrize(("led", "y", "hidden"), [(True, 56, True), (True, 64, False), (False, 56, False)])
def test_only_a_led_window_behind_another_is_concealed(led, y, hidden):
    windows = join(around_person(60, 60, 50), around_person(61, y, 50, led=led))
    pairing.conceal(windows.copy(), windows)
    assert (windows["support"] == 0).tolist() == [False, hidden]


def test_a_tainted_background_heals_where_it_is_not_held_and_shows_no_foreground():
    planes, colour, zeros = paving(1), paving().astype(np.float32), np.zeros((ROWS, COLUMNS), np.float32)
    model = Model(colour, zeros.copy(), blank(), zeros + 3, zeros, stirring.blank_cells(ROWS, COLUMNS))
    tainted, held, foreground = box(60, 60, 30, 50), box(70, 60, 30, 50, 1), blank() + 255
    freed, before = (tainted > 0) & (held == 0), tainted.copy()
    assert silhouettes.heal(planes, held, model, tainted, foreground)
    assert_array_equal(colour, np.where(freed, planes, paving()))
    assert_array_equal(model.seen_s == 0, freed)
    assert_array_equal([tainted, foreground], [before * held, 255 - before])
    assert not silhouettes.heal(planes, blank(), model, tainted, foreground)


@pytest.mark.parametrize("seed", range(6))
def test_a_late_box_is_moved_to_where_its_target_went(seed):
    dx, dy = np.random.default_rng(seed).integers((-20, -6), (21, 7))
    before, now = (painted(paving(), person(80 + x, 60 + y, 48), RED) for x, y in ((0, 0), (dx, dy)))
    found = boxes((80, 60, 18, 48, 0.999), (3, 3, 18, 48, 0.99))
    corner = found[["x", "y"]].tolist()[1]
    catching_up.follow(before, now, found, np.arange(2), 0.5)
    assert_allclose(found[["x", "y"]].tolist(), [(80 + dx, 60 + dy), corner], atol=2)
