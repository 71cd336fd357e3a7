from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.crowd import busy_plaza
from hebbtrack_workers.simulation.look import Look, make_look
from hebbtrack_workers.simulation.painting import Sun
from hebbtrack_workers.simulation.plaza import Post
from hebbtrack_workers.simulation.scene import Scene, Truth
from hebbtrack_workers.simulation.walker import Walker
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.source import SourceInfo

SMALL = Camera(480, 270)


def plain(actors, seconds=1, **changes):
    """No noise, shadow or post: only a body can change a pixel."""
    return replace(Scene(actors, seconds, 2, SMALL, None, Sun(darkness=0), effects=()), **changes)


def changed_pixels(scene):
    empty = next(replace(scene, actors=[]).rgb_frames())
    return [(rgb != empty).any(axis=2) for rgb in scene.rgb_frames()]


def standing(id, x_m, y_m, look=None):
    return Walker(id, look or make_look(id), [(0, x_m, y_m), (9, x_m, y_m)])


@pytest.mark.parametrize("camera", [SMALL, Camera(321, 241, 1.7, 3), Camera(320, 240, 12, 90)])
def test_the_truth_is_the_tight_box_of_what_is_painted(camera):
    route = [(0, *camera.ground_at(0.3, 0.75)), (2, *camera.ground_at(0.6, 0.7)), (4, *camera.ground_at(0.5, 0.8))]
    scene = plain([Walker(7, make_look(3), route)], 4, camera=camera)
    for mask, truth in zip(changed_pixels(scene), scene.truth(), strict=True):
        rows, columns = mask.nonzero()
        painted = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        assert painted == pytest.approx(
            (truth.left, truth.top, truth.left + truth.width, truth.top + truth.height), abs=1.2
        )


def test_the_post_hides_someone_behind_it_whose_truth_goes_on():
    post = Post()
    hidden = plain([standing(1, post.x_m, post.y_m + 1)], post=post)
    assert not changed_pixels(hidden)[0].any()
    assert [truth.frame for truth in hidden.truth()] == [1, 2]
    assert changed_pixels(plain([standing(1, post.x_m, post.y_m - 1)], post=post))[0].any()


def test_the_nearer_person_covers_the_farther_whatever_their_order():
    red, blue = Look((220, 0, 0), (220, 0, 0)), Look((0, 0, 220), (0, 0, 220))
    near, far = standing(1, 0, 12, red), standing(2, 0, 12.5, blue)
    column, row, _ = SMALL.project((0, 12, 1.3)).astype(int)
    for actors in ([near, far], [far, near]):
        assert next(plain(actors).rgb_frames())[row, column].argmax() == 0


def test_a_shadow_falls_where_the_sun_puts_it():
    mask = changed_pixels(plain([standing(1, 0, 12)], sun=Sun(2.0, 0.0, 0.4)))[0]
    (right, row), (left, _) = SMALL.project([(2.5, 12, 0), (-2.5, 12, 0)])[:, :2].astype(int)
    assert mask[row, right]
    assert not mask[row, left]


def test_someone_who_leaves_and_returns_has_no_truth_meanwhile():
    walker = Walker(1, make_look(1), [(-1, 0, 12), (0, 1, 12), (1, 30, 12), (2, 1, 12)])
    assert [truth.frame for truth in plain([walker], 5).truth()] == [1, 5]


def test_someone_behind_the_camera_is_not_seen():
    scene = plain([standing(1, 0, -10)])
    assert not list(scene.truth(min_in_frame=0))
    assert not changed_pixels(scene)[0].any()


def test_effects_are_applied_in_order_with_the_time():
    effects = [lambda rgb, time_s, chance: np.full_like(rgb, 10 * time_s), lambda rgb, time_s, chance: rgb * 2]
    assert [rgb[0, 0, 0] for rgb in plain([], effects=effects).rgb_frames()] == [0, 10]


def test_sensor_noise_is_slight_and_new_in_each_frame():
    first, second = (rgb.astype(float) for rgb in Scene([], 1, 2, SMALL).rgb_frames())
    assert (first - second).std() == pytest.approx(2 * np.sqrt(2), rel=0.1)


def test_a_mot_row():
    assert Truth(3, 7, 1.234, 2, 30, 80.5, 1.0).mot_row() == "3,7,1.23,2.00,30.00,80.50,1,-1,-1,-1"


def test_the_address_plays_the_scene_of_its_seed_exactly():
    with open_source(parse_address("sim://plaza?seed=5&seconds=2"), 100.0) as source:
        pictures = list(source)
    assert source.info == SourceInfo("simulated", 960, 540, 15.0, 30)
    assert (len(pictures), pictures[15].time) == (30, 101.0)
    assert np.array_equal(pictures[-1].y, next(islice(busy_plaza(5).pictures(), 29, None)).y)
    assert list(busy_plaza(5, 2).truth()) != list(busy_plaza(6, 2).truth())
