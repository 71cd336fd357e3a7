import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_models import empty_scene
from tests.models.drawing import box, painted, paving

RED = (60, 100, 200)


@pytest.mark.parametrize("lingers", [0.3, 0.7])
def test_the_scene_is_found_behind_someone_who_lingers(lingers):
    samples = [painted(paving(), box(83, 61, 22, 50) * (index < 20 * lingers), RED) for index in range(20)]
    assert_allclose(empty_scene.estimate(samples)[0], paving(), atol=1)


def test_the_scene_is_found_though_no_picture_is_empty_and_blocks_do_not_fit_it():
    samples = [painted(paving(), box(10 * index, 90, 20, 60), RED)[:, :-2, :-6].copy() for index in range(16)]
    assert_allclose(empty_scene.estimate(samples)[0], paving()[:, :-2, :-6], atol=1)


def test_noise_is_averaged_out_and_measured():
    random = np.random.default_rng(0)
    samples = [np.rint(paving() + random.normal(0, 2, paving().shape)).astype(np.uint8) for _ in range(20)]
    colour, noise = empty_scene.estimate(samples)
    assert np.abs(colour - paving().astype(float)).mean() < 1
    assert 0.5 < noise.mean() < 2


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_equal_pictures_show_no_noise(count):
    colour, noise = empty_scene.estimate([paving()] * count)
    assert_allclose(colour, paving())
    assert noise.max() == 0
