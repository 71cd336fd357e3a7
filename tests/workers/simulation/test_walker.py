import math

import numpy as np
import pytest

from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.look import make_look
from hebbtrack_workers.simulation.walker import Walker

THERE_AND_BACK = Walker(1, make_look(1), [(0, 0, 10), (2, 2.6, 10), (5, 2.6, 10), (7, 0, 10)])


@pytest.mark.parametrize(
    ("time_s", "x_m", "heading_rad", "swing"), [(1, 1.3, 0, 1), (3.5, 2.6, 0, 0), (6, 1.3, math.pi, 1)]
)
def test_a_walker_walks_stops_and_turns_back(time_s, x_m, heading_rad, swing):
    pose = THERE_AND_BACK.pose(time_s)
    assert (pose.x_m, pose.heading_rad, pose.swing) == pytest.approx((x_m, heading_rad, swing))


def test_limbs_move_only_while_walking():
    def limbs(time_s):
        body = THERE_AND_BACK.body(time_s)
        return body.ends_m - (body.x_m, body.y_m, 0)

    assert np.array_equal(limbs(3), limbs(4))
    assert np.abs(limbs(1) - limbs(1.3)).max() > 0.1


@pytest.mark.parametrize("height_m", [1.2, 1.9])
def test_a_standing_body_reaches_from_the_ground_to_its_height(height_m):
    body = Walker(1, make_look(1), [(0, 0, 10), (1, 0, 10)], height_m).body(0.5)
    assert (body.ends_m[..., 2] - body.radii_m).min() == pytest.approx(0)
    assert (body.ends_m[..., 2] + body.radii_m).max() == pytest.approx(height_m, abs=0.01)


@pytest.mark.parametrize("waypoints", [[], [(0, 0, 0)], [(1, 0, 0), (1, 1, 1)]])
def test_a_route_must_take_time(waypoints):
    with pytest.raises(ValueError, match="rising times"):
        Walker(1, make_look(1), waypoints)


@pytest.mark.parametrize("tilt_deg", [0, 22, 90])
def test_a_place_picked_in_the_frame_is_seen_there(tilt_deg):
    camera = Camera(640, 480, tilt_deg=tilt_deg)
    assert camera.project((*camera.ground_at(0.25, 0.75), 0))[:2] == pytest.approx((160, 360))
