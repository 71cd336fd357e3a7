import numpy as np
import pytest

from hebbtrack_models import liveness
from hebbtrack_models.lighting import BLACK
from tests.models.drawing import COLUMNS, ROWS, box, painted, paving, window

SHAPE, RED = box(80, 60, 40, 40), (70, 100, 200)


def assess(planes, model, foreground=SHAPE):
    windows = window(80, 60, 40, 40, upright=False)
    liveness.assess(planes, model.astype(np.float32), foreground, foreground // 255, windows, 100.0)
    return windows[0]


def relit(gain):
    planes = paving()
    planes[0] = np.rint(BLACK + (planes[0] - BLACK) * gain)
    return planes


def test_a_thing_has_a_rim_and_substance():
    thing = assess(painted(paving(), SHAPE, RED), paving())
    assert min(thing["rim"], thing["substance"]) > 0.7


def test_a_ghost_has_its_rim_in_the_background():
    assert assess(paving(), painted(paving(), SHAPE, RED))["rim"] < 0.2


def test_a_shadow_has_a_rim_but_no_substance():
    shadow = assess(relit(np.where(SHAPE, 0.5, 1)), paving())
    assert shadow["substance"] < 0.2 < 0.5 < shadow["rim"]
    assert shadow["shade"] == pytest.approx(0.5, abs=0.01)


def test_a_pool_of_light_has_no_rim():
    ys, xs = np.mgrid[:ROWS, :COLUMNS]
    gain = 1 + 0.8 * np.exp(-((xs - 80) ** 2 + (ys - 60) ** 2) / (2 * 30**2))
    even = np.full((3, ROWS, COLUMNS), 128, np.uint8)
    planes = even.copy()
    planes[0] = BLACK + (128 - BLACK) * gain
    assert assess(planes, even, np.where(gain > 1.65, 255, 0).astype(np.uint8))["rim"] < 0.5
