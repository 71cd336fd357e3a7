import math

import numpy as np
import pytest

from hebbtrack_workers.attention import MAX_VIEW_S, SAVED_S, Attention
from hebbtrack_workers.messages import Moment
from tests.models.drawing import join, window


def views(attention, windows, fps, seconds):
    """Frames x windows."""
    moments = (Moment(number / fps, 1 / fps, 0, number) for number in range(1, seconds * fps + 1))
    return np.array([attention.choose(moment, windows) for moment in moments])


def people(count):
    return join(*(window(20 * slot, 50, 18, 50, slot=slot) for slot in range(count)))


@pytest.mark.parametrize("fps", [2, 7, 30])
def test_the_ration_is_kept_and_shared_evenly_at_any_frame_rate(fps):
    viewed_s = views(Attention(20), people(40), fps, 20)
    looks = np.count_nonzero(viewed_s, axis=0)
    assert 20 * 20 * min(fps * SAVED_S, 0.99) <= looks.sum() <= 20 * 20
    assert np.ptp(looks) <= 1
    assert viewed_s.max() <= MAX_VIEW_S


def test_an_empty_scene_saves_up_no_burst():
    attention = Attention(20)
    views(attention, people(1)[:0], 10, 60)
    assert np.count_nonzero(attention.choose(Moment(60.1, 0.1, 0, 0), people(40))) <= 20 * SAVED_S + 1


def test_clear_views_are_preferred():
    windows = people(4)
    windows["overlap"][0], windows["support"][1], windows["height"][2] = 0.6, 0.4, 10
    looks = np.count_nonzero(views(Attention(10), windows, 25, 20), axis=0)
    assert 0 < 2 * looks[:3].max() < looks[3]


def test_without_a_ration_every_window_is_seen():
    assert (views(Attention(math.inf), people(40), 10, 1) == 0.1).all()
