import cv2
import numpy as np
import pytest

from hebbtrack_models import borders
from hebbtrack_models.borders import Foot

NOTCHED = np.array([(0.2, 0.2), (0.8, 0.25), (0.5, 0.5), (0.75, 0.8), (0.15, 0.7)])


def feet(count):
    chance = np.random.default_rng(0)
    return [Foot(*chance.uniform(0.02, 0.98, 2), *chance.uniform(0.01, 0.1, 2)) for _ in range(count)]


def test_depth_and_girth_are_those_of_the_polygon_in_radii():
    for foot in feet(200):
        radii = foot.across, foot.down
        contour = (NOTCHED / radii).astype(np.float32)
        expected = cv2.pointPolygonTest(contour, np.divide((foot.x, foot.y), radii), measureDist=True)
        assert borders.depth(foot, NOTCHED) == pytest.approx(expected, abs=1e-4)
        girth = cv2.contourArea(contour) / cv2.arcLength(contour, closed=True)
        assert borders.girth(foot, NOTCHED) == pytest.approx(girth, rel=1e-4)


def test_a_band_is_the_ellipses_farthest_offset_from_its_centre():
    ends, turn = NOTCHED[1:3].copy(), np.linspace(0, 2 * np.pi, 500)
    for foot in feet(20):
        rim = zip(foot.x + foot.across * np.cos(turn), foot.y + foot.down * np.sin(turn), strict=True)
        farthest = max(borders.offset(Foot(x, y, 0.0, 0.0), ends) for x, y in rim)
        assert borders.band(foot, ends) == pytest.approx(farthest - borders.offset(foot, ends), rel=1e-3)


def test_a_passage_is_where_two_segments_meet():
    start, end = ends = NOTCHED[[0, 3]]
    steps = feet(400)
    for before, after in zip(steps[::2], steps[1::2], strict=True):
        step = np.subtract(after[:2], before[:2])
        shares = np.linalg.solve(np.column_stack([step, start - end]), start - before[:2])
        meet = ((shares >= 0) & (shares <= 1)).all()
        assert borders.passage(before, after, ends) == pytest.approx(shares[0] if meet else -1)
