import pickle

import cv2
import numpy as np
import pytest

from hebbtrack_models.calibration.camera import WINDOW_HEIGHT_M, PosedCamera, tsai_rotation
from hebbtrack_models.calibration.lenses import OpenCvLens, TsaiLens
from hebbtrack_models.calibration.pairs import GroundPlane
from hebbtrack_workers.simulation.camera import Camera
from tests.support.calibration import MARKS, camera_matrix, pose

PLAZA = Camera()
EYE_LEVEL = Camera(height_m=1.6, tilt_deg=3)
SQUARE = [(0.2, 0.9), (0.8, 0.9), (0.7, 0.5), (0.3, 0.5)]


def lens_of(camera, distortion=(0, 0, 0, 0), fisheye=False):
    size = camera.width_px, camera.height_px
    return OpenCvLens(size, tuple(map(tuple, camera_matrix(camera))), distortion, fisheye)


def by_opencv(camera):
    return PosedCamera.of(lens_of(camera), *pose(camera))


def by_tsai(camera):
    centre = tuple(camera_matrix(camera)[:2, 2])
    lens = TsaiLens((camera.width_px, camera.height_px), centre, (0.005, 0.005), camera.focal_px * 0.005, 0)
    return PosedCamera.of(lens, tsai_rotation(np.radians(90 + camera.tilt_deg), 0, 0), pose(camera)[1])


def by_pairs(camera):
    marks = [(x, 0.5 + y / 2) for x, y in MARKS]
    return GroundPlane.fit(marks, [camera.ground_at(*mark) for mark in marks])


@pytest.mark.parametrize("camera", [PLAZA, EYE_LEVEL, Camera(tilt_deg=90)])
@pytest.mark.parametrize("calibrate", [by_opencv, by_tsai, by_pairs])
def test_every_form_finds_the_simulators_ground(calibrate, camera):
    calibration = calibrate(camera)
    feet = np.random.default_rng(0).uniform((-0.1, 0.5), (1.1, 1.2), (50, 2))
    np.testing.assert_allclose(calibration.to_ground(feet), [camera.ground_at(*foot) for foot in feet], atol=1e-3)
    assert calibration.to_ground([]).shape == (0, 2)
    assert pickle.loads(pickle.dumps(calibration)) == calibrate(camera) != calibrate(Camera(height_m=3))


@pytest.mark.parametrize("calibrate", [by_opencv, by_tsai, by_pairs])
def test_the_sky_is_nowhere(calibrate):
    assert np.isnan(calibrate(EYE_LEVEL).to_ground([(0.5, 0.41), (0.5, 0.43)])).tolist() == [[True] * 2, [False] * 2]


@pytest.mark.parametrize("axes", [(1, -1, -1), (1, 1, -1), (-1, 1, 1)])
def test_z_may_point_down_and_the_world_may_be_left_handed(axes):
    rotation, translation = pose(PLAZA)
    turned, usual = PosedCamera.of(lens_of(PLAZA), rotation * axes, translation), by_opencv(PLAZA)
    np.testing.assert_allclose(turned.to_ground(MARKS), usual.to_ground(MARKS) * axes[:2], atol=1e-9)
    np.testing.assert_allclose(turned.window_heights(27, 48), usual.window_heights(27, 48))


@pytest.mark.parametrize(
    ("distortion", "fisheye"), [((-0.3, 0.1, 0.002, -0.001, 0), False), ((0.05, 0.01, 0, 0), True)]
)
def test_a_wide_lens_is_undone(distortion, fisheye):
    camera = Camera(tilt_deg=40, field_of_view_deg=60)
    rotation, translation = pose(camera)
    ground = np.array([(*camera.ground_at(*mark), 0) for mark in [*MARKS, (0, 0), (1, 1)]])
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    rvec = cv2.Rodrigues(rotation)[0]
    pixels = project(ground[None], rvec, translation, camera_matrix(camera), np.array(distortion))[0].reshape(-1, 2)
    calibration = PosedCamera.of(lens_of(camera, distortion, fisheye), rotation, translation)
    np.testing.assert_allclose(calibration.to_ground((pixels + 0.5) / (960, 540)), ground[:, :2], atol=0.01)


@pytest.mark.parametrize(
    "camera", [PLAZA, EYE_LEVEL, Camera(height_m=3, tilt_deg=30), Camera(height_m=0.4, tilt_deg=0)]
)
@pytest.mark.parametrize("shape", [(540, 960), (288, 400)])
def test_a_window_is_as_tall_as_the_simulator_draws_it(camera, shape):
    heights = by_opencv(camera).window_heights(*shape)
    assert (heights.shape, heights.dtype) == (shape, np.float32)
    scale = np.divide(shape[::-1], (camera.width_px, camera.height_px))
    for mark in [(0.2, 0.7), (0.5, 0.8), (0.75, 0.65)]:
        x_m, y_m = camera.ground_at(*mark)
        foot, head = camera.project([(x_m, y_m, 0), (x_m, y_m, WINDOW_HEIGHT_M)])[:, :2] * scale
        centre = tuple((foot + head) / 2 - 0.5)
        assert cv2.getRectSubPix(heights, (1, 1), centre).item() == pytest.approx(foot[1] - head[1], rel=0.002)


def test_there_is_no_window_in_the_sky_or_under_the_camera_or_from_pairs():
    assert not by_opencv(EYE_LEVEL).window_heights(100, 160)[:41].any()
    assert not by_opencv(Camera(tilt_deg=90)).window_heights(100, 160)[20:80, 40:120].any()
    assert by_pairs(PLAZA).window_heights(100, 160) is None


@pytest.mark.parametrize(
    ("rotation", "translation", "message"),
    [
        (2 * np.eye(3), (0, 0, 5), "not a rotation"),
        (pose(PLAZA)[0], (0, 0, 0), "0.00 m above the ground"),
        (np.eye(3), (0, 0, -5), "see no ground"),
        (np.eye(3), (5e6, 0, 5), "from the origin"),
    ],
)
def test_an_impossible_pose_is_refused(rotation, translation, message):
    with pytest.raises(ValueError, match=message):
        PosedCamera.of(lens_of(PLAZA), rotation, translation)


@pytest.mark.parametrize(
    ("image", "ground", "message"),
    [
        (SQUARE[:3], [(0, 0), (4, 0), (4, 4)], "at least 4 pairs of points, not 3"),
        (SQUARE, [(0, 0), (4, 0), (4, 4), (4, 0)], "pairs 2 and 4 are at the same place on the ground"),
        (SQUARE, [(0, 0), (4, 0), (4, 4), (2, 2)], "pairs 1, 3, 4 lie on one line on the ground"),
        ([*SQUARE[:3], (0.5, 0.9)], [(0, 0), (4, 0), (4, 4), (0, 4)], "pairs 1, 2, 4 lie on one line in the picture"),
        (SQUARE, [(0, 0), (4, 0), (0, 4), (4, 4)], "changed places"),
        (SQUARE, [(0, 0), (4000, 0), (4000, 4000), (0, 4000)], "must be in metres"),
        (SQUARE, [(51.5, 0), (51.5001, 0), (51.5001, 0.0001), (51.5, 0.0001)], "must be in metres"),
    ],
)
def test_pairs_that_fix_no_plane_are_refused(image, ground, message):
    with pytest.raises(ValueError, match=message):
        GroundPlane.fit(image, ground)


@pytest.mark.parametrize("wrong", range(8))
def test_shaky_clicks_are_taken_and_a_mistyped_pair_is_named(wrong):
    marks = np.array([*MARKS, (0.3, 0.7), (0.9, 0.6)])
    ground = np.array([PLAZA.ground_at(*mark) for mark in marks])
    clicks = marks + np.random.default_rng(wrong).normal(0, 0.002, marks.shape)
    np.testing.assert_allclose(GroundPlane.fit(clicks, ground).to_ground(marks), ground, atol=0.3)
    ground[wrong, 0] += 3
    with pytest.raises(ValueError, match=f"pair {wrong + 1} does not agree"):
        GroundPlane.fit(clicks, ground)
