import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models import fitting, matching, shelter
from hebbtrack_models import templates as t
from hebbtrack_models.templates import ANY_COLOUR, COLUMNS, FILL, ROWS, WIDENING
from tests.models import drawing
from tests.models.drawing import around_person, box, join, painted, paving, person, target, window

BRIGHTNESS = 100.0
SHARPNESS = 1 / (t.COLOUR_TOLERANCE * BRIGHTNESS) ** 2
RED, BLUE = (70, 100, 200), (170, 190, 90)


def alike(colour, template):
    dy, du, dv = colour - template
    distance = np.linalg.norm([dy, t.CHROMA_WEIGHT * du, t.CHROMA_WEIGHT * dv], axis=0)
    return 1 / (1 + (distance / (t.COLOUR_TOLERANCE * BRIGHTNESS)) ** 2)


def random_cells(random, layers, rows, columns):
    """Three of colour, and then shares that are never as small as the fills that matching skips."""
    colours, shares = random.uniform(110, 140, (3, rows, columns)), random.uniform(0.3, 1, (layers - 3, rows, columns))
    return np.concatenate([colours, shares]).astype(np.float32)


def no_shelter():
    return shelter.blank(drawing.ROWS, drawing.COLUMNS)


def imprinted(*people):
    """The templates of people 60 pixels tall, each given as a colour and seen alone."""
    templates, mask = np.zeros((len(people), 4, ROWS, COLUMNS), np.float32), person(80, 60, 60)
    for slot, colour in enumerate(people):
        seen = painted(paving(), mask, colour), mask, mask // 255, no_shelter()
        targets, windows = target(80, 60, 21.6, 60, slot=slot), around_person(80, 60, 60)
        t.learn(*seen, templates, np.zeros(len(people)), targets, windows, np.array([0]), 0.1)
    return templates


def prior(x, y, slot):
    return around_person(x, y, 60, slot=slot, spread_x=4, spread_y=3)


def test_a_claim_is_the_cells_fill_times_the_likeness_of_its_colour():
    template, colour = random_cells(np.random.default_rng(0), 4, ROWS, COLUMNS), np.array([120, 125, 130], np.float32)
    template[FILL, 5, 7], template[FILL, 6, 7] = 1, 0
    at = window(COLUMNS / 2, ROWS / 2, COLUMNS / WIDENING, ROWS, slot=0)[0]  # a pixel for each cell
    claims = [
        t.claim(template[None], 0, t.row_at(at, y), t.column_at(at, x), tuple(colour), SHARPNESS)
        for x, y in ((7.5, 5.5), (7.5, 6.5), (-0.5, 5.5))
    ]
    assert_allclose(claims, [ANY_COLOUR + (1 - ANY_COLOUR) * alike(colour, template[:3, 5, 7]), 0, 0], atol=1e-5)
    assert t.colour_sharpness(BRIGHTNESS) == pytest.approx(SHARPNESS)


def test_the_claim_of_whoever_is_behind_counts_less():
    near, far = window(50, 70, 20, 60)[0], window(50, 50, 20, 60)[0]
    assert_allclose([t.precedence(far, near), t.precedence(near, far)], [1, t.BEHIND_CLAIM])


def test_a_match_is_the_mean_gain_over_the_templates_fill():
    random = np.random.default_rng(0)
    grid, template = random_cells(random, 6, ROWS + 4, COLUMNS + 6), random_cells(random, 4, ROWS, COLUMNS)
    template[FILL, :, :2] = 0
    expected = np.empty((5, 7))
    for row, column in np.ndindex(expected.shape):
        cells = grid[:, row : row + ROWS, column : column + COLUMNS]
        (shown, claimed, excused), s = cells[3:], alike(cells[:3], template[:3])
        gain = shown * np.maximum(ANY_COLOUR + (1 - ANY_COLOUR) * s - claimed, 0)
        expected[row, column] = np.average(
            gain + matching.EMPTY_PENALTY * np.maximum(excused, s), weights=template[FILL]
        )
    cells, flat = grid.transpose(0, 2, 1).reshape(6, -1), matching.laid_out(template, ROWS + 4)
    for (row, column), mean in np.ndenumerate(expected):
        found = matching.match(cells, column * (ROWS + 4) + row, flat, 0, flat.shape[1], SHARPNESS)
        assert found == pytest.approx(mean, abs=1e-5)


def test_an_imprint_is_a_running_mean_of_what_the_target_owns():
    random = np.random.default_rng(0)
    planes = random.integers(0, 256, (3, drawing.ROWS, drawing.COLUMNS), np.uint8)
    foreground, owners = planes[0][::-1].copy(), planes[1] % 3
    template, scenery = random_cells(random, 4, ROWS, COLUMNS), no_shelter()
    colours, fill = template[:3].copy(), template[FILL].copy()
    shown, mine = foreground[:ROWS, :COLUMNS] / 255, owners[:ROWS, :COLUMNS] != 2
    new_fill = fill + mine * 0.2 * np.where(shown > fill, 1, 1 - shelter.UNKNOWN) * (shown - fill)
    new_colours = colours + mine * 0.2 * shown / new_fill * (planes[:, :ROWS, :COLUMNS] - colours)
    at = target(COLUMNS / 2, ROWS / 2, COLUMNS / WIDENING, ROWS, upright=False)[0]
    t.imprint(planes, foreground, owners, scenery, template, at, 1, 0.2, 0.0)
    assert_allclose(template, [*new_colours, new_fill], atol=1e-3)
    assert_array_equal(scenery, no_shelter())


def test_a_walker_who_does_not_show_teaches_where_the_scenery_hides():
    templates, scenery, nothing = imprinted(RED), no_shelter(), drawing.blank()
    walker, windows = target(80, 60, 21.6, 60, velocity=(60, 0)), around_person(80, 60, 60)
    t.learn(paving(), nothing, nothing, scenery, templates, np.ones(1), walker, windows, np.array([0]), 0.1)
    assert shelter.hides(scenery, 81.0, 51.0) > shelter.UNKNOWN
    assert shelter.hides(scenery, 20.0, 51.0) == pytest.approx(shelter.UNKNOWN)


def test_a_new_target_inherits_nothing_from_the_last_one_in_its_slot():
    """Another target owns the left half of its box, so nothing is learned there."""
    mask = person(80, 60, 60)
    seen = painted(paving(), mask, BLUE), mask, np.where(box(40, 60, 80, 120), 2, mask // 255), no_shelter()
    used, unused = imprinted(RED), np.zeros((1, 4, ROWS, COLUMNS), np.float32)
    for templates in (used, unused):
        newcomer = target(80, 60, 21.6, 60, confirmed=False)
        t.learn(*seen, templates, np.ones(1), newcomer, around_person(80, 60, 60), np.array([0]), 0.1)
    assert_allclose(used[0, FILL], unused[0, FILL], atol=1e-5)


def test_shared_pixels_go_to_the_window_of_their_colour():
    behind, ahead = person(74, 56, 60), person(84, 60, 60)
    planes = painted(painted(paving(), behind, RED), ahead, BLUE)
    windows = join(prior(74, 56, 0), prior(84, 60, 1))
    owners = drawing.blank()
    t.share_out(planes, behind | ahead, imprinted(RED, BLUE), windows, BRIGHTNESS, owners)
    truth = np.where(ahead, 2, behind // 255)
    assert (owners == truth)[truth > 0].mean() > 0.9
    assert_array_equal(owners[truth == 0], 0)


@pytest.mark.parametrize("place", [(86, 57), *np.random.default_rng(0).uniform((71, 53), (89, 67), (12, 2))])
def test_a_window_is_fitted_to_where_its_target_went(place):
    mask = person(*place, 60)
    [fit] = fitting.fit(painted(paving(), mask, RED), mask, no_shelter(), imprinted(RED), prior(80, 60, 0), BRIGHTNESS)
    assert_allclose([fit["x"], fit["y"]], place, atol=2)
    assert fit["support"] > 0.8


def test_two_who_touch_are_each_fitted_to_their_own_colour():
    behind, ahead = person(74, 56, 60), person(86, 60, 60)
    planes, priors = painted(painted(paving(), behind, RED), ahead, BLUE), join(prior(80, 57, 0), prior(80, 59, 1))
    windows = fitting.fit(planes, behind | ahead, no_shelter(), imprinted(RED, BLUE), priors, BRIGHTNESS)
    assert_allclose(windows["x"], [74, 86], atol=2)


def test_a_target_behind_another_is_covered_and_one_that_is_gone_is_not():
    mask, priors = person(50, 60, 60), join(prior(50, 57, 0), prior(50, 60, 1), prior(120, 60, 0))
    priors["spread_x"] = priors["spread_y"] = 0.3
    windows = fitting.fit(painted(paving(), mask, BLUE), mask, no_shelter(), imprinted(RED, BLUE), priors, BRIGHTNESS)
    assert (windows["support"] > 0.5).tolist() == [False, True, False]
    assert (windows["covered"] > 0.5)[[0, 2]].tolist() == [True, False]
