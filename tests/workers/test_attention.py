import numpy as np
import pytest

from hebbtrack_workers.attention import DOUBT_LOOK_S, LOOK_S, MAX_VIEW_S, SAVED_S, Doubt, Ration
from hebbtrack_workers.messages import Moment
from tests.models.drawing import join, window


def views(attention, windows, fps, seconds):
    """Frames x windows."""
    moments = (Moment(number / fps, 1 / fps, 0, number) for number in range(1, seconds * fps + 1))
    return np.array([attention.choose(moment, windows).viewed_s for moment in moments])


def people(count):
    return join(*(window(20 * slot, 50, 18, 50, slot=slot) for slot in range(count)))


@pytest.mark.parametrize("fps", [2, 7, 30])
def test_the_ration_is_kept_and_shared_evenly_at_any_frame_rate(fps):
    viewed_s = views(Ration(20), people(40), fps, 20)
    looks = np.count_nonzero(viewed_s, axis=0)
    assert 20 * 20 * min(fps * SAVED_S, 0.99) <= looks.sum() <= 20 * 20
    assert np.ptp(looks) <= 1
    assert viewed_s.max() <= MAX_VIEW_S


def test_an_empty_scene_saves_up_no_burst():
    attention = Ration(20)
    views(attention, people(1)[:0], 10, 60)
    assert np.count_nonzero(attention.choose(Moment(60.1, 0.1, 0, 0), people(40)).viewed_s) <= 20 * SAVED_S + 1


def test_clear_views_are_preferred():
    windows = people(4)
    windows["overlap"][0], windows["support"][1], windows["height"][2] = 0.6, 0.4, 10
    looks = np.count_nonzero(views(Ration(10), windows, 25, 20), axis=0)
    assert 0 < 2 * looks[:3].max() < looks[3]


@pytest.mark.parametrize("fps", [2, 7, 30])
def test_a_quick_learner_sees_the_doubtful_often_and_the_others_now_and_then_all_at_once(fps):
    windows = join(people(4), window(0, 0, 18, 50))
    windows["doubted"][2], windows["overlap"][3] = True, 0.2
    viewed_s = views(Doubt(), windows, fps, 20)
    expected = 20 / np.maximum([LOOK_S] * 2 + [DOUBT_LOOK_S] * 3, 1 / fps)
    assert np.count_nonzero(viewed_s, axis=0) == pytest.approx(expected, abs=1)
    assert viewed_s.sum(axis=0) == pytest.approx(20, rel=0.15)
    assert (viewed_s[:, 0] == viewed_s[:, 1]).all()
