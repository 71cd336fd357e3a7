import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models import pixels as b
from hebbtrack_models.background import WHOLE_EVERY_S, Background
from tests.models.drawing import blank, box, painted, paving

THING, RED = box(80, 60, 20, 40), (70, 100, 200)


def run(background, planes, seconds, held=None):
    for _ in range(round(10 * seconds)):
        arguments = planes, blank() if held is None else held, 0.1
        foreground = (background.glance(*arguments) or background.subtract(*arguments)).foreground
    return foreground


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


@pytest.fixture
def settled():
    background = Background(paving(), blank().astype(np.float32))
    background.subtract(paving(), blank(), 0.1)
    return background


def test_a_glance_finds_a_thing_by_looking_at_little_else_and_lets_it_go(settled):
    planes, foreground, areas = settled.glance(painted(paving(), THING, RED), THING // 255, 0.1)
    assert_array_equal(foreground, THING)
    assert_array_equal(planes, painted(paving(), THING, RED))
    assert np.diff(areas)[:, ::2].prod(axis=1).sum() <= 2 * np.count_nonzero(THING)
    planes, foreground, areas = settled.glance(paving(), blank(), 0.1)
    assert (foreground.any(), len(areas)) == (False, 0)
    assert_array_equal(planes, paving())


def test_a_glance_will_not_do_when_the_light_changes_or_after_a_while(settled):
    assert settled.glance(paving() // np.array([2, 1, 1], np.uint8)[:, None, None], blank(), 0.1) is None
    assert settled.glance(paving(), blank(), WHOLE_EVERY_S / 2) is not None
    assert settled.glance(paving(), blank(), WHOLE_EVERY_S / 2) is None


def test_a_patch_that_slowly_darkens_is_followed_between_whole_looks(settled):
    for level in np.linspace(0, 40, 400):
        assert not run(settled, paving() - (THING > 0) * np.uint8([[[level]], [[0]], [[0]]]), 0.1).any()


def test_the_noise_of_a_flicker_that_has_stopped_fades_though_nothing_stirs(settled):
    settled.noise[:] = b.MAX_NOISE
    run(settled, paving(), 60)
    assert settled.noise.max() < 1


def test_a_thing_that_arrives_just_when_a_whole_look_is_due_is_not_taken_for_scenery(settled):
    thing = painted(paving(), box(80, 60, 8, 8), RED)
    for planes, seconds in ((thing, 0.2), (paving(), 0.1), (paving(), WHOLE_EVERY_S - 0.4), (thing, 0.2)):
        if settled.glance(planes, blank(), seconds) is None:
            settled.subtract(planes, blank(), seconds)
    assert_allclose(settled.colour, paving(), atol=5)


def test_the_stay_of_a_thing_that_has_gone_is_not_added_to_the_next(settled):
    run(settled, painted(paving(), box(80, 60, 8, 8), RED), 0.4)
    assert settled._model.still_s.any()
    run(settled, paving(), 0.4)
    assert not settled._model.still_s.any()
